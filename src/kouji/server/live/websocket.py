"""Kouji's own WebSocket: text goes up in fragments, and audio comes down in binary frames."""

from abc import abstractmethod
from collections.abc import AsyncIterator
from typing import Any

from starlette.websockets import WebSocket

from kouji.server.live.turns import Conversation, Piece, Turn
from kouji.server.refusals import CLIENT_ERRORS, Refusal, as_refusal
from kouji.server.schema import Voicing
from kouji.server.service import Service
from kouji.server.wire import json_bytes, json_object, query_fields

_POLICY_VIOLATION = 1008  # the close code for settings that cannot be used


class JsonConversation[AnyTurn: Turn](Conversation[AnyTurn]):
    """A WebSocket whose messages are JSON objects with a `type`. A bad one gets an error."""

    def __init__(self, service: Service, connection: WebSocket) -> None:
        super().__init__(service)
        self._connection = connection

    @abstractmethod
    async def _greet(self) -> None: ...

    @abstractmethod
    async def _take(self, message: dict[str, Any]) -> None: ...

    async def _listen(self) -> None:
        # A browser that offers subprotocols insists on being given one.
        offered = self._connection.scope.get("subprotocols", ())
        await self._connection.accept("realtime" if "realtime" in offered else None)
        try:
            await self._greet()
        except CLIENT_ERRORS as error:
            await self._refuse(as_refusal(error), {})  # A browser cannot read a failed handshake.
            await self._connection.close(_POLICY_VIOLATION)
            return
        while (frame := await self._connection.receive())["type"] == "websocket.receive":
            message: dict[str, Any] = {}
            try:
                content = frame.get("text") or frame.get("bytes") or ""
                message = json_object(content, "a message must be a JSON object")
                await self._take(message)
            except CLIENT_ERRORS as error:
                await self._refuse(as_refusal(error), message)

    async def _send(self, kind: str, **fields: object) -> None:
        """Bytes in `fields` are sent as base64."""
        await self._connection.send_text(json_bytes({"type": kind, **fields}).decode())

    async def _refuse(self, refusal: Refusal, message: dict[str, Any]) -> None:
        await self._send("error", error=refusal.fields())


class TextConversation(JsonConversation[Turn]):
    _voicing: Voicing
    _open: Turn | None = None  # the turn that takes the next text

    async def _greet(self) -> None:
        self._voicing = Voicing.model_validate(query_fields(self._connection))
        self._service.check(self._voicing)
        await self._send("ready", sample_rate=self._service.rate(self._voicing))

    async def _take(self, message: dict[str, Any]) -> None:
        match message:
            case {"type": "text", "text": str(fragment)}:
                (await self._open_turn()).feed(fragment)
            case {"type": "flush"}:
                (await self._open_turn()).end()
                self._open = None
            case {"type": "cancel"}:
                for turn in self._unfinished:
                    turn.cancel()
                self._open = None
                await self._send("cancelled")
            case _:
                raise Refusal(
                    400, "a message's type is text (with a text), flush or cancel", "type"
                )

    async def _open_turn(self) -> Turn:
        if self._open is None:
            self._open = Turn(self._service, self._voicing)
            await self._queue(self._open)
        return self._open

    async def _speak(self, turn: Turn, pieces: AsyncIterator[Piece]) -> None:
        async for audio, timings in pieces:
            if timings and turn.voicing.timings:
                await self._send("timings", timings=[timing._asdict() for timing in timings])
            if audio and not turn.cancelled:
                await self._connection.send_bytes(audio)
        if turn.cancelled:
            return
        if turn.refusal:
            await self._refuse(turn.refusal, {})
        else:
            await self._send("done", skipped=turn.skipped)
