"""Walk through a document as it arrives, and give what is said and shown for each stretch."""

import re
from collections.abc import Iterator

from kouji.text.layout import blocks, wrapping
from kouji.text.layout.clauses import clause_end
from kouji.text.layout.inline import Clause, Line
from kouji.text.layout.runs import Run

_LONGEST_RUN = 1000  # characters, so that the start of a long text is ready at once
# Text that cannot open any markup. A space may belong to a formula that follows it.
_PLAIN = re.compile(
    rf"(?:[^\r\n*_`\[<&\\$~!|#=^【［ ]| (?=[^$\\])|(?<=[,;.?]) ){{1,{_LONGEST_RUN}}}+"
)
_MAY_OPEN_A_BLOCK = frozenset(" \t\ufeff>-+:")
_LINE_END = re.compile(r"\r\n?|\n")
_REST_OF_LINE = re.compile(rf"[^\r\n]{{0,{wrapping.WIDEST + 40}}}")
_MEMORY = wrapping.WIDEST + 1  # characters of the present line that are kept
_CONTEXT = 16  # those of them that a clause's markup may depend on
_LONG_WAIT = 4000  # characters
# A blank line closes whatever the text leaves open.
_PAST_THE_END = "\n\n"


class Layout:
    """Feed it a document in any fragments: the runs say and show the same, in the same places."""

    def __init__(self, enabled: bool = True) -> None:
        """Unless `enabled`, all is plain text."""
        self._enabled = enabled
        self._text = ""  # from `_offset` in the document on
        self._offset = self._position = 0
        self._wanted = 0  # the length of `_text` at which it is worth looking again
        self._line_start = 0  # in the document
        self._line = Line()
        self._continued = self._in_table = False
        self._closer: re.Pattern[str] | None = None  # of the block being passed over
        self._hidden: list[str] = []
        self._after_digit = self._after_markup = False

    def feed(self, text: str) -> None:
        done = max(0, self._position - _MEMORY)
        self._text = self._text[done:] + text
        self._offset += done
        self._position -= done
        self._wanted -= done

    def runs(self, final: bool) -> Iterator[Run]:
        """Those that no further text can change. With `final`, the text ends here."""
        length = len(self._text)
        if length < self._wanted and not final:
            return
        text = self._text + _PAST_THE_END if final else self._text
        while self._position < length and (runs := self._step(text, length, final)) is not None:
            for run in runs:
                yield from self._apart(run)
        # An embedded image would otherwise be scanned again for each of its fragments.
        waiting = length - self._position
        self._wanted = length + waiting // 4 if waiting > _LONG_WAIT else 0
        if final and self._closer:
            yield self._close_hidden(length)

    def _apart(self, run: Run) -> Iterator[Run]:
        """Two numbers that only markup divides stay two: ~~199~~99."""
        if not run.said:
            self._after_markup = bool(run.written.strip())
        else:
            if self._after_digit and self._after_markup and run.said[0].isdigit():
                yield Run(run.start, "", "，", " ")
            self._after_digit, self._after_markup = run.said[-1].isdigit(), False
        yield run

    def _step(self, text: str, length: int, final: bool) -> list[Run] | None:
        """The next runs, or None if they depend on text still to come."""
        start = self._position
        if not self._enabled:
            end = min(length, start + _LONGEST_RUN)
            return [self._take(end, text[start:end], text[start:end])]
        if self._closer:
            return self._pass_over(self._closer, text, length, final)
        if line_end := _LINE_END.match(text, start, length):
            return self._end_line(text, line_end.end(), final)
        opens_line = self._offset + start == self._line_start and not self._continued
        may_open_block = opens_line and (text[start] in _MAY_OPEN_A_BLOCK or self._in_table)
        # In a row, the spaces before a cell's edge are markup too.
        if not (may_open_block or self._line.table_row) and (plain := _PLAIN.match(text, start)):
            return [self._take(plain.end(), plain[0], plain[0])]
        if (found := clause_end(text, start)) is None and not final:
            return None
        end = min(found or length, length)
        return self._open_line(text, end, final) if opens_line else self._clause(text, end)

    def _take(self, end: int, said: str = "", shown: str = "") -> Run:
        start, self._position = self._position, end
        return Run(self._offset + start, self._text[start:end], said, shown)

    def _line_so_far(self, limit: int) -> str:
        start = max(self._line_start - self._offset, self._position - limit)
        return self._text[start : self._position]

    def _open_line(self, text: str, end: int, final: bool) -> list[Run] | None:
        start = self._position
        opening = text[start:end]
        whole = text.startswith(("\r", "\n"), end)
        if self._line_start == 0 and opening.lstrip("\ufeff") == "---" and whole:
            following = text[end : end + 32]
            if len(following) < 32 and "\n" not in following[2:] and not final:
                return None
            if blocks.opens_front_matter(following):
                return self._hide(len(opening), r"\n---")
        if whole and (blocks.is_rule(opening) or blocks.is_table_rule(opening)):
            self._in_table = "|" in opening
            return [self._take(end)]
        markers = blocks.markers_end(opening)
        content = opening[markers:]
        if hidden := blocks.hidden_lines(content):
            return self._hide(markers + hidden[0], hidden[1])
        if whole and markers and blocks.is_table_rule(content):
            return [self._take(end)]
        self._line.heading = "#" in opening[:markers]
        self._line.table_row = self._in_table or blocks.opens_table_row(content)
        runs = [self._take(start + markers)] if markers else []
        return runs + self._clause(text, end, context=0)

    def _clause(self, text: str, end: int, context: int = _CONTEXT) -> list[Run]:
        clause = text[self._position : end]
        fence = blocks.late_fence(clause) if text.startswith(("\r", "\n"), end) else None
        if hidden := blocks.hidden_lines(clause) if fence == 0 else blocks.hidden_element(clause):
            return self._hide(*hidden)
        if fence:
            clause, end = clause[:fence], self._position + fence
        before = self._line_so_far(context)
        shift = self._offset + self._position - len(before)
        self._position = end
        runs = Clause(before + clause, len(before), self._line).runs()
        return [Run(run.start + shift, *run[1:]) for run in runs]

    def _end_line(self, text: str, end: int, final: bool) -> list[Run] | None:
        if end == len(text) and text[-1] == "\r":
            return None
        line, joint, following = self._line_so_far(_MEMORY), None, ""
        if not self._line.table_row and wrapping.may_be_wrapped(line, self._continued):
            rest = _REST_OF_LINE.match(text, end)
            if not rest or rest.end() == len(text):
                return None
            following = rest[0]
            joint = wrapping.joint(line, following, self._continued)
        self._line_start, self._continued = self._offset + end, joint is not None
        if joint is not None:
            indent = len(following) - len(following.lstrip())
            return [self._take(end + indent, joint, joint)]
        self._line = Line()
        self._in_table = self._in_table and "|" in line
        written = text[self._position : end]
        return [self._take(end, written, written)]

    def _hide(self, opener: int, closer: str) -> list[Run]:
        self._closer = re.compile(closer)
        self._hidden = [self._take(self._position + opener).written]
        return []

    def _pass_over(
        self, closer: re.Pattern[str], text: str, length: int, final: bool
    ) -> list[Run] | None:
        if found := closer.search(text, self._position):
            return [self._close_hidden(min(found.end(), length))]
        if (sure := length - blocks.LONGEST_CLOSER) > self._position:
            self._hidden.append(self._take(sure).written)
        return None

    def _close_hidden(self, end: int) -> Run:
        written = "".join([*self._hidden, self._take(end).written])
        self._closer, self._hidden = None, []
        return Run(self._offset + end - len(written), written, skipped=True)
