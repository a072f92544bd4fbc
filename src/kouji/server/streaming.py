"""A response whose bytes are made on worker threads, and only while the client wants them."""

from collections.abc import AsyncIterator, Mapping
from contextlib import closing

import anyio
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from kouji.server.bodies import Body


class WorkedResponse(StreamingResponse):
    """Requests take turns at `workers` one chunk at a time, so a long one holds up no other."""

    def __init__(
        self,
        body: Body,
        workers: anyio.CapacityLimiter,
        media_type: str,
        headers: Mapping[str, str],
    ) -> None:
        self._body, self._workers = body, workers
        super().__init__(self._steps(), headers=headers, media_type=media_type)

    async def _steps(self) -> AsyncIterator[bytes]:
        def step() -> bytes | None:
            return next(self._body, None)

        while (part := await anyio.to_thread.run_sync(step, limiter=self._workers)) is not None:
            if part:
                yield part

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Starlette may learn that a client has left only from a failed send, and leaves the
        # generator, with the work that it has queued, to the garbage collector.
        with closing(self._body):
            async with anyio.create_task_group() as tasks:

                async def stop_when_the_client_leaves() -> None:
                    await self.listen_for_disconnect(receive)
                    tasks.cancel_scope.cancel()

                tasks.start_soon(stop_when_the_client_leaves)
                await self.stream_response(send)
                tasks.cancel_scope.cancel()
