"""What a request must pass before any work is done for it."""

import ipaddress
import re
import secrets
import uuid

import anyio
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kouji.server.refusals import Refusal
from kouji.server.settings import Settings

_BODY_SECONDS = 30
# A player takes audio only as fast as it plays, and the system's buffers hold minutes of it.
_STALL_SECONDS = 600
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src blob:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """By its spelling alone: what DNS says of a name can change, at its owner's wish."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """ASGI middleware for access, the size of a body, and the amount of work in hand."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._working = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_in_time(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = _RESPONSE_HEADERS | {"X-Request-Id": uuid.uuid4().hex}
                MutableHeaders(scope=message).update(headers)
            with anyio.fail_after(_STALL_SECONDS):
                await send(message)

        request = Request(scope, receive)
        try:
            self._check_access(request)
            if request.method == "POST":
                await self._work(request, send_in_time)
            else:
                await self._app(scope, receive, send_in_time)
        except Refusal as refusal:
            await refusal.response()(scope, receive, send_in_time)
        except ClientDisconnect:
            pass

    def _check_access(self, request: Request) -> None:
        if self._settings.api_key is None:
            self._check_local(request.headers)
        elif "/v1/" in request.scope["path"]:
            scheme, _, key = request.headers.get("authorization", "").partition(" ")
            known = secrets.compare_digest(key.strip().encode(), self._settings.api_key.encode())
            if scheme.lower() != "bearer" or not known:
                message = "send the server's API key as Authorization: Bearer KEY"
                challenge = {"WWW-Authenticate": "Bearer"}
                raise Refusal(401, message, code="invalid_api_key", headers=challenge)

    def _check_local(self, headers: Headers) -> None:
        """A browser on this machine reaches loopback for any site that it shows.

        Such a request has that site in Origin or, after DNS rebinding, in Host.
        """
        host = headers.get("host", "")
        if not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
            raise Refusal(403, "without an API key, use the name localhost or a loopback address")
        allowed = (None, f"http://{host}", *self._settings.allowed_origins)
        if headers.get("origin") not in allowed:
            raise Refusal(403, "pages of other sites need the server's --allow-origin")

    async def _work(self, request: Request, send: Send) -> None:
        # The body comes first, so that a slow sender holds no place.
        unread: list[Message] = [{"type": "http.request", "body": await self._body(request)}]
        if self._working >= self._settings.max_requests:
            message = f"the server is speaking {self._working} requests, its limit; try again"
            raise Refusal(429, message, code="rate_limit_exceeded", headers={"Retry-After": "1"})

        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        self._working += 1
        try:
            await self._app(request.scope, receive, send)
        finally:
            self._working -= 1

    async def _body(self, request: Request) -> bytes:
        limit = self._settings.max_body_bytes
        too_large = Refusal(413, f"the body is over {limit} bytes", code="request_too_large")
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        with anyio.move_on_after(_BODY_SECONDS):
            async for part in request.stream():
                body += part
                if len(body) > limit:
                    raise too_large
            return bytes(body)
        raise Refusal(408, f"the body did not arrive within {_BODY_SECONDS} seconds")
