"""A transcript as a chain of hidden Markov states, and a path through it as token durations."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kouji.corpus.transcripts import Spoken
from kouji.corpus.viterbi import best_path
from kouji.text.phones import (
    END,
    ENGLISH_CONSONANTS,
    ENGLISH_VOWELS,
    FINALS,
    INITIALS,
    PAUSE,
    PHONES,
    START,
    silence,
    syllable_tokens,
)

SILENCE = 0  # The one state that START, PAUSE and END share.
MIN_PAUSE = 5  # frames, 80 ms; a shorter silence is the closure of the next consonant
PAUSE_COST = 12.0  # log likelihood
KEPT_SILENCE = (6, 10)  # frames, before and after a clip's speech

_LENGTHS = dict.fromkeys(INITIALS, 2) | {"'": 1} | dict.fromkeys(FINALS, 3)
_LENGTHS |= dict.fromkeys(ENGLISH_VOWELS, 2) | dict.fromkeys(ENGLISH_CONSONANTS, 2)
_STATES = {
    phone: range(end - length + 1, end + 1)
    for (phone, length), end in zip(_LENGTHS.items(), accumulate(_LENGTHS.values()), strict=True)
}
STATE_COUNT = 1 + sum(_LENGTHS.values())
FIRST_ENGLISH_STATE = _STATES[ENGLISH_VOWELS[0]].start


class Alignment(NamedTuple):
    tokens: NDArray[np.uint8]  # [tokens, 3]: phone, tone, boundary
    durations: NDArray[np.int16]  # [tokens], frames

    def trimmed(self) -> NDArray[np.int16]:
        """The durations without long silences at the edges."""
        durations = self.durations.copy()
        durations[[0, -1]] = durations[[0, -1]].clip(max=KEPT_SILENCE)
        return durations


class Chain:
    """START, then each syllable's states with an optional pause between syllables, then END."""

    def __init__(self, syllables: list[Spoken]) -> None:
        tokens = [silence(START)]
        for syllable in syllables:
            tokens += [*syllable_tokens(*syllable), silence(PAUSE)]
        tokens[-1] = silence(END)
        states = [_STATES.get(PHONES[token.phone], [SILENCE]) for token in tokens]
        self._tokens = np.array(tokens, np.uint8)
        self._is_pause = self._tokens[:, 0] == silence(PAUSE).phone
        self._token_of_state = np.repeat(np.arange(len(tokens)), [len(own) for own in states])
        self._optional = self._is_pause[self._token_of_state]
        self.states = np.concatenate(states)
        self.min_frames = int((~self._optional).sum())

    def search(self, log_likelihood: NDArray[np.float32]) -> NDArray[np.int64]:
        """Each frame's place in the chain, given scores [frames, STATE_COUNT]."""
        return best_path(log_likelihood.take(self.states, axis=1), self._optional, PAUSE_COST)

    def alignment(self, path: NDArray[np.int64]) -> Alignment:
        durations = np.bincount(self._token_of_state[path], minlength=len(self._tokens))
        too_short = self._is_pause & (durations < MIN_PAUSE)
        durations[np.flatnonzero(too_short) + 1] += durations[too_short]
        return Alignment(self._tokens[~too_short], durations[~too_short].astype(np.int16))
