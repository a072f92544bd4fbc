"""Punctuation: how long a pause it makes, and where a long text can be cut."""

import re
from collections.abc import Iterator
from itertools import accumulate

from kouji.text.characters import fold
from kouji.text.dictionary import load_dictionary
from kouji.text.english.abbreviations import FULL_STOP, NEW_SENTENCE
from kouji.text.reading import Boundary

# In characters. So that speech starts soon, a longer first sentence is cut at a comma, and the
# first pieces of a text without any punctuation are short.
FIRST_PIECE, EARLY_PIECE, LONGEST_PIECE = 24, 48, 200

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
_SPACE_AS_COMMA = re.compile("(?<=[一-鿿]{4}) +[一-鿿]")
_DASH_AS_PAUSE = re.compile("(?<![A-Za-z歼运直轰苏米图])-(?![A-Za-z])")

_CLOSING = r"""[。！？!?…”’"'」』）)》\s]*"""
_SENTENCE_END = re.compile(
    rf"(?:[。！？\n\r]|[!?](?![!-~×÷]|等于|表示)|(?<=[一-鿿])\.(?![.\w])|{FULL_STOP}){_CLOSING}"
)
_CLAUSE_END = re.compile(rf"(?:[，；]|(?<!\d)[,;](?=[\s一-鿿])){_CLOSING}")
_SAFE_SPACE = re.compile(r"、|(?<=[A-Za-z一-鿿]) (?=[A-Za-z一-鿿])")
_PLAIN_RUN = re.compile("[一-鿿]{16,}")


def pause_at(text: str, position: int) -> Boundary:
    """The boundary that a character of normalised text makes, if it is not spoken."""
    if boundary := _MARKS.get(text[position]):
        return boundary
    if _FULL_STOP.match(text, position):
        return Boundary.SENTENCE
    light = _SPACE_AS_COMMA.match(text, position) or _DASH_AS_PAUSE.match(text, position)
    return Boundary.LIST if light else Boundary.WORD


def stronger(first: Boundary, second: Boundary) -> Boundary:
    """The boundary of two marks together. A question stays one before ! or the end of a line."""
    if Boundary.QUESTION in (first, second):
        return Boundary.QUESTION
    return max(first, second)


def _cut_without_a_full_stop(text: str, start: int, limit: int) -> int:
    for pattern in (_CLAUSE_END, _SAFE_SPACE):
        if places := [found.end() for found in pattern.finditer(text, start, limit)]:
            return places[-1]
    if runs := list(_PLAIN_RUN.finditer(text, start, limit)):
        # Between two words, and far enough from any digits that they keep their context.
        words = load_dictionary().segment(fold(runs[-1][0]))
        ends = accumulate(map(len, words), initial=runs[-1].start())
        return max(end for end in ends if end <= runs[-1].end() - 6)
    loose = re.compile(r"[^\w.,:%-]|[一-鿿](?=\d)").finditer(
        text, start + LONGEST_PIECE // 2, limit
    )
    return max((found.end() for found in loose), default=limit)


def cut(text: str) -> Iterator[tuple[int, int]]:
    """Spans that cover the text: sentences, or parts of those that are very long."""
    start = 0
    while start < len(text):
        limit = start + LONGEST_PIECE
        if sentence := _SENTENCE_END.search(text, start, limit):
            end = sentence.end()
        elif limit >= len(text):
            end = len(text)
        else:
            early = start < 2 * EARLY_PIECE and _PLAIN_RUN.fullmatch(
                text, start, start + EARLY_PIECE
            )
            end = _cut_without_a_full_stop(text, start, early.end() if early else limit)
        if start == 0 and end > FIRST_PIECE and (clause := _CLAUSE_END.search(text, 0, end)):
            end = clause.end()
        yield start, end
        start = end
