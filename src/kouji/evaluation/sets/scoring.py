"""Errors in what a built-in set is about, whichever way the recogniser writes it."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import jiwer

from kouji.evaluation.measures.recognition import syllables_of
from kouji.text.dictionary import load_dictionary

# Whisper misses tones and whole syllables in a clip of one, so each is played after these words.
# They are the same for every item, so they hint at no answer.
CARRIER = "下一个字是："

# By sound, so that 幺 is 1 and a homophone is no error.
_DIGIT_OF = {"yao1": "1", "liang3": "2"} | {
    pinyin: str(digit)
    for digit, pinyin in enumerate(
        ["ling2", "yi1", "er4", "san1", "si4", "wu3", "liu4", "qi1", "ba1", "jiu3"]
    )
}


def digits_of(text: str) -> list[str]:
    usual = load_dictionary().usual
    written = unicodedata.normalize("NFKC", text).replace("〇", "0")
    return re.findall("[0-9]", "".join(_DIGIT_OF.get(usual.get(c, ""), c) for c in written))


def letters_of(text: str) -> list[str]:
    return re.findall("[A-Z]", unicodedata.normalize("NFKC", text).upper())


def missed_english(texts: Sequence[str], heard: Sequence[str]) -> float:
    """The share of the texts' English words that are not in their transcripts.

    Case, hyphens and spaces do not count: Wi-Fi, WIFI and wi fi are one word.
    """
    missed = [
        not re.search(rf"(?<![a-z]){'[- .]?'.join(letters_of(word))}(?![a-z])", transcript, re.I)
        for text, transcript in zip(texts, heard, strict=True)
        for word in re.findall("[A-Za-z][A-Za-z-]*", text)
    ]
    return sum(missed) / len(missed)


def unit_error(
    units: Callable[[str], list[str]], texts: Sequence[str], heard: Sequence[str]
) -> float:
    """Edits needed, as a share of the texts' units."""
    true, found = ([" ".join(units(text)) for text in side] for side in (texts, heard))
    return jiwer.wer(true, found)


def toneless_syllables_of(text: str) -> list[str]:
    return [syllable[:-1] for syllable in syllables_of(text)]


def lone_error(
    units: Callable[[str], list[str]], texts: Sequence[str], heard: Sequence[str]
) -> float:
    """The share of transcripts that hold anything but their text after the carrier's syllables."""
    skip = len(units(CARRIER))
    return sum(units(h)[skip:] != units(t) for t, h in zip(texts, heard, strict=True)) / len(texts)
