"""When each character is said."""

from typing import NamedTuple


class Timing(NamedTuple):
    character: str  # as spoken: "二" for a 2
    pinyin: str
    start: int  # span in the caller's text, in characters
    end: int
    start_seconds: float  # from the start of the audio
    end_seconds: float
