"""The front end: characters to syllables to phones."""

from kouji.text.front_end import read
from kouji.text.reading import PAUSE_SECONDS, Boundary, Reading, Skipped, Syllable

__all__ = ["PAUSE_SECONDS", "Boundary", "Reading", "Skipped", "Syllable", "read"]
