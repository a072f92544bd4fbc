"""Text to syllables."""

import gzip
import math
from functools import cache
from importlib.resources import files

from kouji.errors import TextError
from kouji.text.reading import Boundary, Reading, Skipped, Syllable

_MARKS = {
    mark: boundary
    for marks, boundary in [
        ("、", Boundary.LIST),
        ("，；：,;:", Boundary.CLAUSE),
        ("。.…", Boundary.SENTENCE),
        ("？?", Boundary.QUESTION),
        ("！!", Boundary.EXCLAMATION),
        ("\n", Boundary.PARAGRAPH),
    ]
    for mark in marks
}


@cache
def _words() -> dict[str, tuple[float, str]]:
    table = gzip.decompress((files("kouji.text") / "data/words.tsv.gz").read_bytes()).decode()
    rows = (line.split("\t") for line in table.split("\n"))
    return {word: (math.log(6e7 / int(count)), pinyin) for word, count, pinyin in rows}


def _segment(text: str) -> list[str]:
    words = _words()
    best = [(0.0, 0)] * (len(text) + 1)
    for start in reversed(range(len(text))):
        best[start] = min(
            (words.get(text[start:end], (20.0, ""))[0] + best[end][0], end)
            for end in range(start + 1, min(start + 4, len(text)) + 1)
            if end == start + 1 or text[start:end] in words
        )
    found, start = [], 0
    while start < len(text):
        found.append(text[start : best[start][1]])
        start = best[start][1]
    return found


def _apply_sandhi(syllables: list[Syllable]) -> None:
    for index, (this, after) in enumerate(zip(syllables, syllables[1:], strict=False)):
        if this.boundary > Boundary.WORD:
            continue
        before = syllables[index - 1] if index else None
        tone = after.citation[-1]
        if this.citation == "bu4" and this.character == "不" and tone == "4":
            this.pinyin = "bu2"
        elif this.character == "一":
            ends_word = before and before.boundary == Boundary.NONE and this.boundary
            counted = before and before.character in "第十初周期"
            if not (ends_word or counted or after.character in "月号零一二三四五六七八九"):
                this.pinyin = "yi2" if tone in "45" else "yi4"
    for boundary in (Boundary.NONE, Boundary.WORD):
        for this, after in zip(syllables, syllables[1:], strict=False):
            if this.boundary == boundary and this.pinyin[-1] == after.pinyin[-1] == "3":
                this.pinyin = this.pinyin[:-1] + "2"


def read(text: str, lexicon: None = None) -> Reading:
    """How `text` is read aloud."""
    syllables: list[Syllable] = []
    skipped = []
    start = 0
    for word in _segment(text):
        if entry := _words().get(word):
            for index, pinyin in enumerate(entry[1].split(), start):
                syllables.append(
                    Syllable(text[index], pinyin, pinyin, index, index + 1, Boundary.NONE)
                )
            syllables[-1].boundary = Boundary.WORD
        elif word in _MARKS and syllables:
            syllables[-1].boundary = max(syllables[-1].boundary, _MARKS[word])
        elif not word.isspace():
            skipped.append(Skipped(word, start, start + 1))
        start += len(word)
    if not syllables:
        raise TextError("the text holds nothing that can be spoken")
    syllables[-1].boundary = max(syllables[-1].boundary, Boundary.SENTENCE)
    _apply_sandhi(syllables)
    return Reading(text, syllables, skipped)
