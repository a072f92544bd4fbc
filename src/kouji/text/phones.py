"""Syllables, in pinyin or in English phones, to the tokens that models read."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from kouji.errors import TextError
from kouji.text.reading import Boundary

START, PAUSE, END = "^", ",", "$"
# "y", "w" and "'" open syllables without a consonant, so that each syllable has two phones.
INITIALS = "b p m f d t n l g k h j q x zh ch sh r z c s y w '".split()  # noqa: SIM905
# "ii" is the vowel of zi and "iii" that of zhi.
FINALS = (  # noqa: SIM905
    "a o e ai ei ao ou an en ang eng ong er i ia ie iao iu ian in iang ing iong "
    "u ua uo uai ui uan un uang v ve van vn ii iii"
).split()
MANDARIN_PHONES = ("_", START, PAUSE, END, *INITIALS, *FINALS)
# ARPAbet, as in the CMU Pronouncing Dictionary.
ENGLISH_VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split()  # noqa: SIM905
ENGLISH_CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split()  # noqa: SIM905
# A model's phones are these, or the first so many, so phones are only ever added at the end.
# Id 0 is padding.
PHONES = (*MANDARIN_PHONES, *ENGLISH_VOWELS, *ENGLISH_CONSONANTS)
PHONE_IDS = {phone: index for index, phone in enumerate(PHONES)}
# Tone 0 is silence and 1 to 5 are Mandarin's. English stresses 0, 1 and 2 follow as further tones.
_FIRST_STRESS, _STRESSES = 6, 3

_CONSONANT = f"(?:{'|'.join(ENGLISH_CONSONANTS)})"
_ENGLISH_SYLLABLE = f"(?:{_CONSONANT}-)*(?:{'|'.join(ENGLISH_VOWELS)})([012])(?:-{_CONSONANT})*"
_SYLLABLE = re.compile(r"([zcs]h|[bpmfdtnlgkhjqxrzcsyw])?([aeiouv][a-z]*?)(r?)([1-5])")
_VOWELLESS = {"n": "en", "ng": "en", "m": "mu", "hm": "hen", "hng": "heng", "ê": "ei"}
_AFTER_GLIDE = {
    "y": {"a": "ia", "e": "ie", "ao": "iao", "ou": "iu", "an": "ian", "ang": "iang", "ong": "iong"},
    "w": {"a": "ua", "o": "uo", "ai": "uai", "ei": "ui", "an": "uan", "en": "un", "ang": "uang"},
}


class Token(NamedTuple):
    phone: int  # index into PHONES
    tone: int
    boundary: int  # the Boundary after the syllable that the phone belongs to


def silence(symbol: str) -> Token:
    """The token of START, PAUSE or END."""
    return Token(PHONE_IDS[symbol], 0, Boundary.NONE)


def is_english(syllable: str) -> bool:
    """Whether a syllable is in English phones, such as "F-OW2-N", rather than in pinyin."""
    return syllable.isupper()


def has_english(phones: Sequence[str]) -> bool:
    """Whether a model with these phones speaks English in English ones."""
    return len(phones) > len(MANDARIN_PHONES)


def tone_count(phones: Sequence[str]) -> int:
    return _FIRST_STRESS + _STRESSES * has_english(phones)


def _final_as_spoken(initial: str, final: str) -> str:
    """Undo pinyin's spelling rules, so that one sound has one name."""
    if (initial in ("j", "q", "x", "y") and final[0] == "u") or final == "ue":
        return "v" + final[1:]
    if final == "i" and initial in ("z", "c", "s"):
        return "ii"
    if final == "i" and initial in ("zh", "ch", "sh", "r"):
        return "iii"
    if final == "o" and initial in ("b", "p", "m", "f"):
        return "uo"
    return _AFTER_GLIDE.get(initial, {}).get(final, final)


@cache
def split_syllable(pinyin: str) -> tuple[tuple[str, int], ...]:
    """The (phone, tone) pairs of a syllable such as "lv4", "nar3", the erhua "r5" or "F-OW2-N".

    Any initial may take any final, because corpora record accents as they were spoken.
    """
    if is_english(pinyin) and (english := re.fullmatch(_ENGLISH_SYLLABLE, pinyin)):
        stress = _FIRST_STRESS + int(english[1])
        return tuple((phone.rstrip("012"), stress) for phone in pinyin.split("-"))
    letters, tone = pinyin[:-1], pinyin[-1:]
    if pinyin == "r5":
        return (("er", 5),)
    if match := _SYLLABLE.fullmatch(_VOWELLESS.get(letters, letters) + tone):
        initial, final, erhua = match[1] or "'", match[2], match[3]
        if letters == "er":
            final, erhua = "er", ""
        final = _final_as_spoken(initial, final)
        if final in FINALS:
            return (initial, int(tone)), (final, int(tone)), *(split_syllable("r5") * len(erhua))
    raise TextError(f"{pinyin!r} is not a pinyin syllable with a tone number, such as lv4")


@cache
def syllable_tokens(pinyin: str, boundary: Boundary) -> tuple[Token, ...]:
    # Corpora hold too few of the rarer marks to learn them; their pauses are set by rule.
    learnt = {
        Boundary.LIST: Boundary.CLAUSE,
        Boundary.EXCLAMATION: Boundary.SENTENCE,
        Boundary.PARAGRAPH: Boundary.SENTENCE,
    }.get(boundary, boundary)
    return tuple(Token(PHONE_IDS[phone], tone, learnt) for phone, tone in split_syllable(pinyin))
