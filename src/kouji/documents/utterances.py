"""Syllables to utterances: the stretches, about one breath long, that a model speaks at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import ascii_letters

from kouji.text import PAUSE_SECONDS, Boundary, Skipped, Syllable
from kouji.text.phones import END, PAUSE, START, Token, silence, syllable_tokens

# About six seconds: within what corpora hold, and short enough that speech starts at once.
MAX_SYLLABLES = 24
_OPENING_SYLLABLES = 14  # where a text opens with a run that has to be cut anyway
_BREATH_SECONDS = 0.12  # where a long run has to be cut without punctuation
_LETTERS = frozenset(ascii_letters)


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


@dataclass(frozen=True)
class Script:
    """An utterance as a model reads it."""

    tokens: list[Token]
    spans: list[tuple[int, int]]  # each syllable's first token and the one after its last
    pauses: dict[int, float]  # seconds, for each token that is a pause inside the utterance
    spelled: list[int]  # the tokens that carry the names of Latin letters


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


def write_script(utterance: Utterance) -> Script:
    opens_sentence = utterance.follows is None or utterance.follows >= Boundary.SENTENCE
    tokens = [silence(START if opens_sentence else PAUSE)]
    spans, pauses, spelled = [], {}, list[int]()
    for syllable in utterance.syllables:
        first = len(tokens)
        tokens += syllable_tokens(syllable.pinyin, syllable.boundary)
        spans.append((first, len(tokens)))
        if syllable.character in _LETTERS and not syllable.pinyin.endswith("5"):
            spelled += range(first, len(tokens))
        if syllable.boundary in PAUSE_SECONDS and syllable is not utterance.syllables[-1]:
            pauses[len(tokens)] = PAUSE_SECONDS[syllable.boundary]
            tokens.append(silence(PAUSE))
    closes_sentence = utterance.syllables[-1].boundary >= Boundary.SENTENCE
    return Script([*tokens, silence(END if closes_sentence else PAUSE)], spans, pauses, spelled)
