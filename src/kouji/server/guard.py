"""What a request or a WebSocket must pass before any work is done for it."""

import asyncio
import ipaddress
import re
import secrets
import uuid

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kouji.server.refusals import Refusal
from kouji.server.settings import STALL_SECONDS, Settings
from kouji.server.wire import KEY_FIELD

_BODY_SECONDS = 30
# What containers call the machine that runs them. No one can own a name under .internal.
_CONTAINER_HOSTS = ("host.docker.internal", "host.containers.internal")
_KEY_SUBPROTOCOL = "openai-insecure-api-key."  # how OpenAI's client sends a key from a browser
_RESPONSE_HEADERS = Headers(
    {
        "Content-Security-Policy": "default-src 'self'; media-src blob:; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
    }
).raw


def is_loopback(host: str) -> bool:
    """By its spelling alone: what DNS says of a name can change, at its owner's wish."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """ASGI middleware for access, the size of a body, and clients that stall."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_in_time(message: Message) -> None:
            if message["type"] == "http.response.start":
                identifier = b"x-request-id", uuid.uuid4().hex.encode()
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS, identifier]
            async with asyncio.timeout(STALL_SECONDS):
                await send(message)

        try:
            self._check_access(HTTPConnection(scope))
            if scope.get("method") == "POST":
                receive = await self._with_whole_body(Request(scope, receive))
            await self._app(scope, receive, send_in_time)
        except Refusal as refusal:
            await refusal.response()(scope, receive, send_in_time)
        except ClientDisconnect:
            pass

    def _check_access(self, connection: HTTPConnection) -> None:
        is_api = "/v1/" in connection.scope["path"]
        if (key := self._settings.api_key) is None:
            self._check_local(connection, is_api)
        elif is_api and not secrets.compare_digest(_offered_key(connection).encode(), key.encode()):
            message = "send the server's API key as Authorization: Bearer KEY"
            challenge = {"WWW-Authenticate": "Bearer"}
            raise Refusal(401, message, code="invalid_api_key", headers=challenge)

    def _check_local(self, connection: HTTPConnection, is_api: bool) -> None:
        """A browser on this machine reaches loopback for any site that it shows.

        Such a request has that site in Origin or, after DNS rebinding, in Host. The GET of a link
        or an <audio> element has neither, but its Sec-Fetch-Site tells.
        """
        headers = connection.headers
        host, origin = headers.get("host", ""), headers.get("origin")
        name = re.sub(r":\d+$", "", host).strip("[]").lower()
        if not (is_loopback(name) or name in _CONTAINER_HOSTS):
            raise Refusal(403, "without an API key, use the name localhost or a loopback address")
        if origin is not None:
            foreign = origin not in (f"http://{host}", *self._settings.allowed_origins)
        else:
            foreign = is_api and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if foreign:
            raise Refusal(403, "pages of other sites need the server's --allow-origin")
        # Browsers send no Sec-Fetch-Site to these names. No link or element can add a header.
        unlabelled = name in _CONTAINER_HOSTS or name.startswith("::ffff:")
        may_be_link = connection.scope.get("method") == "GET" and "authorization" not in headers
        if unlabelled and may_be_link and connection.scope["path"].endswith("/speech"):
            raise Refusal(403, f"to speak at {name}, use POST or send any Authorization header")

    async def _with_whole_body(self, request: Request) -> Receive:
        unread: list[Message] = [{"type": "http.request", "body": await self._body(request)}]

        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        return receive

    async def _body(self, request: Request) -> bytes:
        limit = self._settings.max_body_bytes
        too_large = Refusal(413, f"the body is over {limit} bytes", code="request_too_large")
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                async for part in request.stream():
                    body += part
                    if len(body) > limit:
                        raise too_large
        except TimeoutError:
            raise Refusal(408, f"the body did not arrive within {_BODY_SECONDS} seconds") from None
        return bytes(body)


def _offered_key(connection: HTTPConnection) -> str:
    scheme, _, key = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return key.strip()
    for subprotocol in connection.scope.get("subprotocols", ()):
        if subprotocol.startswith(_KEY_SUBPROTOCOL):
            return subprotocol.removeprefix(_KEY_SUBPROTOCOL)
    return connection.query_params.get(KEY_FIELD, "")
