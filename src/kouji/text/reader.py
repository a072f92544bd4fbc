"""Text to syllables, whether it comes whole or a fragment at a time."""

import re
from collections import deque
from collections.abc import Iterator
from typing import get_args

from kouji.errors import OptionError, TextError
from kouji.text.english.stretches import english_stretches
from kouji.text.front_end import Polyphones, read_sentence
from kouji.text.layout import Layout, Run, SourceMap
from kouji.text.lexicon import LexiconLike, as_lexicon
from kouji.text.normalization import normalize
from kouji.text.patterns import HANZI
from kouji.text.pauses import LONGEST_PIECE, Cutter, Piece, read_marks, stronger
from kouji.text.reading import Boundary, Reading, Skipped, Syllable

_POLYPHONES = get_args(Polyphones)
_BLANKS = " \t\r\n\v\f\xa0\u3000\ufeff"
_CONTENT = re.compile(f"[^{_BLANKS}]")
_ONE_PLAIN_CLAUSE = re.compile(f"{HANZI}{{1,{LONGEST_PIECE - 1}}}[。！？]?")


class Reader:
    """Reads text as it arrives. However it is cut into fragments, it is read as it would be whole.

    Nothing is held once it has been read, apart from `runs`, which the caller may clear.
    """

    def __init__(
        self,
        lexicon: LexiconLike = None,
        *,
        polyphones: Polyphones = "context",
        english: bool = True,
        layout: bool = True,
    ) -> None:
        _check_polyphones(polyphones)
        self.runs: list[Run] = []  # the text so far, with what is said and shown for it
        self._lexicon, self._polyphones, self._english = as_lexicon(lexicon), polyphones, english
        self._layout, self._cutter, self._source = Layout(layout), Cutter(), SourceMap()
        self._length = 0
        self._left_out: deque[Skipped] = deque()  # by the layout
        self._held: list[Reading] = []
        self._last: Syllable | None = None

    def feed(self, text: str) -> None:
        """Add text. Any `pieces` that were begun must have been taken to their end."""
        self._layout.feed(text)
        self._length += len(text)

    def pieces(self, final: bool) -> Iterator[Reading]:
        """The readings, of a sentence or less, that no further text can change.

        Further marks may still lengthen the pause after the last syllable. With `final` the text
        ends here, and only then can a reading have no syllables.
        """
        # A piece is held until the next one speaks, because marks in between lengthen its pause.
        speaks = False
        for piece in self._cut(final):
            pause, reading = self._read(piece)
            if self._last:
                self._last.boundary = stronger(self._last.boundary, pause)
            if reading.syllables:
                self._last = reading.syllables[-1]
                self._source.forget(self._last.start)
                if speaks:
                    yield self._release()
                speaks = True
            self._held.append(reading)
        if final:
            self._end_text()
        if speaks or (final and self._held):
            yield self._release()

    def _cut(self, final: bool) -> Iterator[Piece]:
        cutter = self._cutter
        for run in self._layout.runs(final):
            self.runs.append(run)
            self._source.extend([run])
            if run.skipped:
                self._left_out.append(Skipped(run.written, run.start, run.end))
            cutter.feed(run.said)
            while cutter.waiting > LONGEST_PIECE and (piece := cutter.cut(False, not self._last)):
                yield piece
        while piece := cutter.cut(final, first=not self._last):
            yield piece

    def _read(self, piece: Piece) -> tuple[Boundary, Reading]:
        if piece.only_marks:
            pause, marks = read_marks(piece.text)
            return pause, Reading(marks, [], [])
        end, lead = piece.start + len(piece.text), len(piece.before) - piece.cut_off
        shift = self._source.shift(piece.start, end)
        offset = piece.start - piece.cut_off + (shift or 0)
        # Only what comes before can be context, or live text would have to wait for what follows.
        text = piece.before + piece.text
        stretches = english_stretches(text, lead, len(text)) if self._english else []
        written = normalize(text[lead:], self._lexicon, offset, stretches, piece.cut_off)
        pause, reading = read_sentence(written, self._polyphones, self._english)
        if shift is None:
            for syllable in reading.syllables:
                syllable.start, syllable.end = self._source.span(syllable.start, syllable.end)
            spans = dict.fromkeys(self._source.span(s.start, s.end) for s in reading.skipped)
            reading.skipped[:] = [Skipped(self._source.written(*span), *span) for span in spans]
        if self._left_out:
            _, reached = self._source.span(piece.start, end)
            while self._left_out and self._left_out[0].start < reached:
                reading.skipped.append(self._left_out.popleft())
            reading.skipped.sort(key=lambda skipped: skipped.start)
        return pause, reading

    def _end_text(self) -> None:
        if self._last:
            self._last.boundary = max(self._last.boundary, Boundary.SENTENCE)
            if self._left_out:
                self._held.append(Reading("", [], list(self._left_out)))
        else:  # Nothing in it can be said, so all of it is reported.
            written = self._source.written(0, self._length)
            start, content = self._length - len(written.lstrip(_BLANKS)), written.strip(_BLANKS)
            skipped = [Skipped(content, start, start + len(content))]
            self._held = [Reading(self._release().text, [], skipped)] if content else []

    def _release(self) -> Reading:
        held, self._held = self._held, []
        return _joined(held)


def _joined(readings: list[Reading]) -> Reading:
    if len(readings) == 1:
        return readings[0]
    return Reading(
        "".join(reading.text for reading in readings),
        [syllable for reading in readings for syllable in reading.syllables],
        [skipped for reading in readings for skipped in reading.skipped],
    )


def _check_polyphones(polyphones: Polyphones) -> None:
    if polyphones not in _POLYPHONES:
        raise OptionError(f"polyphones is 'context' or 'paper', not {polyphones!r}")


def check_text(text: str) -> None:
    """Refuse what is not text, or is only blanks."""
    if not isinstance(text, str):
        raise TextError(f"text must be a string, not {type(text).__name__}")
    if not _CONTENT.search(text):
        raise TextError("the text is empty")


def read_pieces(
    text: str,
    lexicon: LexiconLike = None,
    *,
    polyphones: Polyphones = "context",
    english: bool = True,
    layout: bool = True,
) -> Iterator[Reading]:
    """`read`, a sentence or less at a time, doing only the work that has been asked for.

    Spans are in the whole of `text`. Every piece has syllables, unless the text has none.
    """
    check_text(text)
    reader = Reader(lexicon, polyphones=polyphones, english=english, layout=layout)
    reader.feed(text)
    return reader.pieces(final=True)


def read(
    text: str,
    lexicon: LexiconLike = None,
    *,
    polyphones: Polyphones = "context",
    english: bool = True,
    layout: bool = True,
) -> Reading:
    """How `text` is read aloud. If none of it can be, all of it is reported as skipped.

    `lexicon` is a Lexicon, a mapping of words to readings, or the path of a file of them.
    English syllables are in ARPAbet, as "F-OW2-N"; without `english`, they are the nearest that
    Mandarin has, for a model with no English phones. Without `layout`, Markdown, HTML and LaTeX
    are taken as plain text. Raises TextError if the text is empty.
    """
    check_text(text)
    _check_polyphones(polyphones)
    lexicon = as_lexicon(lexicon)
    # With no markup and nothing to cut, a Reader would only double the time that a word takes.
    if _ONE_PLAIN_CLAUSE.fullmatch(text):
        _, reading = read_sentence(normalize(text, lexicon), polyphones, english)
        if reading.syllables:
            last = reading.syllables[-1]
            last.boundary = max(last.boundary, Boundary.SENTENCE)
            return reading
    reader = Reader(lexicon, polyphones=polyphones, english=english, layout=layout)
    reader.feed(text)
    return _joined(list(reader.pieces(final=True)))
