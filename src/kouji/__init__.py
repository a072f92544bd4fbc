"""Kouji: fast offline Mandarin text-to-speech."""

from kouji.errors import KoujiError
from kouji.synthesis import LiveSpeech, Speech, Synthesizer, Timing
from kouji.text import Reading, Syllable, read

__all__ = [
    "KoujiError",
    "LiveSpeech",
    "Reading",
    "Speech",
    "Syllable",
    "Synthesizer",
    "Timing",
    "read",
]
