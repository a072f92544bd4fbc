"""Stretches of a document, and the way back to them from its plain text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

_START, _END = attrgetter("start"), attrgetter("end")


class Run(NamedTuple):
    """A stretch of a document. Mere markup has nothing that is said or shown."""

    start: int  # in the document
    written: str
    said: str = ""  # the plain text that the front end reads in its place
    shown: str = ""  # what a reader sees in its place
    skipped: bool = False  # content that is left out, such as a block of code

    @classmethod
    def plain(cls, start: int, text: str) -> Run:
        return cls(start, text, text, text)

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def verbatim(self) -> bool:
        return self.written == self.said == self.shown


class SourceMap:
    """Runs in the order of the document. Their plain text is all that they say, joined."""

    def __init__(self, runs: Iterable[Run] = ()) -> None:
        self.length = 0  # of the plain text
        self._runs: list[Run] = []
        self._plain_starts: list[int] = []
        self.extend(runs)

    def extend(self, runs: Iterable[Run]) -> None:
        for run in runs:
            self._runs.append(run)
            self._plain_starts.append(self.length)
            self.length += len(run.said)

    def forget(self, position: int) -> None:
        """Let go of the runs that end before a place, which the last one has reached."""
        if len(self._runs) > 1:
            count = bisect_left(self._runs, position, key=_END)
            del self._runs[:count], self._plain_starts[:count]

    def span(self, plain_start: int, plain_end: int) -> tuple[int, int]:
        """The place in the document of a span of the plain text."""
        first, into_first = self._run_at(plain_start)
        last, into_last = self._run_at(plain_end - 1)
        return (
            first.start + into_first if first.verbatim else first.start,
            last.start + into_last + 1 if last.verbatim else last.end,
        )

    def shift(self, plain_start: int, plain_end: int) -> int | None:
        """How much later a span lies in the document, if it is there character for character."""
        run, into = self._run_at(plain_start)
        inside = run.verbatim and into + plain_end - plain_start <= len(run.said)
        return run.start + into - plain_start if inside else None

    def written(self, start: int, end: int) -> str:
        """A span of the document."""
        return "".join(_within(run, start, end) for run in self._between(start, end))

    def shown(self, start: int, end: int) -> str:
        """A span of the document without its markup."""
        runs = self._between(start, end)
        return "".join(_within(run, start, end) if run.verbatim else run.shown for run in runs)

    def _run_at(self, plain_position: int) -> tuple[Run, int]:
        index = bisect_right(self._plain_starts, plain_position) - 1
        return self._runs[index], plain_position - self._plain_starts[index]

    def _between(self, start: int, end: int) -> list[Run]:
        first = bisect_right(self._runs, start, key=_END)
        return self._runs[first : bisect_left(self._runs, end, key=_START)] if start < end else []


def _within(run: Run, start: int, end: int) -> str:
    return run.written[max(0, start - run.start) : end - run.start]
