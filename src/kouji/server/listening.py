"""A socket and the process that answers on it."""

import socket

import uvicorn
from fastapi import FastAPI

from kouji.errors import OptionError
from kouji.server.guard import is_loopback
from kouji.server.settings import STALL_SECONDS, Settings

_STOP_SECONDS = 5  # for the requests in hand, after Ctrl-C


def listen(host: str, port: int, settings: Settings) -> socket.socket:
    """For HTTP, which other machines may reach only if it has a key."""
    if settings.api_key is None and not is_loopback(host):
        raise OptionError(f"listening on {host} needs an API key; set KOUJI_API_KEY or --api-key")
    return open_port(host, port)


def open_port(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        raise OptionError(f"cannot listen on {host}, port {port}: {error}") from error
    # Connections inherit this. Without it, the end of a response can wait 40 ms to be sent.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def address_of(listener: socket.socket, scheme: str = "http") -> str:
    host, port, *_ = listener.getsockname()
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def http_server(app: FastAPI, settings: Settings) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        timeout_graceful_shutdown=_STOP_SECONDS,
        h11_max_incomplete_event_size=settings.max_body_bytes,  # A GET has its text in its head.
        ws_max_size=settings.max_body_bytes,
        ws_ping_timeout=STALL_SECONDS,  # A ping waits behind the audio that is not yet played.
        ws_per_message_deflate=False,  # It would cost more than the speech, and save little.
    )
    return uvicorn.Server(config)
