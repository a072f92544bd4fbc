"""Syllables to utterances: the stretches, about one breath long, that a model speaks at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kouji.text import PAUSE_SECONDS, Boundary, Skipped, Syllable

# About six seconds: within what corpora hold, and short enough that speech starts at once.
MAX_SYLLABLES = 24
_OPENING_SYLLABLES = 14  # where a text opens with a run that has to be cut anyway
_BREATH_SECONDS = 0.12  # where a long run has to be cut without punctuation


@dataclass(frozen=True)
class Style:
    """How markup changes the caller's own settings for a stretch of the text."""

    voice: str | None = None
    speed: float = 1.0  # a factor
    pitch: float = 0.0  # semitones
    volume: float = 0.0  # dB


@dataclass
class Utterance:
    syllables: list[Syllable]
    follows: Boundary | None  # what ended the utterance before, if there was one
    style: Style = Style()
    break_seconds: float | None = None  # silence before it, in place of the usual gap
    closing_seconds: float = 0.0  # silence after it, where the text ends with a break
    skipped: Sequence[Skipped] = ()

    @property
    def gap_seconds(self) -> float:
        """The silence between the last utterance's speech and this one's, at normal speed."""
        return 0.0 if self.follows is None else PAUSE_SECONDS.get(self.follows, _BREATH_SECONDS)


def split_utterances(
    syllables: Iterable[Syllable], follows: Boundary | None = None
) -> Iterator[Utterance]:
    """Cut after each sentence, and within a long one at its last pause or else between words."""
    source = iter(syllables)
    waiting: list[Syllable] = []
    while _top_up(waiting, source):
        cut = _first_cut([syllable.boundary for syllable in waiting], opening=follows is None)
        yield Utterance(waiting[:cut], follows)
        follows, waiting = waiting[cut - 1].boundary, waiting[cut:]


def _top_up(waiting: list[Syllable], source: Iterator[Syllable]) -> bool:
    """Read to the end of the sentence or well past the limit, and say whether any is left.

    Looking past the limit shows whether a cut there would strand a few syllables.
    """
    if not waiting or waiting[-1].boundary < Boundary.SENTENCE:
        for syllable in source:
            waiting.append(syllable)
            if syllable.boundary >= Boundary.SENTENCE or len(waiting) == 2 * MAX_SYLLABLES:
                break
    return bool(waiting)


def _first_cut(boundaries: list[Boundary], opening: bool) -> int:
    cuts = dict(enumerate(boundaries, start=1))
    sentence = next((cut for cut in cuts if cuts[cut] >= Boundary.SENTENCE), len(cuts))
    if sentence <= MAX_SYLLABLES:
        return sentence
    limit = _OPENING_SYLLABLES if opening else MAX_SYLLABLES
    pauses = [cut for cut in cuts if cuts[cut] >= Boundary.LIST]
    if pauses and pauses[0] <= MAX_SYLLABLES:
        return max(cut for cut in pauses if cut <= max(limit, pauses[0]))
    middle = (pauses[0] if pauses else len(cuts)) // 2
    allowed = range(1, limit + 1)
    return min(allowed, key=lambda cut: (cuts[cut] == Boundary.NONE, abs(cut - middle)))
