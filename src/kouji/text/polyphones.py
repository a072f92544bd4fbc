"""Choose among the readings of a character, and so among the ways to cut the text around it.

The dictionary decides for a word that has one reading and is surely a word. Elsewhere a log-linear
model weighs the dictionary, the rules of grammar and the surroundings, and asks g2pM if unsure.
"""

from functools import cache
from itertools import pairwise, repeat
from operator import add

import msgspec

from kouji.files import Record
from kouji.text.contexts import Rule, overruling, written_rules
from kouji.text.dictionary import (
    DISPUTED,
    SETTLED,
    UNSTRESSED,
    Dictionary,
    load_dictionary,
    read_data,
)
from kouji.text.sites import ALONE, Rival, Site, Watched, features, rival_of, ruling, sites, votes
from kouji.text.surroundings import Matrix, load_encoder

STEPS_PER_NAT = 32  # weights are stored as integers
_DECISIVE = 4.0  # nats; with such a lead, encoding the surroundings would change nothing
G2PM_WEIGHT, G2PM_FLOOR = 0.5, -8.0  # the floor is in nats; g2pM is far too sure of itself


class Polyphone(Record, frozen=True):
    """Weights score each reading but the first against the first."""

    readings: list[str]
    weights: list[dict[str, int]]  # by feature
    directions: Matrix  # [readings - 1, size of the encoded surroundings]
    typical_likeness: list[float]  # what the surroundings add to each reading, on average
    margins: tuple[float, float]  # nats of lead below which g2pM is asked: in speech, in prose


class Model(Record, frozen=True):
    polyphones: dict[str, msgspec.Raw]  # each is decoded when its character is first met
    trust: dict[str, float]  # in each kind of voter, in nats
    contested: frozenset[str]  # settled words that labelled text reads in more than one way
    straddling: frozenset[str]  # characters that it shows in a false word, as 着 in 拉着手
    steady: frozenset[str]  # very common ones, which the dictionary nearly always has right
    unsteady_pairs: frozenset[str]  # one of those with a neighbour beside which it may not


class Doubt(msgspec.Struct, frozen=True, gc=False):
    """What the dictionary's reading has against it."""

    rule: Rule | None
    rival: Rival | None

    @property
    def ruled(self) -> str:
        return self.rule.pinyin if self.rule else ""


def doubt_about(site: Site, model: Model, dictionary: Dictionary) -> Doubt | None:
    """None where the dictionary's word is the last word."""
    rule = ruling(site, dictionary)
    steady = site.character in model.steady and site.standing != DISPUTED
    agreed = not rule or rule.pinyin == site.listed
    if steady and agreed and model.unsteady_pairs.isdisjoint(site.pairs()):
        return None
    settled = site.standing == SETTLED and site.word not in model.contested and not rule
    if site.standing == ALONE or (settled and site.character not in model.straddling):
        return None if settled else Doubt(rule, None)
    rival = rival_of(site, dictionary)
    return None if settled and (not rival or rival.reading == site.listed) else Doubt(rule, rival)


class Chooser:
    def __init__(self, model: Model, dictionary: Dictionary) -> None:
        self._model = model
        self._dictionary = dictionary
        ambiguous = frozenset({*model.polyphones, *written_rules()})
        unsettling = ambiguous & (model.straddling | overruling())
        self._watched = Watched(ambiguous, unsettling, model.contested)
        self._polyphone = cache(self._decode)
        self._directions = cache(lambda character: self._polyphone(character).directions.array())

    def _decode(self, character: str) -> Polyphone:
        return msgspec.msgpack.decode(self._model.polyphones[character], type=Polyphone)

    def read(self, text: str) -> tuple[list[str], list[str]]:
        """The words of `text`, and a dictionary reading for each of its characters."""
        dictionary = self._dictionary
        words = dictionary.segment(text)
        readings = dictionary.pinyin_of_text(text, words)
        chosen, cuts = {}, set()
        for site in sites(text, words, readings, self._watched, dictionary):
            if doubt := doubt_about(site, self._model, dictionary):
                reading = chosen[site.position] = self.choose(site, doubt)
                false_word = site.standing == SETTLED or site.character in self._model.straddling
                if doubt.rival and false_word and reading.lstrip(UNSTRESSED) != site.listed:
                    cuts.add(site.position - site.offset + doubt.rival.cut)
        if cuts:
            words = self._cut_again(text, cuts)
            readings = dictionary.pinyin_of_text(text, words)
        for position, reading in chosen.items():
            readings[position] = _with_stress_of(readings[position], reading)
        return words, readings

    def _cut_again(self, text: str, cuts: set[int]) -> list[str]:
        spans = pairwise([0, *sorted(cuts), len(text)])
        return [word for start, end in spans for word in self._dictionary.segment(text[start:end])]

    def choose(self, site: Site, doubt: Doubt) -> str:
        if site.character not in self._model.polyphones:
            return doubt.ruled or site.listed
        polyphone = self._polyphone(site.character)
        ruled = doubt.ruled.lstrip(UNSTRESSED)
        if site.listed not in polyphone.readings or (ruled and ruled not in polyphone.readings):
            return doubt.ruled or site.listed  # A reading that only this word or rule has.
        scores = self._with_second_opinion(self.scores(site, doubt), site, polyphone)
        best = polyphone.readings[scores.index(max(scores))]
        return doubt.ruled if doubt.ruled == UNSTRESSED + best else best

    def scores(self, site: Site, doubt: Doubt) -> list[float]:
        """The log odds of each of the character's readings."""
        polyphone, voters = self._polyphone(site.character), votes(site, doubt.rule, doubt.rival)
        left, right = site.surroundings()
        found = features(site, left, right, voters, self._dictionary)
        scores = [0.0]
        scores += [sum(map(row.get, found, repeat(0))) / STEPS_PER_NAT for row in polyphone.weights]
        for voter, reading in voters:
            if reading in polyphone.readings:
                scores[polyphone.readings.index(reading)] += self._model.trust[
                    voter.partition(" ")[0]
                ]
        likeness = polyphone.typical_likeness
        if _lead([*map(add, scores, likeness, strict=True)]) < _DECISIVE:
            encoded = load_encoder().encode(left, right)
            likeness = [0.0, *(self._directions(site.character) @ encoded).tolist()]
        return [*map(add, scores, likeness, strict=True)]

    @staticmethod
    def _with_second_opinion(scores: list[float], site: Site, polyphone: Polyphone) -> list[float]:
        if _lead(scores) >= polyphone.margins[site.formal]:
            return scores
        from kouji.text.g2pm import log_odds  # Most sentences never need it.

        opinions = log_odds(site.text, site.position, polyphone.readings)
        return [
            score + G2PM_WEIGHT * max(opinion, G2PM_FLOOR)
            for score, opinion in zip(scores, opinions, strict=True)
        ]


def _lead(scores: list[float]) -> float:
    *_, second, best = sorted(scores)
    return best - second


def _with_stress_of(listed: str, chosen: str) -> str:
    """The model learns from full tones, so it cannot say that a weak syllable is stressed."""
    if listed == UNSTRESSED + chosen:
        return listed
    weak = listed.startswith(UNSTRESSED) and listed[1:-1] == chosen[:-1] and chosen[-1] != "5"
    return UNSTRESSED + chosen if weak else chosen


@cache
def load_chooser() -> Chooser:
    model = msgspec.msgpack.decode(read_data("polyphones.msgpack"), type=Model)
    return Chooser(model, load_dictionary())
