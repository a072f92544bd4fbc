"""Home Assistant's Wyoming protocol. It has no key: whoever reaches the port may use it."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, Eventable, async_read_event, async_write_event
from wyoming.info import Attribution, Info, TtsProgram, TtsVoice
from wyoming.ping import Ping, Pong
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStopped

from kouji.server.live.turns import Conversation, Piece, Turn
from kouji.server.refusals import CLIENT_ERRORS, Refusal, as_refusal
from kouji.server.schema import Voicing
from kouji.server.service import Service
from kouji.server.settings import STALL_SECONDS
from kouji.text.phones import has_english

_CHINESE, _ENGLISH = ["zh-CN", "zh-TW"], ["en-US"]
_WIDTH, _CHANNELS = 2, 1  # 16-bit mono
_log = logging.getLogger(__name__)


@asynccontextmanager
async def serving_wyoming(service: Service, listener: socket.socket) -> AsyncIterator[None]:
    limit = service.settings.max_body_bytes

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            await _WyomingConversation(service, reader, writer).run()
        finally:
            writer.close()

    def protocol() -> asyncio.Protocol:
        return asyncio.StreamReaderProtocol(_BoundedReader(limit), converse)

    # A copy, because the server closes its socket and so does the caller.
    server = await asyncio.get_running_loop().create_server(protocol, sock=listener.dup())
    with closing(server):
        yield
        server.abort_clients()


class _BoundedReader(asyncio.StreamReader):
    """An event states the size of its own data, and the package would gather any amount."""

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self._most = limit

    async def readexactly(self, n: int) -> bytes:
        if n > self._most:
            raise Refusal(413, f"an event is over {self._most} bytes", code="request_too_large")
        return await super().readexactly(n)


class _WyomingConversation(Conversation[Turn]):
    def __init__(
        self, service: Service, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        super().__init__(service)
        self._reader, self._writer = reader, writer
        self._open: Turn | None = None  # between synthesize-start and synthesize-stop

    async def _listen(self) -> None:
        try:
            while event := await async_read_event(self._reader):
                await self._take(event)
        except CLIENT_ERRORS as error:
            await self._refuse(as_refusal(error))
        except AttributeError, EOFError, KeyError, RecursionError, TypeError, ValueError:
            # The package trusts an event to be whole, and to have the fields of its type.
            await self._refuse(Refusal(400, "a malformed event", code="invalid_event"))
        else:
            if self._open is None:
                await self._waiting.join()  # A client may close its own half and go on listening.

    async def _take(self, event: Event) -> None:
        match event.type:
            case "describe":
                await self._send(_info(self._service))
            case "ping":
                await self._send(Pong(Ping.from_event(event).text))
            # Within a stream, this only repeats the text for servers that cannot stream.
            case "synthesize" if self._open is None:
                whole = Synthesize.from_event(event)
                await self._queue(Turn(self._service, self._voicing(whole), _text(whole)))
            case "synthesize-start":
                self._end_stream()
                self._open = Turn(self._service, self._voicing(SynthesizeStart.from_event(event)))
                await self._queue(self._open)
            case "synthesize-chunk" if self._open:
                self._open.feed(_text(SynthesizeChunk.from_event(event)))
            case "synthesize-stop":
                self._end_stream()

    def _end_stream(self) -> None:
        if self._open:
            self._open.end()
        self._open = None

    def _voicing(self, request: Synthesize | SynthesizeStart) -> Voicing:
        name = request.voice.name if request.voice else None
        return Voicing(voice=name or None, sample_rate=self._service.sample_rate)

    async def _speak(self, turn: Turn, pieces: AsyncIterator[Piece]) -> None:
        layout = self._service.rate(turn.voicing), _WIDTH, _CHANNELS
        await self._send(AudioStart(*layout))
        async for audio, _ in pieces:
            await self._send(AudioChunk(*layout, audio))
        if turn.refusal:
            await self._refuse(turn.refusal)
        # Home Assistant waits for these, even after an error.
        await self._send(AudioStop())
        if turn.text is None:
            await self._send(SynthesizeStopped())

    async def _refuse(self, refusal: Refusal) -> None:
        _log.warning("Wyoming: %s", refusal.message)  # Home Assistant shows no error events.
        await self._send(Error(refusal.message, refusal.code))

    async def _send(self, message: Eventable) -> None:
        async with asyncio.timeout(STALL_SECONDS):
            await async_write_event(message.event(), self._writer)


def _text(message: Synthesize | SynthesizeChunk) -> str:
    if not isinstance(message.text, str):
        raise Refusal(400, "an event's text must be a string", code="invalid_event")
    return message.text


def _info(service: Service) -> Info:
    maker, release = Attribution("Kouji", ""), version("kouji")
    description = service.synthesizer.description
    languages = _CHINESE + _ENGLISH if has_english(description.phones) else _CHINESE
    voices = [
        TtsVoice(
            voice.name, maker, True, f"{voice.name} ({voice.pitch_hz:g} Hz)", release, languages
        )
        for voice in description.voices
    ]
    program = TtsProgram(
        "Kouji", maker, True, "Mandarin speech", release, voices, supports_synthesize_streaming=True
    )
    return Info(tts=[program])
