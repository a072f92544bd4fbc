"""What the live protocols share: turns, which are spoken in order while more text comes in."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Iterator, Sequence
from contextlib import aclosing
from typing import Any, NamedTuple

from starlette.websockets import WebSocketDisconnect

from kouji.audio.encoding import Encoder
from kouji.server.refusals import CLIENT_ERRORS, Refusal, as_refusal
from kouji.server.schema import Voicing
from kouji.server.service import Service
from kouji.server.settings import STALL_SECONDS
from kouji.synthesis import Speech, Timing
from kouji.text import Skipped

_MAX_WAITING_TURNS = 256  # Past this, a connection is not read until some are spoken.
_MAX_PIECE_BYTES = 1 << 19  # WebSocket clients refuse messages over 1 MiB, and base64 adds a third.


class Piece(NamedTuple):
    audio: bytes
    timings: Sequence[Timing] = ()


class Turn:
    """One answer, which becomes one stream of audio. The server's limits hold for each turn.

    With `text` it is complete; otherwise `feed` it, then `end` it. None of these does any work.
    """

    def __init__(self, service: Service, voicing: Voicing, text: str | None = None) -> None:
        self.voicing, self.text = voicing, text
        self.skipped: list[Skipped] = []
        self.cancelled = False
        self.refusal: Refusal | None = None  # why the audio ended early
        self._service = service
        self._unread: list[str] = []
        self._characters = len(text or "")
        self._ended = False
        self._news = asyncio.Event()

    def feed(self, fragment: str) -> None:
        self._characters += len(fragment)
        if self._characters <= self._service.settings.max_characters:
            self._unread.append(fragment)
        self._news.set()

    def end(self) -> None:
        self._ended = True
        self._news.set()

    def cancel(self) -> None:
        self.cancelled = True
        self._news.set()

    async def pieces(self) -> AsyncGenerator[Piece]:
        """The audio, until it is all spoken, or `cancelled` or `refusal` is set."""
        if self.cancelled:
            return
        try:
            with self._service.place():
                encoder = self._service.encoder(self.voicing)
                async with aclosing(self._batches()) as batches:
                    async for chunks, is_last in batches:
                        encoded = self._encoded(chunks, encoder, is_last)
                        while piece := await self._next(encoded):
                            yield piece
        except CLIENT_ERRORS as error:
            self.refusal = as_refusal(error)

    async def _next(self, encoded: Iterator[Piece]) -> Piece | None:
        piece = None if self.cancelled else await self._service.work(next, encoded, None)
        return None if self.cancelled else piece

    async def _batches(self) -> AsyncGenerator[tuple[Iterable[Speech], bool]]:
        """The chunks that each arrival of text allows, and whether they are the last."""
        service, options = self._service, self._service.options(self.voicing)
        if self.text is not None:
            service.check_length(self._characters)
            yield self._whole(self.text, options), True
            return
        live, is_last = service.synthesizer.live(**options), False
        try:
            while not is_last:
                await self._wait_for_news()
                if self.cancelled:
                    return
                service.check_length(self._characters)
                live.feed("".join(self._unread))
                self._unread.clear()
                if is_last := self._ended:
                    live.flush()
                if is_last or live.may_speak:
                    yield live.ready(), is_last
        finally:
            live.cancel()

    def _whole(self, text: str, options: dict[str, Any]) -> Iterator[Speech]:
        """Unlike live text, this is refused before any sound if it would last too long."""
        if text.strip():
            yield from self._service.synthesizer.stream(text, **options)

    async def _wait_for_news(self) -> None:
        try:
            async with asyncio.timeout(STALL_SECONDS):
                await self._news.wait()
        except TimeoutError:
            raise Refusal(408, f"no more text came for {STALL_SECONDS} s", code="timeout") from None
        self._news.clear()

    def _encoded(self, chunks: Iterable[Speech], encoder: Encoder, finish: bool) -> Iterator[Piece]:
        for chunk in chunks:
            self.skipped += chunk.skipped
            audio = encoder.encode(chunk.samples)
            yield Piece(audio[:_MAX_PIECE_BYTES], chunk.timings)
            for start in range(_MAX_PIECE_BYTES, len(audio), _MAX_PIECE_BYTES):
                yield Piece(audio[start : start + _MAX_PIECE_BYTES])
        if finish and (audio := encoder.finish()):
            yield Piece(audio)


class Conversation[AnyTurn: Turn](ABC):
    """One connection. It goes on listening while it speaks, so that a turn can be cancelled."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._waiting = asyncio.Queue[AnyTurn](_MAX_WAITING_TURNS)
        self._unfinished: list[AnyTurn] = []  # the one being spoken, and those that wait

    @abstractmethod
    async def _listen(self) -> None:
        """Take the client's messages, and `_queue` its turns, until it leaves."""

    @abstractmethod
    async def _speak(self, turn: AnyTurn, pieces: AsyncIterator[Piece]) -> None:
        """Send a turn's audio, and then how it ended."""

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                speaking = tasks.create_task(self._speak_in_order())
                await self._listen()
                speaking.cancel()
        except* OSError, WebSocketDisconnect:
            pass  # The client has left, or has stalled.

    async def _queue(self, turn: AnyTurn) -> None:
        self._unfinished.append(turn)
        await self._waiting.put(turn)

    async def _speak_in_order(self) -> None:
        while True:
            turn = await self._waiting.get()
            async with aclosing(turn.pieces()) as pieces:
                await self._speak(turn, pieces)
            self._unfinished.remove(turn)
            self._waiting.task_done()
