"""Intonation that read-aloud corpora hold too little of to teach: questions and lone syllables.

Each rule is a bend that is added to the predicted pitch. It takes the tokens of one utterance,
[1, tokens, 3], which open and close with a silence.
"""

import math
from collections.abc import Collection
from typing import Literal

import torch
from torch import Tensor

from kouji.text import Boundary
from kouji.text.phones import PHONE_IDS

Rule = Literal["questions", "bare_questions", "syllables"]
RULES: tuple[Rule, ...] = ("questions", "syllables")
BEND_WIDTH = 3  # semitones at a token's start, at its end, and extra at its middle

# A question parts from its statement gradually, and most on its last syllable.
_QUESTION_TOKENS = 8  # four syllables
_QUESTION_RISE = 4.0  # semitones, by the end
_PARTICLES = ("m", "a"), ("b", "a"), ("n", "e")  # 吗, 吧 and 呢, in the neutral tone
# Said alone, a syllable has the whole of its tone: 55, 35, 214 or 51. Sentences cut these short.
_LONE_TOKENS = 4  # an initial and a final between silences
_LONE_BENDS = [[0, 0, 0], [1.5, 1, 0], [0, 1.5, -0.5], [-1.5, 2, -2], [1, -4, 2.5], [0, 0, 0]]
_LONE_STRETCHES = [1, 1.3, 1.35, 1.7, 1.1, 1]  # of the final; both tables are by tone


def bends(tokens: Tensor, rules: Collection[Rule] = RULES) -> Tensor:
    """[1, tokens, BEND_WIDTH]."""
    place, count = _places(tokens)
    edges = place + place.new_tensor([0, 1])
    progress = (1 + (edges - count + 1) / _QUESTION_TOKENS).clamp(0, 1)
    asks = tokens[:, -2:-1, 2:] == int(Boundary.QUESTION)
    rise = torch.cat([_QUESTION_RISE * progress.square(), 0 * place], -1) * asks

    start, end, middle = (place.new_tensor(_LONE_BENDS)[_lone_tone(tokens)]).split(1, -1)
    lone = [start.where(place <= 2, end), end.where(place >= 2, start), middle * (place == 2)]
    by_rule = {
        "questions": rise,
        "bare_questions": rise * ~_ends_in_particle(tokens),
        "syllables": torch.cat(lone, -1),
    }
    return torch.stack([by_rule[rule] for rule in rules]).sum(0)


def stretched(durations: Tensor, tokens: Tensor) -> Tensor:
    """Durations [1, tokens] in whole frames, with time for a lone syllable's whole tone."""
    place = _places(tokens)[0].squeeze(-1)
    stretch = place.new_tensor(_LONE_STRETCHES)[_lone_tone(tokens)]
    return durations + (durations * (stretch - 1) * (place == 2)).round().long()


def ratio(bend: Tensor, along: Tensor) -> Tensor:
    """What bends [1, frames, BEND_WIDTH] multiply pitch by, `along` the way through a token."""
    start, end, middle = bend.split(1, -1)
    semitones = start + along * (end - start + 4 * middle * (1 - along))
    return (semitones * (math.log(2) / 12)).exp()


def _places(tokens: Tensor) -> tuple[Tensor, Tensor]:
    """Each token's index [1, tokens, 1], and their number, as floats that a trace can follow."""
    ones = torch.ones_like(tokens[..., :1], dtype=torch.float32)
    return ones.cumsum(1) - 1, ones.sum()


def _ends_in_particle(tokens: Tensor) -> Tensor:
    """[1, 1, 1]. The end of a word such as 妈妈 is no particle."""
    place, count = _places(tokens)
    before, initial, final = ((tokens * (place == count - n)).sum(1, True) for n in (4, 3, 2))
    sounds = torch.cat([initial[..., :1], final[..., :2]], -1)
    particles = tokens.new_tensor([[PHONE_IDS[a], PHONE_IDS[b], 5] for a, b in _PARTICLES])
    repeats = (before[..., :1] == final[..., :1]) & (before[..., 2:] == int(Boundary.NONE))
    return (sounds == particles).all(-1, True).any(1, True) & ~repeats


def _lone_tone(tokens: Tensor) -> Tensor:
    """The tone [1, 1] of an utterance of one Mandarin syllable, and 0 for any other."""
    tone = tokens[:, 1:2, 1]
    return tone * ((_places(tokens)[1] == _LONE_TOKENS) & (tone < len(_LONE_BENDS)))
