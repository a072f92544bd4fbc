"""Text that comes a fragment at a time, as utterances."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kouji.documents.marked_up import marked_up_utterances
from kouji.documents.plain import PlainText
from kouji.documents.ssml import may_be_ssml, parse_ssml
from kouji.documents.utterances import Splitter, Utterance
from kouji.text import Lexicon, Reader

_LONGEST_PROLOGUE = 2000  # characters; after a longer one the text is held until it ends


class ArrivingText:
    """Texts one after another, with spans that count from the start of the first.

    One that opens as SSML is held until it ends, since only then is it known to be well formed.
    """

    def __init__(self, lexicon: Lexicon | None, ssml: bool, english: bool, layout: bool) -> None:
        self._reader = partial(Reader, lexicon, english=english)
        self._ssml, self._english, self._layout = ssml, english, layout
        self._splitter = Splitter()
        self._start = self._length = 0  # where the present text starts, and where it has come to
        self._held: list[str] = []  # while it may be SSML
        self._opening = ""  # the first of what is held
        self._plain: PlainText | None = None

    def utterances(self, fragment: str, final: bool) -> Iterator[Utterance]:
        """Add text, and give all that can now be said. With `final`, a text ends here."""
        self._length += len(fragment)
        for utterance in self._from_its_own_start(fragment, final):
            yield _moved(utterance, self._start) if self._start else utterance
        if final:
            self._start, self._plain = self._length, None

    def _from_its_own_start(self, fragment: str, final: bool) -> Iterator[Utterance]:
        if not self._plain:
            self._held.append(fragment)
            self._opening = (self._opening + fragment)[:_LONGEST_PROLOGUE]
            if self._ssml and not final and may_be_ssml(self._opening):
                return iter([])
            fragment, self._held, self._opening = "".join(self._held), [], ""
            if self._ssml and (markup := parse_ssml(fragment, self._english)):
                return marked_up_utterances(markup, self._reader(layout=False), self._splitter)
            self._plain = PlainText(self._reader(layout=self._layout), self._splitter)
        return self._plain.utterances(fragment, final)


def _moved(utterance: Utterance, by: int) -> Utterance:
    return replace(
        utterance,
        syllables=[replace(s, start=s.start + by, end=s.end + by) for s in utterance.syllables],
        skipped=[replace(s, start=s.start + by, end=s.end + by) for s in utterance.skipped],
        runs=[run._replace(start=run.start + by) for run in utterance.runs],
    )
