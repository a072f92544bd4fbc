"""The tokens and lexicon that sherpa-onnx looks text up in, and what each token means.

sherpa-onnx only matches the longest word and lists its tokens. So a token here is a whole syllable
or a mark, and what it stands for is looked up by the token after it. That lets the graph end a
clause with the right tune, and change tones across words.
"""

import string
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kouji.text import PAUSE_SECONDS, Boundary, dictionary_words, read
from kouji.text.normalization import say_cardinal, say_date
from kouji.text.phones import END, PAUSE, Token, silence, syllable_tokens

MARKS = {
    "，": Boundary.CLAUSE,
    "；": Boundary.CLAUSE,
    "：": Boundary.CLAUSE,
    "、": Boundary.LIST,
    "。": Boundary.SENTENCE,
    "！": Boundary.EXCLAMATION,
    "？": Boundary.QUESTION,
}
MAX_PHONES = 2  # in a token
# What can come next: a syllable in one of the five tones, a mark, or nothing.
FOLLOWERS: list[str | Boundary | None] = [*"12345", *dict.fromkeys(MARKS.values()), None]

_NUMBERS, _YEARS = range(10_000), range(1900, 2100)
_WORD_END = "_"
_YI, _BU = "一", "不"  # Alone, these have tokens of their own, since their tones depend on more.


class Vocabulary(NamedTuple):
    """Arrays are indexed by token, in the order of `symbols`."""

    symbols: list[str]
    lexicon: dict[str, list[str]]  # each word's symbols
    follower: NDArray[np.int64]  # [tokens]: which of FOLLOWERS it is, to the token before
    phones: NDArray[np.uint8]  # [tokens, followers, MAX_PHONES, 3]; zero for padding
    pause_seconds: NDArray[np.float32]  # [tokens]; zero for a syllable
    closing: NDArray[np.int64]  # [tokens, 3]: the silence that ends an utterance after it


def build_vocabulary() -> Vocabulary:
    lexicon = _lexicon()
    symbols = [*MARKS, *sorted({symbol for word in lexicon.values() for symbol in word})]
    phones = np.zeros((len(symbols), len(FOLLOWERS), MAX_PHONES, 3), np.uint8)
    for index, symbol in enumerate(symbols):
        for column, follower in enumerate(FOLLOWERS):
            for slot, token in enumerate(_tokens(symbol, follower)):
                phones[index, column, slot] = token
    marks = [MARKS.get(symbol) for symbol in symbols]
    kinds = [mark or _pinyin(symbol, None)[-1] for symbol, mark in zip(symbols, marks, strict=True)]
    return Vocabulary(
        symbols,
        lexicon,
        follower=np.array([FOLLOWERS.index(kind) for kind in kinds], np.int64),
        phones=phones,
        pause_seconds=np.array([PAUSE_SECONDS[mark] if mark else 0 for mark in marks], np.float32),
        closing=np.array(
            [silence(PAUSE if mark and mark < Boundary.SENTENCE else END) for mark in marks],
            np.int64,
        ),
    )


def _lexicon() -> dict[str, list[str]]:
    words = dict(dictionary_words())
    # sherpa-onnx reads no numbers by itself, and drops each one that is not listed whole.
    spelt_out = {
        **{str(number): say_cardinal(number) for number in _NUMBERS},
        **{f"{year}年": say_date(str(year)) for year in _YEARS},
        **{letter.lower(): letter for letter in string.ascii_uppercase},
    }
    for word, said in spelt_out.items():
        words[word] = [syllable.pinyin for syllable in read(said, english=False).syllables]
    lexicon = {word: [*pinyin[:-1], pinyin[-1] + _WORD_END] for word, pinyin in words.items()}
    return lexicon | {_YI: [_YI], _BU: [_BU]}


def _pinyin(symbol: str, next_tone: str | None) -> str:
    """Words in the lexicon have had their own sandhi; this is what the next word adds."""
    if symbol == _YI:
        return {None: "yi1", "4": "yi2", "5": "yi2"}.get(next_tone, "yi4")
    if symbol == _BU:
        return "bu2" if next_tone == "4" else "bu4"
    if symbol.endswith("3" + _WORD_END) and next_tone == "3":
        return symbol[:-2] + "2"
    return symbol.removesuffix(_WORD_END)


def _tokens(symbol: str, follower: str | Boundary | None) -> tuple[Token, ...]:
    if symbol in MARKS:
        # A row of marks makes one pause, and at the end the closing silence stands for it.
        return (silence(PAUSE),) if isinstance(follower, str) else ()
    if not isinstance(follower, str):
        return syllable_tokens(_pinyin(symbol, None), follower or Boundary.SENTENCE)
    ends_word = symbol.endswith((_WORD_END, _YI, _BU))
    return syllable_tokens(_pinyin(symbol, follower), Boundary.WORD if ends_word else Boundary.NONE)
