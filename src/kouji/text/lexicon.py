"""The user's own readings: a lexicon, and readings written into the text."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from kouji.errors import TextError
from kouji.files import PathLike, read_text
from kouji.tables import Columns, named_columns, parse_table
from kouji.text.characters import fold
from kouji.text.dictionary import load_dictionary
from kouji.text.english.arpabet import parse_arpabet
from kouji.text.phones import ENGLISH_VOWELS, PHONES
from kouji.text.pinyin import is_toneless_pinyin, parse_pinyin

_INLINE = re.compile(r"[\[［]([^\[\]［］\n]{1,80})[\]］]|[(（]([^()（）\d\n]{1,80})[)）]")
_ALPHANUMERIC = re.compile("[A-Za-z0-9]+$")
_FIELD_SEPARATOR = re.compile(r"\s*[\t,，;；=|：][\s,;|]*|:\s+|(?<![uU]):")
_COMMENT = re.compile(r"(?m)(?:^|[^\S\n])#.*")
_TONED = re.compile("[a-z][1-5]|[āáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ]")
_RESPELLING = re.compile("[A-Za-z][A-Za-z'’ -]*")
_TITLE = re.compile(
    r"(?i)\b(?:lexicon|dictionary|glossary|pronunciations?|words|terms|names|list)\b"
)
_HEADINGS = {
    "word": ("word", "term", "词语", "词", "词汇", "词条", "单词"),
    "reading": ("pinyin", "reading", "pronunciation", "拼音", "读音", "发音", "注音", "读法"),
}


class Given(NamedTuple):
    """A reading that the dictionary is not asked for."""

    length: int  # characters
    syllables: tuple[str, ...]
    exact: bool = False  # said as it stands, without sandhi
    whole_word: bool = False


class Override(NamedTuple):
    """A stretch of text with a reading of its own, or with other text to be said instead."""

    start: int
    end: int
    reading: Given | str


def inline_pinyin(text: str, folded: str) -> list[Override]:
    """Each 重庆[chong2 qing4], 行(háng), read[R EH1 D] or SQL[=sequel], in order.

    Other brackets are ordinary text.
    """
    overrides: list[Override] = []
    for note in _INLINE.finditer(text):
        typed = note[1] or note[2]
        preceding = folded[overrides[-1].end if overrides else 0 : note.start()]
        word = _ALPHANUMERIC.search(preceding)
        if word and note[1] and typed[0] == "=" and _RESPELLING.fullmatch(typed[1:]):
            overrides.append(Override(note.start() - len(word[0]), note.start(), typed[1:]))
            overrides.append(Override(*note.span(), ""))
        if not (syllables := (word and parse_arpabet(typed)) or parse_pinyin(typed)):
            continue
        if word:
            length = len(word[0]) if len(word[0]) > 1 or word[0].isdigit() else 0  # not x[a1]
        else:
            characters = preceding[-len(syllables) :]
            chinese = all(character in load_dictionary().usual for character in characters)
            length = len(syllables) if chinese and len(characters) == len(syllables) else 0
        if length:
            given = Given(length, syllables, exact=True)
            overrides.append(Override(note.start() - length, note.end(), given))
    return overrides


def _key(text: str) -> str:
    """Folded text without case. Only ASCII is lowered, which cannot change its length."""
    return text.encode("utf-8", "surrogatepass").lower().decode("utf-8", "surrogatepass")


class Lexicon:
    """Words and how to read them: as pinyin ("chan2 yu2", "chán yú"), as English phones
    ("S IY1 K W AH0 L"), or as other Chinese or English words ("sequel").

    The longest word wins, in traditional or simplified characters and in either case.
    """

    def __init__(self, entries: Mapping[str, str | Sequence[str]] | None = None) -> None:
        self._readings: dict[str, Given | str] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by first character
        for word, reading in (entries or {}).items():
            self.add(word, reading)

    def __len__(self) -> int:
        return len(self._readings)

    def __or__(self, other: Lexicon) -> Lexicon:
        """The entries of both. Where they share a word, `other` has its way."""
        both = Lexicon()
        both._readings = self._readings | other._readings
        for key in both._readings:
            both._lengths[key[0]].add(len(key))
        return both

    def add(self, word: str, reading: str | Sequence[str]) -> None:
        if isinstance(reading, list | tuple):
            reading = " ".join(map(str, reading))
        if not (isinstance(word, str) and word.strip() and isinstance(reading, str)):
            raise TextError(f"a lexicon entry is a word and its reading, not {word!r}: {reading!r}")
        key, chinese = _key(fold(word.strip())), load_dictionary().usual
        in_chinese = any(character in chinese for character in key)
        syllables = parse_pinyin(reading)
        if (
            " " in key
            and all(map(_TONED.search, key.split()))
            and parse_pinyin(key)
            and not syllables
        ):
            raise TextError(f"{word!r} is pinyin; write the word first and its reading after it")
        if (english := parse_arpabet(reading)) and not (syllables and in_chinese):
            self._readings[key] = Given(len(key), english, exact=True, whole_word=True)
        elif syllables:
            if len(syllables) != len(key) and all(character in chinese for character in key):
                raise TextError(
                    f"{word} has {len(key)} characters, but {reading!r} has "
                    f"{len(syllables)} syllable{'s' * (len(syllables) > 1)}"
                )
            self._readings[key] = Given(len(key), syllables, whole_word=True)
        elif _is_other_words(reading.strip(), in_chinese):
            self._readings[key] = reading.strip()
        else:
            raise TextError(
                f"the reading of {word}, {reading!r}, is neither Chinese nor pinyin with tones, "
                "such as chong2 qing4, nor English words or stressed phones, such as R EH1 D"
            )
        self._lengths[key[0]].add(len(key))

    @classmethod
    def load(cls, path: PathLike) -> Lexicon:
        """From a JSON object, or from lines of a word and its reading."""
        content = read_text(path).lstrip("\ufeff")
        lexicon = cls()
        for place, word, reading in _entries(content, path):
            try:
                lexicon.add(word, reading)
            except TextError as error:
                raise TextError(f"{place}: {error}") from None
        if not lexicon:
            raise TextError(f"{path} has no entries; write one to a line, such as: 单于 chan2 yu2")
        return lexicon

    def overrides(self, folded: str, beside: list[Override]) -> list[Override]:
        """The overrides in `beside`, and those of this lexicon that lie between them, in order."""
        key, found, position = _key(folded), [], 0
        for inline in beside:
            found += [*self._matches(key, position, inline.start), inline]
            position = inline.end
        return [*found, *self._matches(key, position, len(key))]

    def _matches(self, key: str, start: int, limit: int) -> Iterator[Override]:
        while start < limit:
            for length in sorted(self._lengths.get(key[start], ()), reverse=True):
                end = start + length
                reading = self._readings.get(key[start:end])
                if reading and end <= limit and _is_edge(key, start) and _is_edge(key, end):
                    yield Override(start, end, reading)
                    start = end - 1
                    break
            start += 1


def _is_other_words(reading: str, of_chinese: bool) -> bool:
    """Whether it is Chinese or English, and not pinyin without tones or phones without stress."""
    if any(character in load_dictionary().usual for character in reading):
        return not _TONED.search(reading)
    parts = set(reading.split())
    toneless = of_chinese and all(map(is_toneless_pinyin, parts))
    unstressed = parts <= set(PHONES) and not parts.isdisjoint(ENGLISH_VOWELS)
    return bool(_RESPELLING.fullmatch(reading)) and not toneless and not unstressed


def _is_edge(key: str, position: int) -> bool:
    """Whether a word may start or end here: "ai" is not found in "said", nor "12" in "2012"."""
    pair = key[position - 1 : position + 1] if position else ""
    return not (len(pair) == 2 and pair.isascii() and (pair.isalpha() or pair.isdigit()))


def _fields(line: str) -> list[str]:
    fields = [field.strip().strip('"') for field in _FIELD_SEPARATOR.split(line)]
    fields = [field for field in fields if field]
    return fields[0].split(maxsplit=1) if len(fields) == 1 else fields


def _reading(fields: list[str]) -> str:
    """Pinyin may take a column for each syllable. Any columns after the reading are notes."""
    return " ".join(takewhile(_is_pinyin, filter(None, fields))) or "".join(fields[:1])


def _is_pinyin(field: str) -> bool:
    return parse_pinyin(f"a1 {field}") is not None  # A neutral syllable shows no tone itself.


def _is_title(fields: list[str]) -> bool:
    """Whether a row holds no attempt at a reading. One with a mistake in it is still an entry."""
    reading, chinese = _reading(fields[1:]), load_dictionary().usual
    if any(character in chinese for character in reading) or _TONED.search(reading.lower()):
        return False
    if parse_arpabet(reading) or (_RESPELLING.fullmatch(reading) and fields[0].isascii()):
        return bool(_TITLE.search(" ".join(fields)))
    return not (reading and _is_pinyin(reading))


def _layout(rows: list[list[str]]) -> Columns:
    """Without a header the word comes first. A heading is a word like any other beside pinyin."""
    fields = rows[0]
    heads_a_column = "reading" in named_columns(fields[:2], _HEADINGS)
    if _is_title(fields) or (heads_a_column and not parse_pinyin(_reading(fields[1:]))):
        return {}
    return {"word": 0, "reading": 1}


def _entries(content: str, path: PathLike) -> Iterable[tuple[str, str, str]]:
    """(where it is written, word, reading) for each entry of a file."""
    if content.lstrip().startswith("{"):
        try:
            return [(str(path), word, reading) for word, reading in json.loads(content).items()]
        except json.JSONDecodeError as error:
            raise TextError(f"{path} is not valid JSON: {error}") from error
    table = parse_table(_COMMENT.sub("", content), path, _HEADINGS, ["reading"], _layout, _fields)
    reading = table.columns.get("reading", 1)
    word = table.columns.get("word", int(reading == 0))
    fields = slice(reading, word if word > reading else None)
    return [
        (row.place, "".join(row.cells[word : word + 1]), _reading(row.cells[fields]))
        for row in table.rows
    ]


LexiconLike = Lexicon | Mapping[str, str | Sequence[str]] | PathLike | None


def as_lexicon(lexicon: LexiconLike) -> Lexicon | None:
    """A lexicon from itself, from a mapping or from the path of a file."""
    if lexicon is None or isinstance(lexicon, Lexicon):
        return lexicon
    return Lexicon(lexicon) if isinstance(lexicon, Mapping) else Lexicon.load(lexicon)
