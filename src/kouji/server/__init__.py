"""One Synthesizer behind OpenAI's speech APIs, a WebSocket, Wyoming and a web page."""

from kouji.server.app import create_app
from kouji.server.settings import Settings

__all__ = ["Settings", "create_app"]
