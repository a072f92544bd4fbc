"""ARPAbet phones, and the syllables that they make."""

import re
from collections.abc import Sequence
from itertools import pairwise

from kouji.text.phones import ENGLISH_CONSONANTS, ENGLISH_VOWELS

# Every vowel carries its stress: 1 is primary, 2 secondary and 0 none.
Phones = tuple[str, ...]

_ONSET = re.compile(
    "(?!NG)[A-Z]+|[PBKGF] [LR]|(?:[TD]|TH|SH) R|(?:[TDKGS]|TH) W|(?:[PBKGFVM]|HH) Y"
    "|S [PTKFMNL]|S [PTK] R|S P L|S K W|S [PK] Y"
)


def is_vowel(phone: str) -> bool:
    return phone[-1].isdigit()


def syllabify(phones: Sequence[str]) -> tuple[str, ...]:
    """Syllables such as "F-OW2-N". Each opens with as many consonants as an English word can."""
    vowels = [index for index, phone in enumerate(phones) if is_vowel(phone)]
    cuts = [
        next((cut for cut in range(a + 1, b) if _ONSET.fullmatch(" ".join(phones[cut:b]))), b)
        for a, b in pairwise(vowels)
    ]
    return tuple("-".join(phones[start:end]) for start, end in pairwise([0, *cuts, len(phones)]))


def parse_arpabet(typed: str) -> tuple[str, ...] | None:
    """The syllables of "K OW1 JH IY0" or "K-OW1 JH-IY0"; None if it is not stressed ARPAbet."""
    phones = typed.replace("-", " ").split()
    vowels = [phone for phone in phones if phone not in ENGLISH_CONSONANTS]
    if vowels and all(vowel[:-1] in ENGLISH_VOWELS and vowel[-1] in "012" for vowel in vowels):
        return syllabify(phones)
    return None


def with_stress(phones: Phones, stress: int) -> Phones:
    """With `stress` in place of the primary stress."""
    return tuple(phone.replace("1", str(stress)) for phone in phones)


def with_s(phones: Phones) -> Phones:
    """The plural or the possessive."""
    if phones[-1] in ("S", "Z", "SH", "ZH", "CH", "JH"):
        return (*phones, "IH0", "Z")
    return (*phones, "S" if phones[-1] in ("P", "T", "K", "F", "TH") else "Z")


def with_ed(phones: Phones) -> Phones:
    """The past tense."""
    if phones[-1] in ("T", "D"):
        return (*phones, "IH0", "D")
    return (*phones, "T" if phones[-1] in ("P", "K", "F", "TH", "S", "SH", "CH") else "D")
