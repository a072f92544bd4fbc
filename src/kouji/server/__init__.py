"""OpenAI's speech API and a web page, over one Synthesizer."""

from kouji.server.app import create_app
from kouji.server.settings import Settings

__all__ = ["Settings", "create_app"]
