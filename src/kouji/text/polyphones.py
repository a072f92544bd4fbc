"""Choose among the readings of a character, and so among the ways to cut the text around it.

The dictionary decides for a word that has one reading and is surely a word. Elsewhere a log-linear
model weighs the dictionary, the rules of grammar and the surroundings.
"""

from functools import cache
from itertools import pairwise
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
from kouji.text.surroundings import Matrix, around, load_encoder

STEPS_PER_NAT = 32  # weights are stored as integers
_DECISIVE = 4.0  # nats; with such a lead, encoding the surroundings would change nothing


class Polyphone(Record, frozen=True):
    """Weights score each reading but the first against the first."""

    readings: list[str]
    weights: list[dict[str, int]]  # by feature
    directions: Matrix  # [readings - 1, size of the encoded surroundings]
    typical_likeness: list[float]  # what the surroundings add to each reading, on average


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

    def read(self, text: str) -> tuple[list[int], list[str]]:
        """Where the words of `text` end, and a dictionary reading for each of its characters."""
        dictionary = self._dictionary
        cut = dictionary.cut(text)
        chosen, breaks = {}, set()
        for site in sites(text, cut, self._watched):
            if doubt := doubt_about(site, self._model, dictionary):
                reading = chosen[site.position] = self.choose(site, doubt)
                false_word = site.standing == SETTLED or site.character in self._model.straddling
                if doubt.rival and false_word and reading.lstrip(UNSTRESSED) != site.listed:
                    breaks.add(site.position - site.offset + doubt.rival.cut)
        ends, readings = self._cut_again(text, breaks) if breaks else (cut.ends, cut.readings)
        for position, reading in chosen.items():
            readings[position] = _with_stress_of(readings[position], reading)
        return ends, readings

    def _cut_again(self, text: str, breaks: set[int]) -> tuple[list[int], list[str]]:
        ends, readings = [], []
        for start, end in pairwise([0, *sorted(breaks), len(text)]):
            cut = self._dictionary.cut(text[start:end])
            ends += [start + each for each in cut.ends]
            readings += cut.readings
        return ends, readings

    def choose(self, site: Site, doubt: Doubt) -> str:
        if site.character not in self._model.polyphones:
            return doubt.ruled or site.listed
        polyphone = self._polyphone(site.character)
        ruled = doubt.ruled.lstrip(UNSTRESSED)
        if site.listed not in polyphone.readings or (ruled and ruled not in polyphone.readings):
            return doubt.ruled or site.listed  # A reading that only this word or rule has.
        scores = self._scores(site, doubt, polyphone)
        best = polyphone.readings[scores.index(max(scores))]
        return doubt.ruled if doubt.ruled == UNSTRESSED + best else best

    def _scores(self, site: Site, doubt: Doubt, polyphone: Polyphone) -> list[float]:
        """The log odds of each of the character's readings."""
        readings, voters = polyphone.readings, votes(site, doubt.rule, doubt.rival)
        left, right = around(site.text, site.position)
        found = features(site, left, right, voters, self._dictionary)
        scores = [0.0]
        for weights in polyphone.weights:
            scores.append(sum(filter(None, map(weights.get, found))) / STEPS_PER_NAT)
        for voter, reading in voters:
            if reading in readings:
                scores[readings.index(reading)] += self._model.trust[voter.partition(" ")[0]]
        typical = list(map(add, scores, polyphone.typical_likeness, strict=True))
        *_, second, best = sorted(typical)
        if best - second >= _DECISIVE:
            return typical
        likeness = self._directions(site.character) @ load_encoder().encode(left, right)
        return list(map(add, scores, [0.0, *likeness.tolist()], strict=True))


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
