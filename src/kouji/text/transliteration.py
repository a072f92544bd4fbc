"""English sounds, in ARPAbet, to the nearest syllables that Mandarin has."""

import re
from collections.abc import Sequence
from functools import cache

from kouji.text.dictionary import load_dictionary


def sound_table(rows: str) -> dict[str, tuple[str, ...]]:
    """From rows with commas between them, each a name and its sounds."""
    return {name: tuple(values) for name, *values in map(str.split, rows.split(","))}


# Each consonant: the syllable it makes with no vowel, then its initials, the nearest first.
_CONSONANTS = sound_table("""
    B bu b, CH qi ch q, D de d, DH ze z d, F fu f h, G ge g j, HH he h x, JH ji j zh, K ke k q,
    L le l, M mu m, N en n, NG en n, P pu p, R er r l, S si s x, SH shi sh x, T te t, TH si s x,
    V fu w, W wu w, Y yi y, Z zi z j, ZH ri r y, TS ci c q, DZ zi z j, TR chu ch, DR zhu zh
""")
# Each vowel: its finals, the nearest first.
_VOWELS = sound_table("""
    AA a ia ao, AE ai a ia, AH e a o ie, AO ao o uo iao a, AW ao iao a, AY ai a ia,
    EH ai ei ie e a, ER e o ie, EY ei ie ai e, IH i ei ui e, IY i ei ui, OW ou o uo iu ao,
    OY uo o ao iao, UH u ou, UW u iu ou, YUW iu u
""")
_BEFORE_N = sound_table("""
    AA ang an iang, AE an ian, AH en an in, AO ang iang, AW ang, EH en an ian, ER en, EY en in,
    IH in ing en, IY in ing en, OW ong eng, UH un en, UW un en
""")
_BEFORE_NG = sound_table(
    "AA ang, AE ang iang, AH ang iang, AO ang ong, EH eng, IH ing eng, IY ing eng"
)
_BUZZING = {"zi", "ci", "si", "zhi", "chi", "shi", "ri"}  # Their i is not the English one.
_ALONE = {"i": "yi", "u": "wu", "in": "yin", "ing": "ying", "un": "wen", "ong": "weng", "uo": "ao"}
# Pairs of English sounds that are one Mandarin sound, and the reverse.
_REGROUPINGS = [
    (r"\b(T) (S)$", r"\1\2"),
    (r"\b(D) (Z)$", r"\1\2"),
    (r"\b([TD]) R\b", r"\1R"),
    (r"(?<=\b[A-Z] )Y UW", "YUW"),
    (r"\b(ER1?) (?=[AEIOU])", r"\1 R "),
    (r"\bAH1 (?!N)", "AA1 "),
    (r"(?<=[AEIOU][A-Z]1 )R (?=[^AEIOU])", ""),
]
# For words in no dictionary; longer spellings come first.
_SPELLINGS = sound_table("""
    tion SH AH N, igh AY, tch CH, ch CH, sh SH, th TH, ph F, ck K, ng NG, qu K W, ee IY, ea IY,
    oo UW, ou AW, ow OW, oa OW, ai EY, ay EY, oi OY, oy OY, au AO, er ER, ir ER, ur ER, ce S EH,
    ci S IY, a AA, b B, c K, d D, e EH, f F, g G, h HH, i IY, j JH, k K, l L, m M, n N, o OW, p P,
    q K, r R, s S, t T, u UW, v V, w W, x K S, y IY, z Z
""")


@cache
def mandarin_syllables() -> frozenset[str]:
    """Every syllable that a common character has, without its tone."""
    usual = load_dictionary().usual
    found = {usual.get(chr(code), "")[:-1] for code in range(ord("一"), ord("龥"))}
    return frozenset(found - {"", "m", "n", "ng", "hm"} | {"dei", "zhei"})


def guess_phones(word: str) -> list[str]:
    """Phones from spelling alone, with the stress on the first vowel."""
    word = re.sub(r"([^aeiou])\1", r"\1", re.sub(r"(?<=...[^aeiou])e$", "", word))
    phones = [
        phone for found in re.findall("|".join(_SPELLINGS), word) for phone in _SPELLINGS[found]
    ]
    first = next((index for index, phone in enumerate(phones) if phone in _VOWELS), None)
    return [phone + "1" * (index == first) for index, phone in enumerate(phones)]


def _nearest(consonant: str | None, finals: tuple[str, ...]) -> str | None:
    initials = _CONSONANTS[consonant][1:] if consonant else ("",)
    for final in finals:
        for initial in initials:
            syllable = initial + final if initial else _ALONE.get(final, final)
            rounded = initial in "jqxy" and initial and final[0] == "u"  # ju is not "joo"
            if syllable in mandarin_syllables() and syllable not in _BUZZING and not rounded:
                return syllable
    return None


def _vowel_syllable(onset: str | None, vowel: str, coda: str) -> tuple[str, bool]:
    """The syllable, and whether it took in the nasal `coda`."""
    nasal = {"N": _BEFORE_N, "NG": _BEFORE_NG}.get(coda, {}).get(vowel, ())
    if closed := _nearest(onset, nasal):
        return closed, True
    finals = _VOWELS[vowel]
    return _nearest(onset, finals) or _nearest(onset, ("a", "e", "u")) or "a", False


def transliterate(phones: Sequence[str]) -> tuple[str, ...]:
    """Toned syllables for phones in which "1" marks the stressed vowel.

    The stressed syllable is high, or falls if it is the last; those after it are light.
    """
    joined = re.sub("[02]", "", " ".join(phones))
    for pattern, replacement in _REGROUPINGS:
        joined = re.sub(pattern, replacement, joined)
    phones = joined.split()
    sounds = [phone.rstrip("1") for phone in phones] + ["", ""]
    syllables: list[tuple[str, bool]] = []  # with whether it has an English vowel
    stressed, index = 0, 0
    while index < len(phones):
        onset = sounds[index] if sounds[index] in _CONSONANTS else None
        index += bool(onset)
        if onset and sounds[index] not in _VOWELS:
            after_vowel = index > 1 and sounds[index - 2] in _VOWELS
            dark_l = onset == "L" and after_vowel
            syllables.append(("ou" if dark_l else _CONSONANTS[onset][0], False))
            continue
        coda = sounds[index + 1] if sounds[index + 2] not in _VOWELS else ""
        coda = "N" if coda == "M" and sounds[index + 2] in ("P", "B") else coda
        syllable, closed = _vowel_syllable(onset, sounds[index], coda)
        if phones[index].endswith("1"):
            stressed = len(syllables)
        syllables.append((syllable, True))
        index += 1 + closed
    last_vowel = max((place for place, (_, full) in enumerate(syllables) if full), default=0)
    return tuple(
        syllable + _tone(place, full, stressed, last_vowel)
        for place, (syllable, full) in enumerate(syllables)
    )


def _tone(place: int, has_vowel: bool, stressed: int, last_vowel: int) -> str:
    if place == stressed:
        return "4" if place == last_vowel else "1"
    return "1" if has_vowel and place < stressed else "5"
