"""As much of OpenAI's Realtime API as turns text into speech.

There is no language model here: a response reads out the messages that it is given.
"""

import io
import uuid
from collections.abc import AsyncIterator
from typing import Any, Literal

import numpy as np
import soundfile
from pydantic import BaseModel, Field
from starlette.websockets import WebSocket

from kouji.server.bodies import usage
from kouji.server.live.turns import Piece, Turn
from kouji.server.live.websocket import JsonConversation
from kouji.server.refusals import Refusal
from kouji.server.schema import OPENAI_PCM_RATE, VoiceName, Voicing
from kouji.server.service import Service

_G711 = {"audio/pcmu": "ULAW", "audio/pcma": "ALAW"}  # by libsndfile's names
_G711_RATE = 8000  # Hz


# The parts of the client's events that matter here. Its other fields are ignored.
class _Format(BaseModel):
    type: Literal["audio/pcm", "audio/pcmu", "audio/pcma"] = "audio/pcm"
    rate: int | None = None

    def stated(self) -> dict[str, Any]:
        if self.type in _G711:
            return {"type": self.type}
        return {"type": self.type, "rate": OPENAI_PCM_RATE if self.rate is None else self.rate}


class _Output(BaseModel):
    format: _Format = _Format()
    voice: VoiceName | None = None
    speed: float = 1.0

    def changed_by(self, options: _Options) -> _Output:
        new = (options.audio and options.audio.output) or _Output()
        return self.model_copy(update={name: getattr(new, name) for name in new.model_fields_set})

    def voicing(self) -> Voicing:
        rate = self.format.stated().get("rate", _G711_RATE)
        return Voicing(voice=self.voice, speed=self.speed, sample_rate=rate)


class _Audio(BaseModel):
    output: _Output | None = None


class _Content(BaseModel):
    type: Literal["input_text", "output_text", "text"]
    text: str


class _Item(BaseModel):
    type: Literal["message", "item_reference"] = "message"
    id: str = Field(default_factory=lambda: _identifier("item"))
    role: Literal["user", "assistant", "system"] = "user"
    content: list[_Content] = []

    @property
    def text(self) -> str:
        return "" if self.role == "system" else "".join(part.text for part in self.content)


class _Options(BaseModel):
    """Those of a session or of a response."""

    audio: _Audio | None = None
    output_modalities: list[Literal["audio", "text"]] | None = None
    input: list[_Item] | None = None
    metadata: dict[str, str] | None = None


class _Response(Turn):
    text: str

    def __init__(self, service: Service, output: _Output, text: str, options: _Options) -> None:
        super().__init__(service, output.voicing(), text)
        self.id, self.format, self.metadata = _identifier("resp"), output.format, options.metadata


class RealtimeConversation(JsonConversation[_Response]):
    def __init__(self, service: Service, connection: WebSocket) -> None:
        super().__init__(service, connection)
        self._id = _identifier("sess")
        self._output = _Output()
        self._unspoken: dict[str, str] = {}  # each message since the last response, by its id

    async def _greet(self) -> None:
        await self._send("session.created", session=self._session())

    async def _take(self, message: dict[str, Any]) -> None:
        match message:
            case {"type": "session.update", "session": dict(session)}:
                self._output = self._checked_output(_Options.model_validate(session))
                await self._send("session.updated", session=self._session())
            case {"type": "conversation.item.create", "item": dict(item)}:
                await self._add(_Item.model_validate(item))
            case {"type": "conversation.item.delete", "item_id": str(item_id)}:
                self._unspoken.pop(item_id, None)
                await self._send("conversation.item.deleted", item_id=item_id)
            case {"type": "conversation.item.truncate", "item_id": str(item_id)}:
                # Clients send this when the user interrupts. Nothing is kept that could be cut.
                place = {name: message.get(name, 0) for name in ("content_index", "audio_end_ms")}
                await self._send("conversation.item.truncated", item_id=item_id, **place)
            case {"type": "response.create"}:
                await self._respond(_Options.model_validate(message.get("response") or {}))
            case {"type": "response.cancel"}:
                self._cancel(message.get("response_id"))
            case _:
                reason = (
                    f"{message.get('type')!r} is malformed or unsupported: Kouji only speaks text"
                )
                raise Refusal(400, reason, "type", "invalid_event")

    def _session(self) -> dict[str, Any]:
        return {
            "type": "realtime",
            "object": "realtime.session",
            "id": self._id,
            "model": self._connection.query_params.get("model", "kouji"),
            "output_modalities": ["audio"],
            "audio": {
                "output": {
                    "format": self._output.format.stated(),
                    "voice": self._output.voicing().voice_name or self._service.voice(None),
                    "speed": self._output.speed,
                }
            },
        }

    def _checked_output(self, options: _Options) -> _Output:
        if options.output_modalities and "audio" not in options.output_modalities:
            raise Refusal(400, "Kouji's only output is audio", "output_modalities")
        output = self._output.changed_by(options)
        self._service.check(output.voicing())
        return output

    async def _add(self, item: _Item) -> None:
        self._service.check_length(sum(map(len, [item.text, *self._unspoken.values()])))
        if item.text:
            self._unspoken[item.id] = item.text
        described = item.model_dump() | {"object": "realtime.item", "status": "completed"}
        await self._send("conversation.item.added", item=described)
        await self._send("conversation.item.done", item=described)

    async def _respond(self, options: _Options) -> None:
        output = self._checked_output(options)
        if options.input is None:
            texts, self._unspoken = list(self._unspoken.values()), {}
        else:
            texts = [
                self._referred_to(item.id) if item.type == "item_reference" else item.text
                for item in options.input
            ]
        if not (text := "\n".join(filter(None, texts))):
            reason = "nothing to say: put the text in a message, since instructions are not read"
            raise Refusal(400, reason, "input")
        await self._queue(_Response(self._service, output, text, options))

    def _referred_to(self, item_id: str) -> str:
        if item_id not in self._unspoken:
            raise Refusal(400, f"no unspoken item {item_id!r}", "input", "item_not_found")
        return self._unspoken.pop(item_id)

    def _cancel(self, response_id: object) -> None:
        responses = [each for each in self._unfinished if response_id in (None, each.id)]
        if not responses:
            raise Refusal(400, "no such response is under way", code="response_cancel_not_active")
        for response in responses:
            response.cancel()

    async def _speak(self, turn: _Response, pieces: AsyncIterator[Piece]) -> None:
        response: dict[str, Any] = {
            "object": "realtime.response",
            "id": turn.id,
            "status": "in_progress",
            "output": [],
            "output_modalities": ["audio"],
            "metadata": turn.metadata,
        }
        item: dict[str, Any] = {
            "object": "realtime.item",
            "id": _identifier("item"),
            "type": "message",
            "role": "assistant",
            "status": "in_progress",
            "content": [],
        }
        of_item = {"response_id": turn.id, "output_index": 0}
        of_part = of_item | {"item_id": item["id"], "content_index": 0}
        await self._send("response.created", response=response)
        await self._send("response.output_item.added", **of_item, item=item)
        await self._send("conversation.item.added", item=item)
        part = {"type": "audio", "transcript": ""}
        await self._send("response.content_part.added", **of_part, part=part)
        transcript, syllables = await self._send_deltas(turn, pieces, of_part)
        await self._send("response.output_audio.done", **of_part)
        await self._send("response.output_audio_transcript.done", **of_part, transcript=transcript)
        part["transcript"] = transcript
        await self._send("response.content_part.done", **of_part, part=part)
        response |= _outcome(turn) | {"usage": usage(len(turn.text), syllables), "output": [item]}
        item["status"] = "completed" if response["status"] == "completed" else "incomplete"
        item["content"] = [{"type": "output_audio", "transcript": transcript}]
        await self._send("response.output_item.done", **of_item, item=item)
        await self._send("conversation.item.done", item=item)
        await self._send("response.done", response=response)

    async def _send_deltas(
        self, turn: _Response, pieces: AsyncIterator[Piece], of_part: dict[str, Any]
    ) -> tuple[str, int]:
        """Returns the text that was spoken, and its count of syllables."""
        told = syllables = 0

        async def tell(end: int) -> None:
            nonlocal told
            if end > told:
                delta, told = turn.text[told:end], end
                await self._send("response.output_audio_transcript.delta", **of_part, delta=delta)

        async for pcm, timings in pieces:
            syllables += len(timings)
            if timings:
                await tell(timings[-1].end)
            if pcm:
                audio = _companded(pcm, turn.format.type) if turn.format.type in _G711 else pcm
                await self._send("response.output_audio.delta", **of_part, delta=audio)
        if not (turn.cancelled or turn.refusal):
            await tell(len(turn.text))
        return turn.text[:told], syllables

    async def _send(self, kind: str, **fields: object) -> None:
        await super()._send(kind, event_id=_identifier("event"), **fields)

    async def _refuse(self, refusal: Refusal, message: dict[str, Any]) -> None:
        await self._send("error", error=refusal.fields() | {"event_id": message.get("event_id")})


def _outcome(turn: Turn) -> dict[str, Any]:
    if turn.cancelled:
        details: dict[str, Any] = {"type": "cancelled", "reason": "client_cancelled"}
    elif turn.refusal:
        details = {"type": "failed", "error": turn.refusal.fields()}
    else:
        return {"status": "completed"}
    return {"status": details["type"], "status_details": details}


def _companded(pcm: bytes, media_type: str) -> bytes:
    encoded = io.BytesIO()
    samples = np.frombuffer(pcm, "<i2")
    soundfile.write(encoded, samples, _G711_RATE, _G711[media_type], format="RAW")
    return encoded.getvalue()


def _identifier(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"
