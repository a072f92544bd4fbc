"""Choose among the senses of a number by weighing its shape against the words of its sentence."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from kouji.text.normalization.rules import REACH, compiled, ending

# What a cue is worth, by where it stands. Shapes are scored on the same scale.
BESIDE, IN_CLAUSE, IN_SENTENCE = 4.0, 2.0, 1.0
_TOPIC_REACH = 40  # characters on either side
_CLAUSE_BREAK = re.compile("[，。；！？\n]")


class Cues(NamedTuple):
    """Regular expressions for the words that speak for one sense."""

    before: str = ""  # directly before the number, but for a linking word or mark
    after: str = ""  # directly after it
    topic: str = ""  # anywhere in the sentence


class Place(NamedTuple):
    """A stretch of a sentence."""

    text: str
    start: int
    end: int

    @property
    def before(self) -> str:
        return self.text[max(self.start - REACH, 0) : self.start]

    @property
    def after(self) -> str:
        return self.text[self.end : self.end + REACH].lstrip(" ")


_LINK = '(?:分别|依次|[改换变]|就|都|还|只)?(?:[是为成:：]|了)?[ “"]*'


def _topic_weight(topic: str, place: Place) -> float:
    """That of the best-placed cue. Of two in the same clause, the nearer counts a little more."""
    text, start, end = place
    best = 0.0
    for cue in compiled(topic).finditer(text, max(start - _TOPIC_REACH, 0), end + _TOPIC_REACH):
        between = text[cue.end() : start] or text[end : cue.start()]
        weight = IN_SENTENCE if _CLAUSE_BREAK.search(between) else IN_CLAUSE
        best = max(best, weight + 0.25 / (1 + len(between)))
    return best


def weigh(cues: Cues, place: Place) -> float:
    """How strongly the sentence around `place` speaks for a sense."""
    before = cues.before and ending(f"(?:{cues.before}){_LINK}").search(place.before)
    after = cues.after and compiled(cues.after).match(place.after)
    if before or after:
        return BESIDE * (bool(before) + bool(after))
    return _topic_weight(cues.topic, place) if cues.topic else 0.0


def likeliest[Sense](
    shapes: Mapping[Sense, float], cues: Mapping[Sense, Cues], place: Place
) -> Sense:
    """The best of the senses that the shape allows. A tie goes to the first."""
    if len(shapes) == 1:
        return next(iter(shapes))
    return max(shapes, key=lambda sense: shapes[sense] + weigh(cues[sense], place))
