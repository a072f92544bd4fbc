"""The bundled dictionary: characters, words, and the cutting of text into words."""

import gzip
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from kouji.files import Record

DATA = Path(__file__).with_name("data")
LONGEST_WORD = 4
# As in printed dictionaries, a dot marks a syllable that loses its tone in a word: "·you3".
UNSTRESSED = "·"


class Entry(Record, frozen=True, array_like=True, gc=False):
    cost: int  # negative log probability, in quarters of a nat
    tag: str  # part of speech, in jieba's letters
    source: str  # what vouches for the word's pinyin: one of the four below
    unusual: str = ""  # that pinyin, if it is not the characters' usual readings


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
    entries: list[int]  # in `Tables.entries`, from 1; 0 for what only opens a word
    unusual: dict[str, str]  # pinyin, where that is not the characters' usual readings


class Shelf(msgspec.Struct, gc=False):
    """All that is known of a character, in one place: reading is bound by the speed of memory."""

    words: dict[str, Entry]  # What only opens a longer word is here too, as NOT_A_WORD.
    alone: Entry
    usual: str


class Cut(msgspec.Struct, gc=False):
    """A text in words."""

    words: list[str]  # They join up to the text again.
    ends: list[int]  # of each word, in the text
    entries: list[Entry]
    readings: list[str]  # of each character, out of context; "" where it is not Chinese


class _Shelves(dict[str, Shelf]):
    """Each is unpacked when its character is first met. All at once would delay the first word."""

    def __init__(self, tables: Tables, usual: dict[str, str]) -> None:
        self._stored, self._usual = tables.shelves, usual
        self._entries = [NOT_A_WORD, *tables.entries]
        self._decode = msgspec.msgpack.Decoder(StoredShelf).decode

    def __missing__(self, character: str) -> Shelf:
        words = {}
        if character in self._stored:
            stored = self._decode(self._stored[character])
            entries = map(self._entries.__getitem__, stored.entries)
            words = dict(zip(stored.words.split(" "), entries, strict=True))
            for word, pinyin in stored.unusual.items():
                words[word] = replace(words[word], unusual=pinyin)
        alone, usual = words.get("", NOT_A_WORD), self._usual.get(character, "")
        return self.setdefault(character, Shelf(words, alone, usual))


class Dictionary:
    def __init__(self, tables: Tables) -> None:
        self.usual: dict[str, str] = {}
        for pinyin, characters in tables.characters.items():
            self.usual.update(dict.fromkeys(characters, pinyin))
        self.simplified = dict(zip(tables.traditional, tables.simplified, strict=True))
        self._initials, self._shelves = tables.shelves.keys(), _Shelves(tables, self.usual)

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
        return self.entry(word).unusual.split() or [self.usual.get(each, "") for each in word]

    def cut(self, text: str) -> Cut:
        """The most probable words under a unigram model."""
        size = len(text)
        characters = list(text)
        shelves = list(map(self._shelves.__getitem__, characters))
        costs = [0] * (size + 1)  # of the best path from each place to the end
        longer: list[tuple[int, Entry] | None] = [None] * size  # where that opens with a word
        best, following = 0, "\0"
        for start in range(size - 1, -1, -1):
            shelf = shelves[start]
            best += shelf.alone.cost
            if following in shelf.words:
                entry: Entry | None = shelf.words[following]
                end = start + 2
                while entry is not None:
                    if entry is not NOT_A_WORD and (cost := entry.cost + costs[end]) <= best:
                        best, longer[start] = cost, (end, entry)
                    end += 1
                    entry = shelf.words.get(text[start + 1 : end]) if end <= size else None
            costs[start] = best
            following = characters[start]

        words, ends, entries, readings = [], [], [], [shelf.usual for shelf in shelves]
        start = 0
        while start < size:
            if word := longer[start]:
                end, entry = word
                words.append(text[start:end])
                if entry.unusual:
                    readings[start:end] = entry.unusual.split()
            else:
                end, entry = start + 1, shelves[start].alone
                words.append(characters[start])
            ends.append(end)
            entries.append(entry)
            start = end
        return Cut(words, ends, entries, readings)


def read_data(name: str) -> bytes:
    """The content of a file that is bundled with the front end.

    Those that every first sentence needs are not compressed, which would cost it 30 ms.
    """
    content = (DATA / name).read_bytes()
    return gzip.decompress(content) if name.endswith(".gz") else content


@cache
def load_dictionary() -> Dictionary:
    return Dictionary(msgspec.msgpack.decode(read_data("dictionary.msgpack"), type=Tables))
