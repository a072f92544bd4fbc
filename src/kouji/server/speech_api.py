"""OpenAI's speech API: the routes."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response

from kouji.server.bodies import speech_answer
from kouji.server.refusals import Refusal
from kouji.server.schema import SpeechRequest
from kouji.server.service import Service
from kouji.server.streaming import WorkedResponse
from kouji.server.wire import request_fields

SPEECH_PATH = "/v1/audio/speech"
_BODY_TYPES = ("application/json", "application/x-www-form-urlencoded", "multipart/form-data")


def speech_routes(service: Service) -> APIRouter:
    routes = APIRouter()
    synthesizer, schema = service.synthesizer, SpeechRequest.model_json_schema()
    body = {"required": True, "content": {kind: {"schema": schema} for kind in _BODY_TYPES}}
    query = [
        {"name": name, "in": "query", "required": name == "input", "schema": field}
        for name, field in schema["properties"].items()
        if name != "lexicon"
    ]
    model = {
        "id": "kouji",
        "name": "Kouji",
        "object": "model",
        "created": 0,
        "owned_by": "kouji",
        "sample_rate": service.sample_rate,
        "max_characters": service.settings.max_characters,
        "max_seconds": service.settings.seconds_limit,
    }

    @routes.get(SPEECH_PATH, openapi_extra={"parameters": query})
    @routes.post(SPEECH_PATH, openapi_extra={"requestBody": body})
    async def speech(http: Request) -> Response:
        request = SpeechRequest.model_validate(await request_fields(http))
        if request.timings and request.stream_format != "sse":
            raise Refusal(400, 'timings need "stream_format": "sse"', "timings")
        return WorkedResponse(service, partial(speech_answer, service, request))

    @routes.get("/v1/audio/voices")
    async def voices() -> dict[str, Any]:
        stock = service.stock_voices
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

    @routes.get("/v1/audio/models")
    @routes.get("/v1/models")
    async def models() -> dict[str, Any]:
        """OpenAI's clients look in `data`, and Open WebUI in `models`."""
        return {"object": "list", "data": [model], "models": [model]}

    @routes.get("/v1/models/{name}")
    async def any_model(name: str) -> dict[str, Any]:
        return model | {"id": name}

    return routes
