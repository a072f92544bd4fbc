"""Punctuation: how long a pause it makes, and where a long text can be cut."""

import re
from functools import lru_cache, reduce

import msgspec

from kouji.text.characters import fold
from kouji.text.dictionary import load_dictionary
from kouji.text.english.abbreviations import FULL_STOP, NEW_SENTENCE
from kouji.text.patterns import Pattern
from kouji.text.reading import Boundary

# In characters. So that speech starts soon, a text without punctuation opens with short pieces.
SHORT_SENTENCE, EARLY_PIECE, LONGEST_PIECE = 24, 48, 200
_LOOK_BEHIND, _LOOK_AHEAD = 600, 4

_MARKS = {
    mark: boundary
    for marks, boundary in [
        ("、/|()（）[]【】〔〕{}~•", Boundary.LIST),
        ("，,；;：:—–", Boundary.CLAUSE),
        ("。…", Boundary.SENTENCE),
        ("？?‽⁇⁈", Boundary.QUESTION),
        ("！!‼⁉", Boundary.EXCLAMATION),
        ("\n", Boundary.PARAGRAPH),
    ]
    for mark in marks
}
# Not the full stop of "1." in a list, of an initial, or inside "a.b".
_FULL_STOP = re.compile(
    rf"(?<!(?<!['’])\b[A-Za-z])(?<!Mr|Dr|Ms)\.(?![A-Za-z])|(?<![A-Za-z])\.|\.(?={NEW_SENTENCE})"
)
_SPACE_AS_COMMA = Pattern("(?<=[一-鿿]{4}) [ ]+ [一-鿿]")
_DASH_AS_PAUSE = Pattern("(?<![A-Za-z歼运直轰苏米图])-(?![A-Za-z])")

_CLOSING = re.compile(r"""[。！？!?…”’"'」』）)》\s]+""")
# Each looks for what must follow, never for what must not, so more text cannot undo a match.
_SENTENCE_END = re.compile(
    r"[。！？\n\r]|(?<=[一-鿿])(?:[!?]|\.(?=[^.\w]))"
    r"|[!?](?=[^!-~×÷等表的是种个和与乘除读]|等[^于]|表[^示])"  # 5!等于120 is a factorial.
    rf"|{FULL_STOP}"
)
_CLAUSE_END = re.compile(r"[，；]|(?<=[^\x00-\xff])[,;]|(?<!\d)[,;](?=[^!-~])")
# Only the words after it may show whether 3:2 is a score, a time or a ratio.
_NEEDS_ITS_SENTENCE = re.compile(r"\d[-:：/]\d")
_SAFE_SPACE = Pattern("、 | (?<=[A-Za-z一-鿿]) [ ] (?=[A-Za-z一-鿿])")
_PLAIN_RUN = Pattern("[一-鿿]{16,}")
_LOOSE_JOINT = Pattern(r"[^\w.,:%-] | [一-鿿](?=\d)")


def pause_at(text: str, position: int) -> Boundary:
    """The boundary that a character of normalised text makes, if it is not spoken."""
    mark = text[position]
    if boundary := _MARKS.get(mark):
        return boundary
    if mark == "." and _FULL_STOP.match(text, position):
        return Boundary.SENTENCE
    light = {" ": _SPACE_AS_COMMA, "-": _DASH_AS_PAUSE}.get(mark)
    return Boundary.LIST if light and light.match(text, position) else Boundary.WORD


def stronger(first: Boundary, second: Boundary) -> Boundary:
    """The boundary of two marks together. A question stays one before ! or the end of a line."""
    return Boundary.QUESTION if Boundary.QUESTION in (first, second) else max(first, second)


@lru_cache(256)
def read_marks(marks: str) -> tuple[Boundary, str]:
    """The pause that the marks which close a sentence make, and their plain form."""
    plain = fold(marks)
    return reduce(stronger, (pause_at(plain, place) for place in range(len(plain)))), plain


def _cut_without_a_full_stop(text: str, start: int, limit: int) -> int:
    for pattern in (_CLAUSE_END, _SAFE_SPACE):
        if places := [found.end() for found in pattern.finditer(text, start, limit)]:
            return places[-1]
    if runs := list(_PLAIN_RUN.finditer(text, start, limit)):
        # Between two words, and far enough from any digits that they keep their context.
        run = runs[-1]
        ends = load_dictionary().cut(fold(run[0])).ends
        return run.start() + max(end for end in ends if end <= len(run[0]) - 6)
    loose = _LOOSE_JOINT.finditer(text, start + LONGEST_PIECE // 2, limit)
    return max((found.end() for found in loose), default=limit)


class Piece(msgspec.Struct, frozen=True, gc=False):
    text: str
    start: int  # in all the text
    before: str  # the text that leads up to it
    cut_off: int  # how much of that is its own sentence, which was cut so as to start soon
    only_marks: bool = False


class Cutter:
    """Cuts text into sentences, or parts of very long ones, in the same places however it arrives.

    A sentence ends at its first closing mark, so that it can be spoken before the next character
    comes. Any further marks are a piece of their own.
    """

    def __init__(self) -> None:
        self._text = ""  # from `_offset` on
        self._offset = self._position = 0
        self._sentence = 0  # where the present one starts, in all the text

    @property
    def waiting(self) -> int:
        return len(self._text) - self._position

    def feed(self, text: str) -> None:
        done = max(0, self._position - _LOOK_BEHIND)
        self._text = self._text[done:] + text
        self._offset += done
        self._position -= done

    def cut(self, final: bool, first: bool) -> Piece | None:
        """The next piece, unless more text could change it. The `first` to speak is one clause."""
        text, start = self._text, self._position
        if start == len(text):
            return None
        place, limit = self._offset + start, start + LONGEST_PIECE
        cut_off = min(place - self._sentence, LONGEST_PIECE)
        if place and (closing := _CLOSING.match(text, start, limit)):
            self._position = closing.end()
            self._sentence += 0 if cut_off else len(closing[0])
            return Piece(closing[0], place, "", 0, only_marks=True)
        sentence = _SENTENCE_END.search(text, start, limit)
        if not (first and (end := self._first_clause(sentence, final))):
            if not (sentence or final or self.waiting > LONGEST_PIECE):
                return None
            end = sentence.end() if sentence else self._end_without_a_full_stop()
            self._sentence = self._offset + end
        self._position = end
        return Piece(text[start:end], place, text[max(0, start - _LOOK_BEHIND) : start], cut_off)

    def _first_clause(self, sentence: re.Match[str] | None, final: bool) -> int:
        """Where it ends, or 0 if it is not to be cut off."""
        text, start = self._text, self._position
        end = sentence.start() if sentence else min(len(text), start + LONGEST_PIECE)
        if not (clause := _CLAUSE_END.search(text, start, end)):
            return 0
        short = end - start <= SHORT_SENTENCE + (0 if sentence or final else _LOOK_AHEAD)
        held = short and _NEEDS_ITS_SENTENCE.search(text, start, clause.end())
        return 0 if held else clause.end()

    def _end_without_a_full_stop(self) -> int:
        text, start = self._text, self._position
        if self.waiting <= LONGEST_PIECE:
            return len(text)
        early = self._offset + start < 2 * EARLY_PIECE
        if early and (run := _PLAIN_RUN.compiled.fullmatch(text, start, start + EARLY_PIECE)):
            return _cut_without_a_full_stop(text, start, run.end())
        return _cut_without_a_full_stop(text, start, start + LONGEST_PIECE)
