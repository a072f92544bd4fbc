"""The application: every route, behind the guard."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version

from fastapi import FastAPI, WebSocket
from fastapi.middleware.cors import CORSMiddleware

from kouji.server import refusals
from kouji.server.bodies import SKIPPED_HEADERS
from kouji.server.guard import Guard
from kouji.server.legado import legado_routes
from kouji.server.live.realtime import RealtimeConversation
from kouji.server.live.websocket import TextConversation
from kouji.server.live.wyoming import serving_wyoming
from kouji.server.page_routes import page_routes
from kouji.server.service import Service
from kouji.server.settings import Settings
from kouji.server.speech_api import speech_routes
from kouji.synthesis import Synthesizer


def create_app(
    synthesizer: Synthesizer, settings: Settings | None = None, wyoming: socket.socket | None = None
) -> FastAPI:
    """An ASGI application. Without an API key it must listen on loopback only.

    While it runs, it also answers Home Assistant on the listening socket `wyoming`.
    """
    settings = settings or Settings()
    service = Service(synthesizer, settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with serving_wyoming(service, wyoming) if wyoming else nullcontext():
            yield

    # FastAPI's own documentation pages load their scripts from another site.
    app = FastAPI(
        title="Kouji", version=version("kouji"), docs_url=None, redoc_url=None, lifespan=lifespan
    )
    for routes in (speech_routes, page_routes, legado_routes):
        app.include_router(routes(service))

    @app.websocket("/v1/audio/stream")
    async def stream(connection: WebSocket) -> None:
        await TextConversation(service, connection).run()

    @app.websocket("/v1/realtime")
    async def realtime(connection: WebSocket) -> None:
        await RealtimeConversation(service, connection).run()

    @app.api_route("/health", methods=["GET", "HEAD"], include_in_schema=False)
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    for kind in (*refusals.CLIENT_ERRORS, Exception):
        app.add_exception_handler(kind, refusals.refuse)
    app.add_middleware(Guard, settings=settings)
    if settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.allowed_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=SKIPPED_HEADERS,
        )
    return app
