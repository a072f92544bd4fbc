"""Errors in the shape that OpenAI's clients expect."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from kouji.errors import KoujiError, TextError, TooLongError

_MAX_MESSAGE = 500  # characters; a message may quote the request


class Refusal(Exception):
    def __init__(
        self,
        status: int,
        message: str,
        param: str | None = None,
        code: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        # It may quote a lone surrogate, which UTF-8 cannot carry.
        self.message = message[:_MAX_MESSAGE].encode(errors="backslashreplace").decode()
        self.status, self.param, self.code, self.headers = status, param, code, headers

    def fields(self) -> dict[str, str | None]:
        kinds = {429: "rate_limit_error", 500: "server_error"}
        return {
            "message": self.message,
            "type": kinds.get(self.status, "invalid_request_error"),
            "param": self.param,
            "code": self.code,
        }

    def response(self) -> Response:
        body = json.dumps({"error": self.fields()})
        return Response(body, self.status, self.headers, "application/json")


def _from_validation(problem: Mapping[str, Any], path: Sequence[object]) -> Refusal:
    if not path or problem["type"] == "json_invalid":
        return Refusal(400, "the body must be a JSON object, with Content-Type: application/json")
    code = "invalid_lexicon" if path[0] == "lexicon" else None
    return Refusal(400, f"{path[0]}: {problem['msg']}", str(path[0]), code)


def as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case ValidationError():
            return _from_validation(problem := error.errors()[0], problem["loc"])
        case RequestValidationError():
            return _from_validation(problem := error.errors()[0], problem["loc"][1:])
        case HTTPException():
            return Refusal(error.status_code, error.detail, headers=error.headers)
        case TooLongError():
            return Refusal(400, str(error), "input", "speech_too_long")
        case TextError():
            return Refusal(400, str(error), "input")
        case KoujiError():
            return Refusal(400, str(error), code="invalid_option")
    return Refusal(500, "the server failed; its log has the cause")


async def refuse(_: Request, error: Exception) -> Response:
    return as_refusal(error).response()


CLIENT_ERRORS = (Refusal, ValidationError, RequestValidationError, HTTPException, KoujiError)
