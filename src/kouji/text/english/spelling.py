"""Phones from spelling alone, for words that no list has.

A small network gives each letter none, one or two phones. It sees the letters around it and what
it has chosen for the next few, and works from the end, because English stress counts from there.
"""

from functools import cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from kouji.text.dictionary import read_data
from kouji.text.english.arpabet import Phones, is_vowel

FILE = "english_spelling.npz.gz"
REACH = 7  # letters seen on either side
HISTORY = 4  # choices seen
LAYERS = 3
# One table embeds every input: the word's edge, the letters, whether the primary stress has been
# placed, and then the choices.
EDGE, UNSTRESSED, STRESSED, FIRST_CHOICE = 0, 27, 28, 29
_BEAM = 6


def letter_windows(word: str) -> NDArray[np.int64]:
    """[letters, 2 * REACH + 1] inputs, for a word of a to z."""
    padded = np.array([EDGE] * REACH + [ord(c) - ord("a") + 1 for c in word] + [EDGE] * REACH)
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * REACH + 1)


class SpellingModel:
    def __init__(self, stored: bytes) -> None:
        arrays = np.load(BytesIO(stored))
        self._choices: list[Phones] = [tuple(choice.split()) for choice in arrays["choices"]]
        self._stresses = np.array(["1" in choice for choice in arrays["choices"]])
        self._embedding = arrays["embedding"]
        self._layers = [
            (arrays[f"weight{n}"] * arrays[f"scale{n}"], arrays[f"bias{n}"]) for n in range(LAYERS)
        ]

    def _log_probabilities(self, inputs: NDArray[np.int64]) -> NDArray[np.float32]:
        """[beam, inputs] to [beam, choices]."""
        hidden = self._embedding[inputs].reshape(len(inputs), -1)
        for weight, bias in self._layers:
            logits = hidden @ weight + bias
            hidden = np.maximum(logits, 0)
        logits -= logits.max(axis=1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

    def phones(self, word: str) -> Phones | None:
        """The likeliest phones with one primary stress, or None if they would have no vowel."""
        chosen = np.full((1, HISTORY), EDGE)  # for the letters so far, the latest first
        scores, stressed = np.zeros(1), np.zeros(1, bool)
        for window in letter_windows(word)[::-1]:
            inputs = np.column_stack(
                [np.tile(window, (len(chosen), 1)), chosen[:, :HISTORY], UNSTRESSED + stressed]
            )
            totals = scores[:, None] + self._log_probabilities(inputs)
            totals[np.outer(stressed, self._stresses)] = -np.inf
            kept, choices = np.divmod(np.argsort(-totals, axis=None)[:_BEAM], totals.shape[1])
            scores, stressed = totals[kept, choices], stressed[kept] | self._stresses[choices]
            chosen = np.column_stack([FIRST_CHOICE + choices, chosen[kept]])
        best = chosen[stressed.argmax(), : len(word)] - FIRST_CHOICE
        phones = tuple(phone for choice in best for phone in self._choices[choice])
        return phones if any(map(is_vowel, phones)) else None


@cache
def load_spelling_model() -> SpellingModel:
    return SpellingModel(read_data(FILE))
