"""The characters around a place, as a vector that is alike for places that take like words.

It lets the polyphone model carry what it learnt from 缝衣服 over to 缝袜子.
"""

from functools import cache
from itertools import repeat

import msgspec
import numpy as np

from kouji.files import Record
from kouji.text.dictionary import read_data

NEAR = 4  # characters on either side whose order counts
FAR = 10  # those that count for their topic
STOP = "。"  # stands for every mark that ends a clause, and for the ends of the text
_ALIKE = str.maketrans(
    dict.fromkeys("，！？；：,.!?;:…—\n", STOP)
    | dict.fromkeys("“‘「『《(（[【", "（")
    | dict.fromkeys("”’」』》)）]】", "）")
    | dict.fromkeys("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", "A")
)
_EVERY_PLACE = np.ones(2 * FAR, np.float32)  # A product with it is quicker than a sum.


class Matrix(Record, frozen=True):
    """Stored in eight bits."""

    rows: int
    step: float
    values: bytes

    def array(self) -> np.ndarray:
        return np.frombuffer(self.values, np.int8).reshape(self.rows, -1) * np.float32(self.step)


class Weights(Record, frozen=True):
    characters: str  # that of row i + 1 of `embeddings`; row 0 is for any other
    embeddings: Matrix  # [characters + 1, size]
    hidden: Matrix  # [2 * NEAR * size + 1, width]; the last row is the bias
    output: Matrix  # [width, size]


def padded(text: str) -> str:
    """With marks of a kind made one, and FAR stops at either end."""
    return f"{STOP * FAR}{text.translate(_ALIKE)}{STOP * FAR}"


def around(text: str, position: int) -> tuple[str, str]:
    """The FAR characters of padded text on either side of a place."""
    left, right = text[max(position - FAR, 0) : position], text[position + 1 : position + FAR + 1]
    return left.translate(_ALIKE).rjust(FAR, STOP), right.translate(_ALIKE).ljust(FAR, STOP)


class Encoder:
    def __init__(self, weights: Weights) -> None:
        self._rows = {character: row for row, character in enumerate(weights.characters, 1)}
        self._embeddings, self._output = weights.embeddings.array(), weights.output.array()
        hidden = weights.hidden.array()
        self._hidden, self._bias = hidden[:-1], hidden[-1]
        self._stop = self._embeddings[self._rows[STOP]]

    def encode(self, left: str, right: str) -> np.ndarray:
        """[4 * size], from the FAR characters of padded text on either side of a place.

        Its parts are the word expected there, the two neighbours, and the topic.
        """
        text = left + right
        vectors = self._embeddings.take(list(map(self._rows.get, text, repeat(0))), axis=0)
        hidden = vectors[FAR - NEAR : FAR + NEAR].ravel().dot(self._hidden) + self._bias
        expected = np.maximum(hidden, 0, out=hidden).dot(self._output)
        stops = text.count(STOP)
        topic = (_EVERY_PLACE.dot(vectors) - stops * self._stop) * max(2 * FAR - stops, 1) ** -0.5
        return np.concatenate((expected, vectors[FAR - 1], vectors[FAR], topic))


@cache
def load_encoder() -> Encoder:
    return Encoder(msgspec.msgpack.decode(read_data("surroundings.msgpack"), type=Weights))
