"""Fields as they travel: in from JSON, a form or an address, and out as JSON."""

import json
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from starlette.requests import HTTPConnection, Request

from kouji.server.refusals import Refusal

KEY_FIELD = "api_key"  # in the address, for clients that cannot set a header


def query_fields(connection: HTTPConnection) -> dict[str, str]:
    fields = _url_encoded(connection.scope["query_string"])
    fields.pop(KEY_FIELD, None)
    return fields


async def request_fields(request: Request) -> dict[str, Any]:
    if request.method == "GET":
        return query_fields(request)
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == "multipart/form-data":
        async with request.form(max_files=0) as form:
            return {name: value for name, value in form.items() if value}
    body = await request.body()
    # curl calls whatever it sends a form, unless it is told otherwise.
    if media_type == "application/x-www-form-urlencoded" and not body.lstrip().startswith(b"{"):
        return _url_encoded(body)
    return json_object(body, "the body must be a JSON object or a form")


def json_object(content: str | bytes, complaint: str) -> dict[str, Any]:
    try:
        fields = json.loads(content)
    except ValueError, RecursionError:
        fields = None
    if not isinstance(fields, dict):
        raise Refusal(400, complaint)
    return fields


def json_bytes(value: object) -> bytes:
    """Dataclasses become objects, and bytes become base64."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:  # JavaScript clients cut emoji in half, and a half may be quoted.
        return json.dumps(msgspec.to_builtins(value)).encode()


def _url_encoded(content: bytes) -> dict[str, str]:
    """Starlette's own parser would pass GBK, and unescaped Chinese, on as other characters."""
    try:
        return dict(parse_qsl(content.decode(), errors="strict"))
    except UnicodeDecodeError:
        raise Refusal(400, "a form or an address must encode its text as UTF-8") from None
