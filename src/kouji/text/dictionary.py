"""The bundled dictionary: characters, words, and the cutting of text into words."""

import gzip
from collections.abc import Iterator
from functools import cache
from itertools import repeat
from pathlib import Path

import msgspec

from kouji.files import Record

DATA = Path(__file__).with_name("data")
LONGEST_WORD = 4
# As in printed dictionaries, a dot marks a syllable that loses its tone in a word: "·you3".
UNSTRESSED = "·"


class Entry(Record, frozen=True, order=True, array_like=True, gc=False):
    cost: int  # negative log probability, in quarters of a nat
    tag: str  # part of speech, in jieba's letters
    source: str  # what vouches for the word's pinyin: one of the four below


SETTLED = "settled"  # a dictionary gives one reading
DISPUTED = "disputed"  # dictionaries give several, or it is often not a word at all
LISTED = "listed"  # only the large, less careful list has it
UNLISTED = "unlisted"  # nothing: each character has its usual reading

NOT_A_WORD = Entry(80, "x", UNLISTED)


class Tables(Record, frozen=True):
    """The stored form."""

    characters: dict[str, str]  # usual reading: its characters
    entries: list[Entry]
    shelves: dict[str, msgspec.Raw]  # a StoredShelf for each character that opens a word
    traditional: str
    simplified: str  # character for character with `traditional`


class StoredShelf(Record, frozen=True, array_like=True):
    """The words that open with one character, each without that character."""

    words: str  # with spaces between them
    entries: list[int]  # in `Tables.entries`
    unusual: dict[str, str]  # pinyin, where that is not the characters' usual readings


class Shelf(msgspec.Struct, gc=False):
    words: dict[str, Entry]  # What only opens a longer word is here too, as NOT_A_WORD.
    unusual: dict[str, str]
    cost: int  # of the character alone


_EMPTY_SHELF = Shelf({}, {}, NOT_A_WORD.cost)


class _Shelves(dict[str, Shelf]):
    """Each is unpacked when its character is first met. All at once would delay the first word."""

    def __init__(self, tables: Tables) -> None:
        self._stored, self._entries = tables.shelves, tables.entries
        self._entries[self._entries.index(NOT_A_WORD)] = NOT_A_WORD  # known by its identity
        self._decode = msgspec.msgpack.Decoder(StoredShelf).decode

    def __missing__(self, character: str) -> Shelf:
        shelf = _EMPTY_SHELF
        if character in self._stored:
            stored = self._decode(self._stored[character])
            entries = map(self._entries.__getitem__, stored.entries)
            words = dict(zip(stored.words.split(" "), entries, strict=True))
            shelf = Shelf(words, stored.unusual, words.get("", NOT_A_WORD).cost)
        self[character] = shelf
        return shelf


class Dictionary:
    """The words of two characters or more, and the characters that are words by themselves."""

    def __init__(self, tables: Tables) -> None:
        self.usual: dict[str, str] = {}
        for pinyin, characters in tables.characters.items():
            self.usual.update(dict.fromkeys(characters, pinyin))
        self.simplified = dict(zip(tables.traditional, tables.simplified, strict=True))
        self._initials, self._shelves = tables.shelves.keys(), _Shelves(tables)

    def __contains__(self, word: str) -> bool:
        return self.entry(word) is not NOT_A_WORD

    def __iter__(self) -> Iterator[str]:
        for initial in self._initials:
            words = self._shelves[initial].words
            yield from (initial + rest for rest in words if words[rest] is not NOT_A_WORD)

    def entry(self, word: str) -> Entry:
        return self._shelves[word[:1]].words.get(word[1:], NOT_A_WORD)

    def pinyin(self, word: str) -> list[str]:
        """One reading for each character, out of context; "" where it is not Chinese."""
        return self.pinyin_of_text(word, [word])

    def pinyin_of_text(self, text: str, words: list[str]) -> list[str]:
        """What `pinyin` gives for each of the words that join up to `text`, in one list."""
        readings = list(map(self.usual.get, text, repeat("")))
        shelves, end = self._shelves, 0
        for word in words:
            end += len(word)
            if len(word) > 1 and (unusual := shelves[word[0]].unusual.get(word[1:])):
                readings[end - len(word) : end] = unusual.split(" ")
        return readings

    def segment(self, text: str) -> list[str]:
        """The most probable words under a unigram model. They join up to `text` again."""
        size, shelves = len(text), self._shelves
        costs = [0] * (size + 1)  # of the best path from each place to the end
        ends = list(range(1, size + 1))  # of the first word of that path
        best, start, following = 0, size, "\0"
        for character in reversed(text):
            start -= 1
            shelf = shelves[character]
            best += shelf.cost
            entry, end = shelf.words.get(following), start + 2
            while entry:
                if entry is not NOT_A_WORD and (cost := entry.cost + costs[end]) <= best:
                    best, ends[start] = cost, end
                end += 1
                entry = shelf.words.get(text[start + 1 : end]) if end <= size else None
            costs[start], following = best, character
        words = []
        while start < size:
            words.append(text[start : ends[start]])
            start = ends[start]
        return words


def read_data(name: str) -> bytes:
    """The content of a file that is bundled with the front end.

    Those that every first sentence needs are not compressed, which would cost it 30 ms.
    """
    content = (DATA / name).read_bytes()
    return gzip.decompress(content) if name.endswith(".gz") else content


@cache
def load_dictionary() -> Dictionary:
    return Dictionary(msgspec.msgpack.decode(read_data("dictionary.msgpack"), type=Tables))
