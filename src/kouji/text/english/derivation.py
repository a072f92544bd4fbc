"""Words that no list has, from the listed words that they are made of."""

from collections.abc import Callable, Iterator

from kouji.text.english.arpabet import Phones, is_vowel, with_ed, with_s, with_stress

Lookup = Callable[[str], Phones | None]

# Only those that leave the stress of the stem where it is.
_SUFFIXES = {
    "ing": "IH0 NG", "er": "ER0", "est": "AH0 S T", "able": "AH0 B AH0 L", "ly": "L IY0",
    "ness": "N AH0 S", "less": "L AH0 S", "ful": "F AH0 L", "ment": "M AH0 N T", "ish": "IH0 SH",
    "ize": "AY2 Z", "ise": "AY2 Z", "ism": "IH2 Z AH0 M", "ist": "IH0 S T", "ify": "AH0 F AY2",
}  # fmt: skip
_PREFIXES = {
    "un": "AH0 N", "re": "R IY0", "pre": "P R IY2", "non": "N AA2 N", "de": "D IY0",
    "dis": "D IH0 S", "mis": "M IH0 S", "sub": "S AH2 B", "anti": "AE2 N T IY0",
    "multi": "M AH2 L T IY0", "auto": "AO2 T OW0", "bio": "B AY2 OW0", "nano": "N AE2 N OW0",
    "micro": "M AY2 K R OW0", "hyper": "HH AY2 P ER0", "inter": "IH2 N T ER0",
    "over": "OW2 V ER0", "under": "AH2 N D ER0", "cyber": "S AY2 B ER0",
}  # fmt: skip
_SHORTEST_STEM = 4  # letters; the dictionary's shorter entries are mostly names and initials
_SHORT_WORDS = {"air", "app", "bot", "box", "hub", "key", "kit", "lab", "log", "map", "net", "web"}


def _stems(word: str, suffix: str) -> Iterator[str]:
    """How the stem may be spelt on its own: "cod" in "coding" is "code"."""
    stem = word.removesuffix(suffix)
    if stem == word or len(stem) < 3:
        return
    if suffix[0] in "aei":
        if stem[-1] == stem[-2]:
            yield from (stem, stem[:-1])
        yield f"{stem}e"
    yield f"{stem[:-1]}y" if stem[-1] == "i" and suffix != "s" else stem


def _inflected(word: str, lookup: Lookup) -> Phones | None:
    for suffix, inflect in (("s", with_s), ("es", with_s), ("ed", with_ed)):
        if suffix == "es" and not word.endswith(("ses", "xes", "zes", "hes", "ies", "oes")):
            continue
        for stem in _stems(word, suffix):
            if not word.endswith("ss") and (phones := lookup(stem)):
                return inflect(phones)
    return None


def _affixed(word: str, lookup: Lookup) -> Phones | None:
    for suffix, sounds in _SUFFIXES.items():
        for stem in _stems(word, suffix):
            if len(stem) >= _SHORTEST_STEM and (phones := lookup(stem)):
                merged = phones[-1] == "L" and suffix == "ly"
                return (*phones, *sounds.split()[merged:])
    for prefix, sounds in _PREFIXES.items():
        stem = word.removeprefix(prefix)
        if stem != word and len(stem) > _SHORTEST_STEM and (phones := lookup(stem)):
            return (*sounds.split(), *phones)
    return None


def _compound(word: str, lookup: Lookup) -> Phones | None:
    """Two words, as near in length as they can be, with the stress on the first."""
    for cut in sorted(range(len(word)), key=lambda cut: abs(2 * cut - len(word))):
        first, second = (
            lookup(half) if len(half) >= _SHORTEST_STEM or half in _SHORT_WORDS else None
            for half in (word[:cut], word[cut:])
        )
        if first and second and not (is_vowel(first[-1]) and is_vowel(second[0])):
            return (*first, *with_stress(second, 2))
    return None


def derive(word: str, lookup: Lookup) -> Phones | None:
    """The phones of an inflected form, a word with an affix, or a compound."""

    def uninflected(stem: str) -> Phones | None:
        return _affixed(stem, lookup) or _compound(stem, lookup)

    return _inflected(word, lookup) or uninflected(word) or _inflected(word, uninflected)
