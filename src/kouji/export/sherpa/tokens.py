"""The tokens and lexicon that sherpa-onnx looks text up in, and what each token means.

sherpa-onnx only matches the longest word and lists its tokens. So a token here is a whole syllable
or a mark, and what it stands for is looked up by the token after it. That lets the graph end a
clause with the right tune, and change tones across words.
"""

import string
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kouji.text import PAUSE_SECONDS, Boundary, dictionary_words, read
from kouji.text.english.arpabet import is_vowel
from kouji.text.english.dictionary import own_words
from kouji.text.english.words import listed_words
from kouji.text.normalization import say_cardinal, say_date
from kouji.text.phones import END, PAUSE, Token, is_english, silence, syllable_tokens

MARKS = {
    "，": Boundary.CLAUSE,
    "；": Boundary.CLAUSE,
    "：": Boundary.CLAUSE,
    "、": Boundary.LIST,
    "。": Boundary.SENTENCE,
    "！": Boundary.EXCLAMATION,
    "？": Boundary.QUESTION,
}
# What can come next: a Mandarin syllable in one of the five tones, something English, a mark, or
# nothing. Each kind of English has a word that shows how it changes the word before.
_ENGLISH_FOLLOWERS = {"letter": "B", "vowel": "apple", "consonant": "pear"}
type Follower = str | Boundary | None
FOLLOWERS: list[Follower] = [*"12345", *_ENGLISH_FOLLOWERS, *dict.fromkeys(MARKS.values()), None]

_NUMBERS, _YEARS = range(10_000), range(1900, 2100)
_WORD_END = "_"
_YI, _BU = "一", "不"  # Alone, these have tokens of their own, since their tones depend on more.


class Vocabulary(NamedTuple):
    """Tokens are numbered in the order of `symbols`."""

    symbols: list[str]
    lexicon: dict[str, list[str]]  # each word's symbols
    kind: NDArray[np.int64]  # [tokens]: which of FOLLOWERS it is, to the token before
    sound: NDArray[np.uint16]  # [tokens, followers]: a row of `phones`
    boundary: NDArray[np.uint8]  # [tokens, followers]
    phones: NDArray[np.uint8]  # [sounds, most phones, 3]: model tokens without their boundary
    pause_seconds: NDArray[np.float32]  # [kinds]; zero for a syllable
    closing: NDArray[np.int64]  # [kinds, 3]: the silence that ends an utterance after it


def build_vocabulary(english: bool) -> Vocabulary:
    """`english` is for a model that has English phones."""
    lexicon = _lexicon() | (_english_lexicon() if english else _mandarin_letters())
    symbols = [*MARKS, *sorted({symbol for word in lexicon.values() for symbol in word})]
    sounds: dict[tuple[Token, ...], int] = {}
    sound, boundary = np.zeros((2, len(symbols), len(FOLLOWERS)), np.uint16)
    for index, symbol in enumerate(symbols):
        for column, follower in enumerate(FOLLOWERS):
            plain, boundary[index, column] = _meaning(symbol, follower)
            sound[index, column] = sounds.setdefault(plain, len(sounds))
    phones = np.zeros((len(sounds), max(map(len, sounds)), 3), np.uint8)
    for tokens, index in sounds.items():
        phones[index, : len(tokens)] = np.reshape(tokens, (-1, 3))
    marks = [kind if isinstance(kind, Boundary) else None for kind in FOLLOWERS]
    return Vocabulary(
        symbols,
        lexicon,
        kind=np.array([FOLLOWERS.index(_kind(symbol)) for symbol in symbols], np.int64),
        sound=sound,
        boundary=boundary.astype(np.uint8),
        phones=phones,
        pause_seconds=np.array([PAUSE_SECONDS[mark] if mark else 0 for mark in marks], np.float32),
        closing=np.array(
            [silence(PAUSE if mark and mark < Boundary.SENTENCE else END) for mark in marks],
            np.int64,
        ),
    )


def _symbols(syllables: Sequence[str]) -> list[str]:
    return [*syllables[:-1], syllables[-1] + _WORD_END]


def _symbols_as_read(text: str, english: bool = False) -> list[str]:
    return _symbols([syllable.pinyin for syllable in read(text, english=english).syllables])


def _lexicon() -> dict[str, list[str]]:
    return {
        **{word: _symbols(pinyin) for word, pinyin in dictionary_words()},
        # sherpa-onnx reads no numbers by itself, and drops each one that is not listed whole.
        **{str(number): _symbols_as_read(say_cardinal(number)) for number in _NUMBERS},
        **{f"{year}年": _symbols_as_read(say_date(str(year))) for year in _YEARS},
        _YI: [_YI],
        _BU: [_BU],
    }


def _mandarin_letters() -> dict[str, list[str]]:
    return {letter: _symbols_as_read(letter) for letter in string.ascii_lowercase}


def _english_lexicon() -> dict[str, list[str]]:
    """sherpa-onnx spells out what is not listed, so initials need no entries."""
    # Tokens of their own, since "the" and "a" depend on what follows, a word or a letter.
    own_tokens = [*own_words()["weak"], *string.ascii_lowercase.replace("w", "")]
    return {
        **{word: _symbols(syllables) for word, syllables in listed_words()},
        **{word: [word] for word in own_tokens},
        "w": _symbols_as_read("w", english=True),
    }


def _is_english_word(symbol: str) -> bool:
    return symbol.isascii() and symbol[-1].islower()


@cache
def _english_word(word: str, next_word: str) -> str:
    return read(f"{word} {next_word}").syllables[0].pinyin


def _syllable(symbol: str, follower: Follower) -> str:
    """Words in the lexicon have had their own sandhi; this is what the next word adds."""
    if _is_english_word(symbol):
        return _english_word(symbol, _ENGLISH_FOLLOWERS.get(str(follower), ""))
    if symbol == _YI:
        return "yi2" if follower in ("4", "5") else "yi4" if isinstance(follower, str) else "yi1"
    if symbol == _BU:
        return "bu2" if follower == "4" else "bu4"
    if symbol.endswith("3" + _WORD_END) and follower == "3":
        return symbol[:-2] + "2"
    return symbol.removesuffix(_WORD_END)


def _kind(symbol: str) -> Follower:
    if symbol in MARKS:
        return MARKS[symbol]
    if not is_english(syllable := _syllable(symbol, None)):
        return syllable[-1]
    if len(symbol) == 1:
        return "letter"
    return "vowel" if is_vowel(syllable.split("-")[0]) else "consonant"


@cache
def _as_learnt(boundary: Boundary) -> int:
    return syllable_tokens("a1", boundary)[0].boundary


def _meaning(symbol: str, follower: Follower) -> tuple[tuple[Token, ...], int]:
    """A token's phones, and the boundary that they all take."""
    if symbol in MARKS:
        # A row of marks makes one pause, and at the end the closing silence stands for it.
        return (silence(PAUSE),) if isinstance(follower, str) else (), Boundary.NONE
    if not isinstance(follower, str):
        boundary = follower or Boundary.SENTENCE
    elif symbol.endswith((_WORD_END, _YI, _BU)) or _is_english_word(symbol):
        boundary = Boundary.NONE if follower == _kind(symbol) == "letter" else Boundary.WORD
    else:
        boundary = Boundary.NONE
    return syllable_tokens(_syllable(symbol, follower), Boundary.NONE), _as_learnt(boundary)
