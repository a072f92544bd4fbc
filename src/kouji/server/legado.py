"""A configuration that the reading app Legado (阅读) imports: one engine for each voice."""

import json
import zlib
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request

from kouji.server.service import Service
from kouji.server.speech_api import SPEECH_PATH
from kouji.synthesis.options import FASTEST

# The app runs what stands in double braces as JavaScript. Its speed is 5 to 50, and 10 is normal.
_TEXT = "{{java.encodeURI(speakText)}}"
_SPEED = f"{{{{Math.min(speakSpeed / 10, {FASTEST})}}}}"


def legado_routes(service: Service) -> APIRouter:
    routes = APIRouter()

    @routes.get("/v1/apps/legado")
    async def legado(request: Request) -> list[dict[str, Any]]:
        """The engines use the address that this was fetched from, and hold the server's key."""
        url = str(request.base_url).rstrip("/") + SPEECH_PATH
        key = service.settings.api_key
        return [_engine(url, voice, key) for voice in service.synthesizer.voices]

    return routes


def _engine(url: str, voice: str, key: str | None) -> dict[str, Any]:
    fixed = urlencode({"voice": voice, "ssml": "false", "stream": "false"})
    options = {"method": "POST", "body": f"input={_TEXT}&speed={_SPEED}&{fixed}"}
    # Unless it is given the type, the app encodes any paragraph with a space in it a second time.
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    return {
        "id": zlib.crc32(f"kouji {voice}".encode()),  # A second import replaces the first.
        "name": f"口技 {voice}",
        "url": f"{url},{json.dumps(options)}",
        "header": json.dumps(headers),
        "contentType": "audio/mpeg",
    }
