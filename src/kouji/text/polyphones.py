"""Choose among the readings of a character.

In order: a word that the dictionary has settled; a rule of grammar (contexts.py); a log-linear
model of the neighbouring words, which asks g2pM when it is unsure.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import repeat
from typing import NamedTuple

import msgspec

from kouji.files import Record
from kouji.text.contexts import REACH, by_rule, rules_for, written_rules
from kouji.text.dictionary import SETTLED, UNSTRESSED, Dictionary, load_dictionary, read_data

STEPS_PER_NAT = 32  # weights are stored as integers
G2PM_FLOOR = -8.0  # nats; g2pM is far too sure of itself

_IN_FOREIGN_NAMES = frozenset("斯尔克特拉德尼里罗卡布夫维纳姆奥瓦伊洛巴托莱蒂兹诺弗埃亚鲁塔普·")
_PLACE_ENDING = re.compile(".?(?:[镇乡村县市省州郡府河江溪山站寺庙]|街道|社区)")
_CONVERSATION = re.compile("[我你您咱吗呢吧啊呀啦！？]")
_SHORTEST_FORMAL = 14  # characters in the sentence


class Consultation(NamedTuple):
    """When g2pM is asked and how much it counts. Both were chosen by cross-validation."""

    margin: float  # nats between the two best readings, below which the model is unsure
    weight: float


# g2pM has seen far more of the rare polyphones, but it has seen nothing except Wikipedia.
_WHEN_SCARCE = Consultation(margin=5.0, weight=0.7)
_WHEN_FORMAL = Consultation(margin=2.0, weight=0.25)


class Polyphone(Record, frozen=True):
    readings: list[str]
    weights: list[dict[str, int]]  # for each reading, by feature
    scarce: bool  # it has few labelled examples, so g2pM knows it better


class Model(Record, frozen=True):
    polyphones: dict[str, msgspec.Raw]  # each is decoded when its character is first met
    contested: frozenset[str]  # settled words that labelled text reads in more than one way


class Site(NamedTuple):
    """A character in its word and sentence."""

    text: str
    position: int  # in `text`
    offset: int  # in `word`
    word: str
    word_before: str
    word_after: str
    listed: str  # the dictionary's reading of it in this word


def part_of_speech(word: str, dictionary: Dictionary) -> str:
    if entry := dictionary.entries.get(word):
        return entry.tag
    return "m" if word.isdigit() else "e" if word.isalpha() else "."


def standing(word: str, dictionary: Dictionary) -> str:
    return dictionary.entries[word].source if len(word) > 1 else "alone"


def features(site: Site, dictionary: Dictionary) -> list[str]:
    """What the model knows of a site. Wider contexts did worse in cross-validation."""
    left = site.text[site.position - 1 : site.position]
    right = site.text[site.position + 1 : site.position + 2]
    found = [
        "bias",
        f"{standing(site.word, dictionary)} {site.listed}",
        f"<{left}",
        f">{right}",
        f"w<{site.word_before}",
        f"w>{site.word_after}",
    ]
    if left in _IN_FOREIGN_NAMES or right in _IN_FOREIGN_NAMES:
        found.append("foreign")
    if _PLACE_ENDING.match(site.text, site.position + 1):
        found.append("place")
    nearby = site.text[max(site.position - REACH, 0) : site.position + REACH]
    if len(site.text) >= _SHORTEST_FORMAL and not _CONVERSATION.search(nearby):
        found.append("formal")
    if len(site.word) > 1:
        tag = part_of_speech(site.word, dictionary)
        return [*found, f"w={site.word}{site.offset}", f"t={tag}{min(site.offset, 1)}"]
    before = part_of_speech(site.word_before, dictionary)
    after = part_of_speech(site.word_after, dictionary)
    coarse = [f"c<{before[0]}", f"c>{after[0]}", f"c{before[0]}{after[0]}"]
    return [*found, f"t<{before}", f"t>{after}", *coarse]


class Chooser:
    def __init__(self, model: Model, dictionary: Dictionary) -> None:
        self._model = model
        self._dictionary = dictionary
        self._ambiguous = frozenset({*model.polyphones, *written_rules()})
        self._polyphone = cache(self._decode)

    def _decode(self, character: str) -> Polyphone:
        return msgspec.json.decode(self._model.polyphones[character], type=Polyphone)

    def readings(self, text: str, words: list[str]) -> list[str]:
        """A dictionary reading for each character of `text`, which `words` join up to."""
        readings = [pinyin for word in words for pinyin in self._dictionary.pinyin(word)]
        for site in sites(text, words, readings, self._ambiguous):
            if (chosen := self.choose(site)) != site.listed:
                readings[site.position] = _with_stress_of(readings[site.position], chosen)
        return readings

    def choose(self, site: Site) -> str:
        character = site.word[site.offset]
        settled = standing(site.word, self._dictionary) == SETTLED
        if rules := rules_for(character, settled):
            before = after = "-"
            if len(site.word) == 1:
                before = part_of_speech(site.word_before, self._dictionary)
                after = part_of_speech(site.word_after, self._dictionary)
            if ruled := by_rule(rules, site.text, site.position, before, after):
                return ruled
        if settled and site.word not in self._model.contested:
            return site.listed
        return (
            self._by_model(character, site) if character in self._model.polyphones else site.listed
        )

    def _by_model(self, character: str, site: Site) -> str:
        polyphone = self._polyphone(character)
        if site.listed not in polyphone.readings:
            return site.listed  # A reading so rare that only this word has it.
        found = features(site, self._dictionary)
        scores = [
            sum(map(weights.get, found, repeat(0))) / STEPS_PER_NAT for weights in polyphone.weights
        ]
        *_, second, best = sorted(scores)
        margin, weight = _WHEN_SCARCE if polyphone.scarce else _WHEN_FORMAL
        if best - second < margin and (polyphone.scarce or "formal" in found):
            from kouji.text.g2pm import log_odds  # Most sentences never need it, or numpy.

            opinions = log_odds(site.text, site.position, polyphone.readings)
            scores = [
                score + weight * max(opinion, G2PM_FLOOR)
                for score, opinion in zip(scores, opinions, strict=True)
            ]
        return polyphone.readings[scores.index(max(scores))]


def _with_stress_of(listed: str, chosen: str) -> str:
    """The model learns from full tones, so it cannot say that a weak syllable is stressed."""
    weak = listed.startswith(UNSTRESSED) and listed[1:-1] == chosen[:-1] and chosen[-1] != "5"
    return UNSTRESSED + chosen if weak else chosen


def sites(
    text: str, words: list[str], readings: list[str], characters: frozenset[str]
) -> Iterator[Site]:
    """Every place in `text` where one of `characters` stands."""
    start = 0
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if not characters.isdisjoint(word):
            for offset, character in enumerate(word):
                if character in characters:
                    listed = readings[start + offset].lstrip(UNSTRESSED)
                    yield Site(text, start + offset, offset, word, before, after, listed)
        start += len(word)


@cache
def load_chooser() -> Chooser:
    model = msgspec.json.decode(read_data("polyphones.json.gz"), type=Model)
    return Chooser(model, load_dictionary())
