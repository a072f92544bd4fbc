"""Pinyin as people type it, to the one spelling that Kouji uses."""

import re
import unicodedata
from functools import lru_cache

from kouji.errors import TextError
from kouji.text.phones import split_syllable

_TONE_MARKS = {"\u0304": "1", "\u0301": "2", "\u030c": "3", "\u0300": "4"}
_TONELESS = re.compile(
    "(?:(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])?[aeiouv]{1,3}+(?:(?:ng?|r)(?![aeiouv]))?)+"
)
_SEPARATORS = re.compile(r"[\s'’,，·-]+|(?<=\d)")


def umlaut_as_v(pinyin: str) -> str:
    """In lower case, with v for ü however that is typed."""
    return re.sub("ü|u\u0308|u:", "v", pinyin.lower())


@lru_cache(maxsize=4096)
def numbered(syllable: str) -> str:
    """One syllable as "lv4", from "lǜ", "Lü4" or "lu:4". With no tone, or 0, it is neutral."""
    letters = umlaut_as_v(_decomposed(syllable.lower().replace("ɑ", "a").replace("ɡ", "g")))
    tones = [_TONE_MARKS[mark] for mark in letters if mark in _TONE_MARKS]
    letters = "".join(letter for letter in letters if letter not in _TONE_MARKS)
    letters = re.sub(r"^([jqxy])v", r"\1u", re.sub(r"^([ln])ue", r"\1ve", letters))
    if not tones and not letters[-1:].isdigit():
        tones = ["5"]
    return (letters + "".join(tones)).replace("0", "5")


def is_syllable(pinyin: str) -> bool:
    """Whether a model can say this numbered syllable."""
    try:
        split_syllable(pinyin)
    except TextError:
        return False
    return True


def is_toneless_pinyin(letters: str) -> bool:
    """Whether letters divide into syllables, as "chongqing" does."""
    return bool(_TONELESS.fullmatch(letters.lower()))


def parse_pinyin(typed: str) -> tuple[str, ...] | None:
    """The numbered syllables of "chóng qìng" or "chong2qing4"; None if it is not toned pinyin."""
    syllables = tuple(numbered(part) for part in _SEPARATORS.split(typed) if part)
    shows_a_tone = any(mark.isdigit() or mark in _TONE_MARKS for mark in _decomposed(typed))
    return syllables if shows_a_tone and all(map(is_syllable, syllables)) else None


def _decomposed(typed: str) -> str:
    return unicodedata.normalize("NFKD", typed)
