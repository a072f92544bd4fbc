"""A response whose bytes are made on worker threads, and only while the client wants them."""

import asyncio
import logging
from collections.abc import Callable, Generator
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from kouji.errors import KoujiError
from kouji.server.service import Service

_log = logging.getLogger(__name__)

Body = Generator[bytes]  # An empty part is a chance to stop, or to let another request go on.


class Answer(NamedTuple):
    headers: dict[str, str]  # A body may add to them until it yields its first bytes.
    body: Body


class WorkedResponse(Response):
    """The status waits for the first bytes, so that whatever fails before them is a refusal."""

    def __init__(self, service: Service, prepare: Callable[[], Answer]) -> None:
        super().__init__()
        self._service, self._prepare = service, prepare

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def client_leaves() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        left = asyncio.create_task(client_leaves())
        try:
            with self._service.place():
                await self._respond(send, left.done)
        finally:
            left.cancel()

    def _begin(self) -> tuple[Answer, bytes | None]:
        answer = self._prepare()
        return answer, next(answer.body, None)

    async def _respond(self, send: Send, has_left: Callable[[], bool]) -> None:
        (headers, body), part = await self._service.work(self._begin)
        started, sent = False, 0
        while not has_left():
            if not started and part != b"":
                raw = Headers(headers).raw
                await send({"type": "http.response.start", "status": 200, "headers": raw})
                started = True
            sent += len(part or b"")
            # A client that knows the length may ask again at once, so its place must be free.
            if part is None or (part and str(sent) == headers.get("Content-Length")):
                await send({"type": "http.response.body", "body": part or b""})
                break
            if part:
                await send({"type": "http.response.body", "body": part, "more_body": True})
            try:
                part = await self._service.work(next, body, None)
            except KoujiError as error:
                if not started:
                    raise
                # A response that is left unfinished shows the client that its audio is not whole.
                _log.warning("A stream was broken off: %s", error)
                break
        body.close()  # This drops the work that it has queued.
