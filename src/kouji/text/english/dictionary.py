"""The CMU Pronouncing Dictionary, and Kouji's own list of what it lacks or has otherwise."""

from bisect import bisect_left
from functools import cache

from kouji.text.dictionary import DATA, read_data
from kouji.text.english.arpabet import Phones


@cache
def _cmu_lines() -> list[bytes]:
    return read_data("english.txt.gz").split(b"\n")


def cmu_words() -> dict[str, Phones]:
    rows = (line.decode().split() for line in _cmu_lines())
    return {word: tuple(phones) for word, *phones in rows}


def cmu_phones(word: str) -> Phones | None:
    """The phones of a word in lower case. The sorted lines are searched, which needs no index."""
    lines, key = _cmu_lines(), f"{word} ".encode()
    line = lines[min(bisect_left(lines, key), len(lines) - 1)]
    return tuple(line.decode().split()[1:]) if line.startswith(key) else None


@cache
def own_words() -> dict[str, dict[str, Phones]]:
    """The sections of english_words.txt, each from a word to its sounds."""
    sections: dict[str, dict[str, Phones]] = {}
    for line in (DATA / "english_words.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = sections[line.strip("[]")] = {}
        elif line and not line.startswith("#"):
            section |= {word: tuple(rest) for word, *rest in map(str.split, line.split(","))}
    return sections


def listed_phones(word: str) -> Phones | None:
    """The phones of a word in lower case, from either list."""
    return own_words()["words"].get(word) or cmu_phones(word)
