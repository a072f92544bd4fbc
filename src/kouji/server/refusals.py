"""Errors in the shape that OpenAI's clients expect."""

import json
from collections.abc import Mapping

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from kouji.errors import KoujiError, TextError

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
        self.status, self.param, self.code, self.headers = status, param, code, headers

    def response(self) -> Response:
        kinds = {429: "rate_limit_error", 500: "server_error"}
        error = {
            "message": str(self)[:_MAX_MESSAGE],
            "type": kinds.get(self.status, "invalid_request_error"),
            "param": self.param,
            "code": self.code,
        }
        return Response(json.dumps({"error": error}), self.status, self.headers, "application/json")


def _from_validation(error: RequestValidationError) -> Refusal:
    problem = error.errors()[0]
    _, *path = problem["loc"]
    if not path or problem["type"] == "json_invalid":
        return Refusal(400, "the body must be a JSON object, with Content-Type: application/json")
    return Refusal(400, f"{path[0]}: {problem['msg']}", str(path[0]))


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case RequestValidationError():
            return _from_validation(error)
        case HTTPException():
            return Refusal(error.status_code, error.detail, headers=error.headers)
        case KoujiError():
            return Refusal(400, str(error), "input" if isinstance(error, TextError) else None)
    return Refusal(500, "the server failed; its log has the cause")


async def refuse(_: Request, error: Exception) -> Response:
    return _as_refusal(error).response()


HANDLED = (Refusal, RequestValidationError, HTTPException, KoujiError, Exception)
