"""What a recording says, as syllables with the boundary after each."""

from typing import NamedTuple

from kouji.corpus.layouts import Recording
from kouji.errors import TextError
from kouji.text import Boundary, read
from kouji.text.phones import ENGLISH_VOWELS, split_syllable
from kouji.text.pinyin import umlaut_as_v
from kouji.text.questions import tunes


class Spoken(NamedTuple):
    pinyin: str
    boundary: Boundary


def transcribe(recording: Recording) -> list[Spoken]:
    """Read the recording's text; the corpus's own pinyin, which records what was said, wins."""
    if not recording.pinyin:
        reading = read(recording.text)
        if not reading.syllables:
            raise TextError("the text holds nothing that can be spoken")
        for skipped in reading.skipped:
            # A speaker passes over a stray symbol as we do, but would have voiced a letter.
            if any(character.isalnum() for character in skipped.text):
                raise TextError(f"{skipped.text!r} in the text has no Mandarin reading")
        pinyin = [syllable.pinyin for syllable in reading.syllables]
        return list(map(Spoken, pinyin, tunes(reading.syllables), strict=True))

    pinyin = [item for written in recording.pinyin.split() for item in _own_spelling(written)]
    try:
        boundaries = tunes(read(recording.text).syllables)
    except TextError:
        boundaries = []
    if len(boundaries) != len(pinyin):
        boundaries = [Boundary.WORD] * (len(pinyin) - 1) + [Boundary.SENTENCE]
    return list(map(Spoken, pinyin, boundaries, strict=True))


def _own_spelling(written: str) -> list[str]:
    """A corpus's syllable as the front end writes it: ü as v, and erhua as an item of its own."""
    if "-" in written or written[:-1] in ENGLISH_VOWELS:
        split_syllable(written)  # Refuses what is not a syllable.
        return [written]
    pinyin = umlaut_as_v(written)
    has_erhua = len(split_syllable(pinyin)) == 3
    return [pinyin[:-2] + pinyin[-1], "r5"] if has_erhua else [pinyin]
