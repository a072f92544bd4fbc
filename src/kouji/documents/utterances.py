"""Syllables to utterances: the stretches, about one breath long, that a model speaks at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kouji.text import PAUSE_SECONDS, Boundary, Skipped, Syllable
from kouji.text.layout import Run

# About six seconds: within what corpora hold, and short enough that speech starts at once.
MAX_SYLLABLES = 24
_OPENING_SYLLABLES = 14  # where a text opens with a run that has to be cut anyway
NOTHING_SECONDS = 0.25  # the silence that stands for a text with nothing to say
_FASTEST_SYLLABLE = 0.15  # seconds
_BREATH_SECONDS = 0.12  # where a long run has to be cut without punctuation


@dataclass(frozen=True)
class Style:
    """How markup changes the caller's own settings for a stretch of the text."""

    voice: str | None = None
    speed: float = 1.0  # a factor
    pitch: float = 0.0  # semitones
    volume: float = 0.0  # dB
    base_hertz: float | None = None  # the pitch that `pitch` counts from, if not the voice's own
    added_hertz: float = 0.0


@dataclass
class Utterance:
    syllables: list[Syllable]  # With none, it is only `closing_seconds` of silence.
    follows: Boundary | None  # what ended the utterance before, if there was one
    style: Style = Style()
    break_seconds: float | None = None  # silence before it, in place of the usual gap
    closing_seconds: float = 0.0  # silence after it, where the text ends with a break
    skipped: Sequence[Skipped] = ()
    runs: Sequence[Run] = ()  # the text that has been read since the utterance before

    @property
    def gap_seconds(self) -> float:
        """The silence between the last utterance's speech and this one's, at normal speed."""
        return 0.0 if self.follows is None else PAUSE_SECONDS.get(self.follows, _BREATH_SECONDS)

    def least_seconds(self, speed: float) -> float:
        """About how long the fastest of voices would take."""
        pauses = sum(PAUSE_SECONDS.get(each.boundary, 0) for each in self.syllables[:-1])
        spoken = (len(self.syllables) * _FASTEST_SYLLABLE + pauses) / speed
        return (self.break_seconds or self.gap_seconds / speed) + spoken + self.closing_seconds


class Splitter:
    """Cuts after each sentence, and within a long one at its last pause or else between words."""

    def __init__(self) -> None:
        self._waiting: list[Syllable] = []
        self._last: Syllable | None = None  # Marks that come late may still change its boundary.

    def split(self, syllables: Iterable[Syllable]) -> Iterator[Utterance]:
        """The utterances that later syllables cannot change."""
        for syllable in syllables:
            self._waiting.append(syllable)
            if syllable.boundary >= Boundary.SENTENCE:
                yield from self.rest()
            elif len(self._waiting) == 2 * MAX_SYLLABLES:
                # Looking past the limit shows whether a cut there would strand a few syllables.
                yield self._cut()

    def rest(self, at_least: Boundary = Boundary.NONE) -> Iterator[Utterance]:
        """All that is waiting, if it ends in such a boundary."""
        while self._waiting and self._waiting[-1].boundary >= at_least:
            yield self._cut()

    def _cut(self) -> Utterance:
        cut = _first_cut([each.boundary for each in self._waiting], opening=self._last is None)
        utterance = Utterance(self._waiting[:cut], self._last.boundary if self._last else None)
        self._last, self._waiting = self._waiting[cut - 1], self._waiting[cut:]
        return utterance


def _first_cut(boundaries: list[Boundary], opening: bool) -> int:
    cuts = dict(enumerate(boundaries, start=1))
    if len(cuts) <= MAX_SYLLABLES:
        return len(cuts)
    limit = _OPENING_SYLLABLES if opening else MAX_SYLLABLES
    pauses = [cut for cut in cuts if cuts[cut] >= Boundary.LIST]
    if pauses and pauses[0] <= MAX_SYLLABLES:
        return max(cut for cut in pauses if cut <= max(limit, pauses[0]))
    middle = (pauses[0] if pauses else len(cuts)) // 2
    allowed = range(1, limit + 1)
    return min(allowed, key=lambda cut: (cuts[cut] == Boundary.NONE, abs(cut - middle)))
