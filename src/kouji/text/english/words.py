"""One run of letters, out of context: a word, several words joined, or initials."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kouji.text.english.arpabet import Phones, is_vowel, syllabify, with_ed, with_s
from kouji.text.english.derivation import derive
from kouji.text.english.dictionary import cmu_words, listed_phones, own_words
from kouji.text.english.spelling import load_spelling_model
from kouji.text.latin import ONLY_IN_PINYIN, as_pinyin

_PARTS = re.compile("[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CONSONANTS = "(?:[^aeiouq]|[bcfgp][lr]|[dt]r|[cst]h|s[cpt]|qu)"
_PRONOUNCEABLE = re.compile(f"(?:{_CONSONANTS}?[aeiou][lmnrs]?){{2,5}}{_CONSONANTS}?")
_CLITICS = {"ll": ("L",), "ve": ("V",), "re": ("ER0",), "m": ("M",), "t": ("T",)}


class Part(NamedTuple):
    """A word or a letter within a run of letters."""

    start: int
    end: int
    sounds: tuple[str, ...]  # ARPAbet phones or, for a Chinese name, pinyin syllables

    @property
    def is_chinese(self) -> bool:
        return self.sounds[0].islower()

    @property
    def syllables(self) -> tuple[str, ...]:
        return self.sounds if self.is_chinese else syllabify(self.sounds)


def _letter(letter: str) -> Phones:
    return own_words()["letters"][letter.lower()]


def _is_spelt_out(word: str, phones: Phones) -> bool:
    """Whether the dictionary's entry is only the names of the letters, as for "usb"."""
    letters = [phone for letter in word for phone in _letter(letter)]
    return [phone[:2] for phone in letters] == [phone[:2] for phone in phones]


def _chinese_name(word: str, listed: bool) -> tuple[str, ...] | None:
    if known := own_words()["chinese"].get(word):
        return known
    return as_pinyin(word) if ONLY_IN_PINYIN.search(word) or not listed else None


def _guess(word: str) -> Phones | None:
    return load_spelling_model().phones(word)


def _as_word(part: str, among_english: bool) -> tuple[str, ...] | None:
    """Its sounds, or None if it is said letter by letter."""
    word, own = part.lower(), own_words()
    if part in own["initials"] or len(word) == 1:
        return None
    if phones := own["words"].get(part):
        return phones
    if part.isupper() and len(word) < 4:
        return listed_phones(word) if part in own["capitals"] else None
    if phones := own["words"].get(word):
        return phones
    phones = listed_phones(word)
    if word in own["initials"] or (phones and _is_spelt_out(word, phones)):
        return None
    if not re.search("[aeiouy]", word) or (phones and not any(map(is_vowel, phones))):
        return None
    if phones and among_english:
        return phones
    could_be_initials = part.isupper() and len(word) < 6 and word not in own["chinese"]
    if not could_be_initials and (name := _chinese_name(word, listed=bool(phones))):
        return name
    if phones:
        return phones
    if part.isupper():
        if len(word) > 5 and (phones := derive(word, listed_phones)):
            return phones
        return _guess(word) if len(word) > 4 and _PRONOUNCEABLE.fullmatch(word) else None
    if len(word) < 4 and not re.fullmatch("[^aeiou][aeiou][^aeiou]", word):
        return None
    return derive(word, listed_phones) or _guess(word)


def _with_clitic(parts: list[Part], clitic: str, end: int) -> list[Part]:
    """The last part takes in the ending, written up to `end`."""
    *others, last = parts
    if last.is_chinese:  # A Mandarin syllable cannot close on it.
        return [*others, last._replace(end=end)]
    inflect = {"s": with_s, "d": with_ed}.get(clitic)
    sounds = inflect(last.sounds) if inflect else last.sounds + _CLITICS.get(clitic, ())
    return [*others, Part(last.start, end, sounds)]


def _parts(run: str, among_english: bool) -> Iterator[Part]:
    for found in _PARTS.finditer(run):
        part, (start, end) = found[0], found.span()
        plural = part[-1] == "s" and len(part) > 2
        if plural and (part[:-1].isupper() or part[:-1] in own_words()["initials"]):
            singular = [
                Part(start + first, start + last, sounds)
                for first, last, sounds in _parts(part[:-1], among_english)
            ]
            yield from _with_clitic(singular, "s", end)
        elif sounds := _as_word(part, among_english):
            yield Part(start, end, sounds)
        else:
            for index, letter in enumerate(part, start):
                yield Part(index, index + 1, _letter(letter))


@lru_cache(maxsize=4096)
def pronounce(run: str, among_english: bool = False) -> tuple[Part, ...]:
    """Letters and apostrophes, part by part: ChatGPT is a word and then three letters.

    Beside other English words, a name such as Beijing is said as English speakers say it.
    """
    words, lower = own_words()["words"], run.lower()
    stem, apostrophe, clitic = run.rpartition("'")
    joined = len(_PARTS.findall(run)) > 1
    if phones := words.get(run) or (words.get(lower) if joined or apostrophe else None):
        return (Part(0, len(run), phones),)
    if apostrophe:
        initials = stem.isupper() and len(stem) > 1 and clitic.islower()
        if not initials and (phones := listed_phones(lower)):
            return (Part(0, len(run), phones),)
        if clitic.lower() in ("s", "d", *_CLITICS):
            return tuple(_with_clitic(list(pronounce(stem, True)), clitic.lower(), len(run)))
    elif run.startswith(("Mc", "Mac")) and joined and (phones := listed_phones(lower)):
        return (Part(0, len(run), phones),)
    return tuple(_parts(run, among_english))


def listed_words() -> Iterator[tuple[str, tuple[str, ...]]]:
    """Every listed word that is not initials, in lower case, with its syllables."""
    own = own_words()
    words = {word.lower(): phones for word, phones in own["words"].items()} | cmu_words()
    words |= {word: phones for word, phones in own["words"].items() if word.islower()}
    for word, sounds in (words | own["usual"] | own["chinese"]).items():
        part = Part(0, len(word), sounds)
        if word not in own["initials"] and any(map(is_vowel, sounds)):
            yield word, part.syllables
