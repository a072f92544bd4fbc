"""Examples for the polyphone model: labelled ones, and those mined from unlabelled text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from pypinyin_dict.phrase_pinyin_data import large_pinyin
from reading_sources import Sentence, hsk_sentences, own_labels, phrase_readings

from kouji.text.dictionary import SETTLED, load_dictionary
from kouji.text.normalization import normalize
from kouji.text.pinyin import is_syllable
from kouji.text.polyphones import Model, doubt_about
from kouji.text.sites import ALONE, Site, Watched, sites

# Alone in running text, these nearly always have their usual reading. The written phrases dwell
# on the other readings, so without these examples the model would expect those far too often.
NEARLY_ALWAYS_USUAL = (
    "的了着和没说大会见要给度校把正作占片似中好都还发分间"
    "更号将相便看强省几曾任区解查单华纪参奇难圈盖称"
)  # fmt: skip
# These are too common to stop at every one.
STEADY = "的了和把与都会说大要给没吗好中分间片将"
# That set was labelled by a program and then checked, but not for every character.
WELL_LABELLED_IN_HSK = "得地着还长为只行重种都教当调数干背倒中应和没好看要会"
MOST_MINED_ALONE, MOST_MINED_IN_A_WORD = 400, 8


class Example(NamedTuple):
    origin: str
    site: Site
    pinyin: str


def sites_of(characters: frozenset[str], text: str) -> Iterator[Site]:
    """Every place where one of `characters` stands in a normalised text."""
    return sites(text, load_dictionary().cut(text), Watched(characters, characters))


def labelled(sentences: Iterable[Sentence]) -> Iterator[Example]:
    """The labelled characters as the front end meets them: normalised and cut into words."""
    for origin, sentence, labels in sentences:
        written = normalize(sentence)
        characters = frozenset(sentence[index] for index in labels)
        for site in sites_of(characters, written.text):
            label = labels.get(written.starts[site.position], "")
            # The public sets do not agree on how to write an erhua, which is left to the rules.
            if site.listed and is_syllable(label) and "r5" not in (label, site.listed):
                yield Example(origin, site, label)


def without_mislabelled(examples: Iterable[Example]) -> Iterator[Example]:
    """Leave out those that contradict words.txt: the public sets have zheng1 in 挣脱."""
    checked = dict(own_labels("words.txt"))
    for example in examples:
        _, site, pinyin = example
        contradicts = site.standing == SETTLED and site.word in checked and pinyin != site.listed
        if not contradicts and pinyin != "bian5":  # A weak 边 is not a reading of its own.
            yield example


def from_textbook(folder: Path) -> Iterator[Example]:
    """Everyday sentences that were not written to be hard, unlike ours."""
    counts: Counter[str] = Counter()
    for example in labelled(hsk_sentences(folder, frozenset(WELL_LABELLED_IN_HSK))):
        site = example.site
        counts[site.word] += 1
        if site.standing == ALONE and counts[site.word] <= MOST_MINED_ALONE:
            yield example


def disputes(examples: list[Example]) -> Model:
    """A model that knows only where labelled text disagrees with the dictionary's settled words."""
    against = [e for e in examples if e.site.standing == SETTLED and e.pinyin != e.site.listed]
    contested = {e.site.word for e in against}
    straddling = {e.site.character for e in against if e.origin == "own"}
    surprises = [
        e.site for e in examples if e.site.character in STEADY and e.pinyin != e.site.listed
    ]
    pairs = {
        pair for site in surprises for pair in site.pairs() if len(pair) == 2 and pair.isalpha()
    }
    return Model({}, {}, *map(frozenset, (contested, straddling, STEADY, pairs)))


def from_running_text(texts: Iterable[str], model: Model) -> Iterator[Example]:
    """Places where the dictionary is doubted, but is nearly always right."""
    dictionary = load_dictionary()
    characters = model.straddling | frozenset(NEARLY_ALWAYS_USUAL)
    wary = replace(model, steady=frozenset())
    counts: Counter[str] = Counter()
    for text in texts:
        for site in sites_of(characters, text):
            alone = site.standing == ALONE and site.word in NEARLY_ALWAYS_USUAL
            most = MOST_MINED_ALONE if alone else MOST_MINED_IN_A_WORD * (site.standing == SETTLED)
            doubt = counts[site.word] < most and doubt_about(site, wary, dictionary)
            if doubt and doubt.ruled in ("", site.listed):
                counts[site.word] += 1
                yield Example("mined", site, site.listed)


def from_phrases(characters: frozenset[str]) -> Iterator[Sentence]:
    """Idioms, names and terms with one reading, which the dictionary is too small to hold."""
    dictionary = load_dictionary()
    for phrase, readings in phrase_readings(large_pinyin.phrases_dict).items():
        if len(phrase) > 2 and phrase not in dictionary and not characters.isdisjoint(phrase):
            labels = {
                index: choices[0]
                for index, choices in enumerate(readings)
                if len(choices) == 1 and phrase[index] in characters
            }
            yield Sentence("phrase", phrase, labels)
