"""Kouji: fast offline Mandarin text-to-speech."""

from kouji.errors import KoujiError

__all__ = ["KoujiError"]
