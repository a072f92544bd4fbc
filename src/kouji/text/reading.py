"""What the front end makes of a text."""

from dataclasses import dataclass
from enum import IntEnum


class Boundary(IntEnum):
    """What follows a syllable. Models store these numbers, so they never change."""

    NONE = 0  # more of the same word
    WORD = 1
    LIST = 2  # 、 and other light marks
    CLAUSE = 3  # ，；：
    SENTENCE = 4
    QUESTION = 5
    EXCLAMATION = 6
    PARAGRAPH = 7


PAUSE_SECONDS = {
    Boundary.LIST: 0.14,
    Boundary.CLAUSE: 0.24,
    Boundary.SENTENCE: 0.45,
    Boundary.QUESTION: 0.45,
    Boundary.EXCLAMATION: 0.45,
    Boundary.PARAGRAPH: 0.7,
}


@dataclass(slots=True)
class Syllable:
    character: str  # what it is the reading of, in the normalised text
    pinyin: str  # as spoken, after sandhi: "ni2"
    citation: str  # as in a dictionary: "ni3"
    start: int  # span in the caller's text, in characters
    end: int
    boundary: Boundary


@dataclass(frozen=True, slots=True)
class Skipped:
    """A stretch of the caller's text that cannot be spoken."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Reading:
    text: str  # normalised: numbers and symbols are written out
    syllables: list[Syllable]
    skipped: list[Skipped]
