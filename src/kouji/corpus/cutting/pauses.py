"""Where to cut a recording so that each piece is about a sentence."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import scipy.ndimage
import scipy.signal
from numpy.typing import NDArray

from kouji.audio import ANALYSIS_RATE, Samples

type Span = tuple[float, float]  # seconds

_FRAME_RATE = 100  # So every length below is in hundredths of a second.
_SHORTEST, _LONGEST = 200, 1200  # of the speech in a piece, where the pauses allow
_SENTENCE_PAUSE, _LONG_PAUSE = 45, 100
_LEAD, _TAIL = 20, 30  # of a pause, kept before and after the speech
_SURROUNDINGS = 800  # in which the levels of speech and noise are taken to be steady
_LEAST_SPEECH = 12


def find_pieces(blocks: Iterable[Samples]) -> list[Span]:
    """The pieces of speech in consecutive blocks of 16 kHz samples."""
    level = _decibels(blocks)
    if len(level) < _LEAST_SPEECH:
        return []
    loud = np.percentile(level, 99)
    nearby_loud = np.maximum(scipy.ndimage.maximum_filter1d(level, _SURROUNDINGS), loud - 15)
    nearby_quiet = scipy.ndimage.minimum_filter1d(level, _SURROUNDINGS)
    speaks = level > np.maximum(nearby_loud - 35, nearby_quiet + 8).clip(max=loud - 3)
    runs = np.flatnonzero(np.diff(speaks, prepend=False, append=False)).reshape(-1, 2)
    passages = np.split(runs, np.flatnonzero(runs[1:, 0] - runs[:-1, 1] >= _LONG_PAUSE) + 1)
    # A click is too short to be speech, and a breath too faint.
    is_strong = speaks & (level > nearby_loud - 18)
    pieces = [
        (start, end)
        for passage in filter(len, passages)
        for start, end in _divide(passage, level)
        if is_strong[start:end].sum() >= _LEAST_SPEECH
    ]
    middles = [0, *((end + start) / 2 for (_, end), (start, _) in pairwise(pieces)), len(level)]
    return [
        (max(start - _LEAD, before) / _FRAME_RATE, min(end + _TAIL, after) / _FRAME_RATE)
        for (start, end), (before, after) in zip(pieces, pairwise(middles), strict=False)
    ]


def _decibels(blocks: Iterable[Samples]) -> NDArray[np.float64]:
    """Each frame's level without rumble and hum, smoothed over three frames."""
    size = ANALYSIS_RATE // _FRAME_RATE
    high_pass = scipy.signal.butter(2, 120, "highpass", fs=ANALYSIS_RATE, output="sos")
    state, rest, powers = np.zeros((len(high_pass), 2)), np.zeros(0), [np.zeros(0)]
    for block in filter(len, blocks):
        filtered, state = scipy.signal.sosfilt(high_pass, block, zi=state)
        samples = np.concatenate([rest, filtered])
        whole, rest = np.split(samples, [len(samples) // size * size])
        powers.append(np.square(whole).reshape(-1, size).mean(axis=1))
    return 10 * np.log10(scipy.ndimage.convolve1d(np.concatenate(powers), np.ones(3) / 3) + 1e-12)


def _divide(runs: NDArray[np.intp], level: NDArray[np.float64]) -> Iterator[tuple[int, int]]:
    """Cut runs of speech [runs, 2] at their longest pause, and each half likewise."""
    pending = [runs]
    while pending:
        runs = pending.pop()
        start, end = int(runs[0, 0]), int(runs[-1, 1])
        leaves_enough = np.minimum(runs[:-1, 1] - start, end - runs[1:, 0]) >= _SHORTEST
        pauses = np.append((runs[1:, 0] - runs[:-1, 1]) * leaves_enough, 0)
        if pauses.max() >= (1 if end - start > _LONGEST else _SENTENCE_PAUSE):
            pending += reversed(np.split(runs, [pauses.argmax() + 1]))
            continue
        while end - start > 2 * _LONGEST:  # Music or noise fills the pauses.
            cut = start + _SHORTEST + int(level[start + _SHORTEST : start + _LONGEST].argmin())
            yield start, cut
            start = cut
        yield start, end
