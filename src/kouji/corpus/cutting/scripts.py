"""Which words of a script or of subtitles each piece of a recording says.

Pieces are matched by their sound. So subtitles may be out of step, and the reader may skip,
repeat or reorder passages.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, starmap
from pathlib import Path

import numba
import numpy as np
import pysubs2
from numpy.typing import NDArray

from kouji.corpus.aligner import Scores, align
from kouji.corpus.chain import PAUSE_COST, SILENCE, Chain
from kouji.corpus.judging import fits_at_all
from kouji.corpus.layouts.loose import SUBTITLE_SUFFIXES
from kouji.corpus.layouts.recording import CHINESE
from kouji.corpus.transcripts import Spoken
from kouji.errors import CorpusError, TextError
from kouji.files import read_text
from kouji.text import Boundary, Syllable, read

_BEHIND, _AHEAD = 60, 200  # syllables around the last piece's end, where the next is sought first
_PATIENCE = 12  # After so many misses in a row, only one piece in so many is sought everywhere.
# Readers seldom pause where nothing is written between two syllables, and hardly within a word.
_UNMARKED_EDGE_COST, _WORD_SPLITTING_COST = 70.0, 120.0  # log likelihood
_SOUND_NOTE = re.compile(r"\[[^]]*]|【[^】]*】|^\s*[(（][^)）]*[)）]\s*$")  # such as [音乐]
_OPENING_MARKS = " “‘「『《（([【"


def script_text(path: Path) -> str:
    """The words of a plain script or of subtitles, on one line."""
    text = read_text(path)
    if path.suffix.lower() in SUBTITLE_SUFFIXES:
        try:
            subtitles = pysubs2.SSAFile.from_string(text, format_=path.suffix.lower()[1:])
        except (pysubs2.Pysubs2Error, ValueError) as error:
            raise CorpusError(f"{path} cannot be read as subtitles: {error}") from error
        cues = [cue.plaintext.split("\n") for cue in sorted(subtitles) if cue.is_text]
        lines = [_SOUND_NOTE.sub("", line) for cue in cues for line in cue]
        chinese = list(filter(CHINESE.search, lines))
        is_translated = len(chinese) > len(cues) / 3 and len(lines) > 1.7 * len(chinese)
        text = " ".join(chinese if is_translated else lines)
    return " ".join(text.split())


class Script:
    def __init__(self, files: Sequence[Path]) -> None:
        self.name = ", ".join(file.name for file in files[:3]) + ", …" * (len(files) > 3)
        self._text = " ".join(map(script_text, files))
        try:
            self._syllables = read(self._text).syllables
        except TextError as error:
            raise CorpusError(f"{files[0]} has no words to match the recording to") from error
        self._spoken = [Spoken(syllable.pinyin, syllable.boundary) for syllable in self._syllables]
        self._states = Chain(self._spoken).states
        self._gaps = np.flatnonzero(self._states == SILENCE)  # The nth is before syllable n.
        self._edge_costs = np.full(len(self._states), np.inf)
        self._edge_costs[self._gaps] = [0, *starmap(_edge_cost, pairwise(self._syllables)), 0]
        self._said = np.zeros(len(self._spoken), bool)
        self._position = self._misses = 0

    def find(self, scores: Scores) -> str:
        """The words that a piece says, or "" if they are not here."""
        near = max(0, self._position - _BEHIND), min(len(self._spoken), self._position + _AHEAD)
        found = self._search(scores, *near)
        if not found and (self._misses < _PATIENCE or self._misses % _PATIENCE == 0):
            found = self._search(scores, 0, len(self._spoken))
        if not found:
            self._misses += 1
            return ""
        self._position, self._misses = found.stop, 0
        self._said[found.start : found.stop] = True
        return self._words(found.start, found.stop)

    def unsaid(self) -> list[str]:
        """The stretches that no piece has been found to say."""
        edges = np.flatnonzero(np.diff(self._said, prepend=True, append=True))
        return [self._words(first, last) for first, last in edges.reshape(-1, 2)]

    def _search(self, scores: Scores, first: int, last: int) -> range | None:
        places = slice(self._gaps[first], self._gaps[last] + 1)
        ends = best_stretch(scores, self._states[places], self._edge_costs[places], PAUSE_COST)
        first, last = np.searchsorted(self._gaps, np.add(ends, places.start))
        if first == last:
            return None
        _, fit = align(scores, Chain(self._spoken[first:last]))
        return range(first, last) if fits_at_all(fit) else None

    def _words(self, first: int, last: int) -> str:
        end = self._syllables[last].start if last < len(self._syllables) else len(self._text)
        end = max(end, self._syllables[last - 1].end)
        return self._text[self._syllables[first].start : end].rstrip(_OPENING_MARKS)


def _edge_cost(before: Syllable, after: Syllable) -> float:
    if before.end < after.start:
        return 0
    return _WORD_SPLITTING_COST if before.boundary == Boundary.NONE else _UNMARKED_EDGE_COST


@numba.njit(cache=True)
def best_stretch(
    scores: Scores, states: NDArray[np.int64], edge_costs: NDArray[np.float64], pause_cost: float
) -> tuple[int, int]:
    """The first and last places in a chain of the best path, which pays `edge_costs` at both.

    It is `viterbi.best_path` with open ends. Each state remembers only where its path began, so
    memory does not grow with the frames, and a whole book can be searched.
    """
    count = len(states)
    total = scores[0][states] - edge_costs
    began = np.arange(count)
    for frame in range(1, len(scores)):
        for place in range(count - 1, -1, -1):
            best, source = total[place], place
            if place >= 1:
                entering = total[place - 1] - (pause_cost if states[place] == SILENCE else 0.0)
                if entering > best:
                    best, source = entering, place - 1
            if place >= 2 and states[place - 1] == SILENCE and total[place - 2] > best:
                best, source = total[place - 2], place - 2
            total[place], began[place] = best + scores[frame, states[place]], began[source]
    last = int((total - edge_costs).argmax())
    return int(began[last]), last
