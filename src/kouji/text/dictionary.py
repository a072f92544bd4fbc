"""The bundled dictionary: characters, words, and the cutting of text into words."""

import gzip
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import msgspec

from kouji.files import Record

DATA = Path(__file__).with_name("data")
LONGEST_WORD = 4
_LONGER = tuple(range(2, LONGEST_WORD + 1))
# As in printed dictionaries, a dot marks a syllable that loses its tone in a word: "·you3".
UNSTRESSED = "·"


class Entry(NamedTuple):
    cost: int  # negative log probability, in quarters of a nat
    tag: str  # part of speech, in jieba's letters
    source: str  # what vouches for the word's pinyin: one of the four below


SETTLED = "settled"  # a dictionary gives one reading
DISPUTED = "disputed"  # dictionaries give several, or it is often not a word at all
LISTED = "listed"  # only the large, less careful list has it
UNLISTED = "unlisted"  # nothing: each character has its usual reading

NOT_A_WORD = Entry(80, "x", UNLISTED)


class Tables(Record, frozen=True):
    """The stored form. Words are grouped by entry, which is both small and quick to load."""

    characters: dict[str, str]  # usual reading: its characters
    words: list[tuple[Entry, str]]  # with spaces between the words
    unusual: dict[str, str]  # word: pinyin, where that is not its characters' usual readings
    traditional: str
    simplified: str  # character for character with `traditional`


class Dictionary:
    def __init__(self, tables: Tables) -> None:
        self.usual: dict[str, str] = {}
        for pinyin, characters in tables.characters.items():
            self.usual.update(dict.fromkeys(characters, pinyin))
        self.entries: dict[str, Entry] = {}
        for entry, words in tables.words:
            self.entries.update(dict.fromkeys(words.split(" "), entry))
        self.simplified = dict(zip(tables.traditional, tables.simplified, strict=True))
        self._unusual = tables.unusual

    def entry(self, word: str) -> Entry:
        return self.entries.get(word, NOT_A_WORD)

    def pinyin(self, word: str) -> list[str]:
        """One reading for each character, out of context; "" where it is not Chinese."""
        if unusual := self._unusual.get(word):
            return unusual.split(" ")
        return list(map(self.usual.get, word, repeat("")))

    def pinyin_of_text(self, text: str, words: list[str]) -> list[str]:
        """What `pinyin` gives for each of the words that join up to `text`, in one list."""
        readings = list(map(self.usual.get, text, repeat("")))
        end = 0
        for word in words:
            end += len(word)
            if word in self._unusual:
                readings[end - len(word) : end] = self._unusual[word].split(" ")
        return readings

    def segment(self, text: str) -> list[str]:
        """The most probable words under a unigram model. They join up to `text` again."""
        find = self.entries.get
        size = len(text)
        costs = [0] * (size + 1)  # of the best path from each place to the end
        words = list(text)  # the first word of that path
        for start in range(size - 1, -1, -1):
            best = find(words[start], NOT_A_WORD).cost + costs[start + 1]
            for length in _LONGER:
                # Near the end a slice comes up short, and only finds a word again.
                entry = find(word := text[start : start + length])
                if entry and (cost := entry.cost + costs[start + len(word)]) <= best:
                    best, words[start] = cost, word
            costs[start] = best
        path, start = [], 0
        while start < size:
            path.append(words[start])
            start += len(words[start])
        return path


def read_data(name: str) -> bytes:
    """The content of a compressed file that is bundled with the front end."""
    return gzip.decompress((DATA / name).read_bytes())


@cache
def load_dictionary() -> Dictionary:
    return Dictionary(msgspec.json.decode(read_data("dictionary.json.gz"), type=Tables))
