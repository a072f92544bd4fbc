"""A socket and the process that answers on it."""

import socket

import uvicorn
from fastapi import FastAPI

from kouji.errors import OptionError
from kouji.server.guard import is_loopback
from kouji.server.settings import Settings

_STOP_SECONDS = 5  # for the requests in hand, after Ctrl-C


def listen(host: str, port: int, settings: Settings) -> socket.socket:
    """Port 0 takes any that is free."""
    if settings.api_key is None and not is_loopback(host):
        raise OptionError(f"listening on {host} needs an API key; set KOUJI_API_KEY or --api-key")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        raise OptionError(f"cannot listen on {host}, port {port}: {error}") from error
    # Connections inherit this. Without it, the end of a response can wait 40 ms to be sent.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def http_server(app: FastAPI) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    config = uvicorn.Config(
        app, log_level="warning", ws="none", timeout_graceful_shutdown=_STOP_SECONDS
    )
    return uvicorn.Server(config)
