"""The routes."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from fastapi import APIRouter, FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from kouji.audio.encoding import Encoder
from kouji.server import refusals
from kouji.server.bodies import SKIPPED_HEADERS, audio_body, event_body, skipped_headers
from kouji.server.guard import Guard
from kouji.server.refusals import Refusal
from kouji.server.schema import SpeechRequest
from kouji.server.settings import Settings
from kouji.server.stock_voices import stock_voices
from kouji.server.streaming import WorkedResponse
from kouji.synthesis import Synthesizer
from kouji.text.pinyin import parse_pinyin

_PAGE = Path(__file__).with_name("page")
_MODEL = {"id": "kouji", "object": "model", "created": 0, "owned_by": "kouji"}


def create_app(synthesizer: Synthesizer, settings: Settings | None = None) -> FastAPI:
    """An ASGI application. Without an API key it must listen on loopback only."""
    settings = settings or Settings()
    # FastAPI's own documentation pages load their scripts from another site.
    app = FastAPI(title="Kouji", version=version("kouji"), docs_url=None, redoc_url=None)
    app.include_router(_speech_routes(synthesizer, settings), prefix="/v1")
    app.include_router(_page_routes())
    app.mount("/page", StaticFiles(directory=_PAGE))
    for kind in refusals.HANDLED:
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


def _speech_routes(synthesizer: Synthesizer, settings: Settings) -> APIRouter:
    routes = APIRouter()
    stock = stock_voices(synthesizer.description.voices)
    workers = anyio.CapacityLimiter(synthesizer.threads)

    def respond(request: SpeechRequest, voice: str | None) -> Response:
        # All the text is read first: after the first byte, no error or header can be sent.
        passage = synthesizer.passage(request.input, request.ssml)
        skipped = passage.read_ahead()
        chunks = synthesizer.stream(
            passage, voice, request.speed, request.seed, pitch=request.pitch, volume=request.volume
        )
        encoder = Encoder(request.response_format, synthesizer.sample_rate, request.rate)
        if request.stream_format == "sse":
            body, media = (
                event_body(request, chunks, encoder, passage, skipped),
                "text/event-stream",
            )
        else:
            body, media = audio_body(request, chunks, encoder), encoder.media_type
        return WorkedResponse(body, workers, media, skipped_headers(skipped))

    @routes.post("/audio/speech")
    async def speech(request: SpeechRequest) -> Response:
        if (length := len(request.input)) > settings.max_characters:
            message = f"input has {length} characters; the limit is {settings.max_characters}"
            raise Refusal(400, message, "input", "string_above_max_length")
        if request.timings and request.stream_format != "sse":
            raise Refusal(400, 'timings need "stream_format": "sse"', "timings")
        voice = request.voice_name
        if voice not in (None, *synthesizer.voices, *stock):
            choices = ", ".join([*synthesizer.voices, *stock])
            raise Refusal(400, f"no voice {voice!r}; choose from {choices}", "voice")
        voice = stock.get(voice or "", voice)
        return await anyio.to_thread.run_sync(respond, request, voice, limiter=workers)

    @routes.get("/audio/voices")
    async def voices() -> dict[str, Any]:
        listed = [
            {
                "id": voice.name,
                "name": voice.name,
                "pitch_hz": voice.pitch_hz,
                "aliases": [alias for alias, name in stock.items() if name == voice.name],
            }
            for voice in synthesizer.description.voices
        ]
        return {"voices": listed}

    @routes.get("/models")
    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [_MODEL]}

    @routes.get("/models/{name}")
    async def model(name: str) -> dict[str, Any]:
        return _MODEL | {"id": name}

    return routes


def _page_routes() -> APIRouter:
    routes = APIRouter()

    @routes.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    @routes.api_route("/health", methods=["GET", "HEAD"], include_in_schema=False)
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @routes.get("/v1/pinyin")
    def pinyin(of: str) -> dict[str, list[str]]:
        """The readings that a character has, or Kouji's spelling of one typed syllable."""
        import pypinyin  # Its tables are large, and only a correction on the page needs them.

        style, ignore = pypinyin.Style.TONE3, "ignore"
        listed = pypinyin.pinyin(of[:1], style, True, ignore, neutral_tone_with_five=True)
        parsed = map(parse_pinyin, listed[0] if listed else [of])
        return {"pinyin": [found[0] for found in parsed if found and len(found) == 1]}

    return routes
