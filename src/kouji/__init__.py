"""Kouji: fast offline Mandarin text-to-speech."""

from kouji.errors import KoujiError
from kouji.synthesis import Speech, Synthesizer, Timing
from kouji.text import Reading, Syllable, read

__all__ = ["KoujiError", "Reading", "Speech", "Syllable", "Synthesizer", "Timing", "read"]
