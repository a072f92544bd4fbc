"""How quiet the pauses inside speech are, and whether they hum."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import parselmouth
from scipy import ndimage

from kouji.audio import ANALYSIS_RATE, Samples, active_rms, speech_span
from kouji.synthesis import Speech

Span = tuple[float, float]  # seconds

_SHORTEST = 0.2  # seconds; longer than a stop's closure, shorter than a comma
_MARGIN = 0.05  # seconds at each end, where the speech dies away and begins
_WINDOW = ANALYSIS_RATE // 50  # samples
_QUIET = 0.1  # of the speech's RMS: -20 dB
_SILENT = 1e-5  # of the speech's RMS: digital silence counts as -100 dB
_LOWEST_HUM, _HIGHEST_HUM = 45, 1000  # Hz; takes in the mains and any voice


class Pause(NamedTuple):
    level: float  # dB relative to the speech
    hum: float  # the share of its frames that are periodic, however faint


def rendered_pauses(chunks: Iterable[Speech]) -> list[Span]:
    """The gaps between syllables of one utterance. Those between utterances are mere zeros."""
    neighbours = (pair for chunk in chunks for pair in pairwise(chunk.timings))
    gaps = ((before.end_seconds, after.start_seconds) for before, after in neighbours)
    return [(start, end) for start, end in gaps if end - start >= _SHORTEST]


def quiet_stretches(samples: Samples) -> list[Span]:
    """The pauses of a clip that has no timings, found by their level."""
    first, last = speech_span(samples, decibels=20)
    power = ndimage.uniform_filter1d(np.square(samples[first:last], dtype=float), _WINDOW)
    runs, _ = ndimage.label(power < (_QUIET * active_rms(samples)) ** 2)
    return [
        ((first + run.start) / ANALYSIS_RATE, (first + run.stop) / ANALYSIS_RATE)
        for (run,) in ndimage.find_objects(runs)
        if run.stop - run.start >= _SHORTEST * ANALYSIS_RATE
    ]


def measure_pauses(samples: Samples, spans: Sequence[Span]) -> list[Pause]:
    if not (speech_rms := active_rms(samples)):
        return []
    middles = (
        samples[round((start + _MARGIN) * ANALYSIS_RATE) : round((end - _MARGIN) * ANALYSIS_RATE)]
        for start, end in spans
    )
    # The deviation leaves out a constant offset, which cannot be heard.
    return [
        Pause(
            float(20 * np.log10(max(float(middle.std()) / speech_rms, _SILENT))), _periodic(middle)
        )
        for middle in middles
    ]


def _periodic(samples: Samples) -> float:
    track = parselmouth.Sound(samples.astype(np.float64), ANALYSIS_RATE).to_pitch_ac(
        time_step=0.01, pitch_floor=_LOWEST_HUM, pitch_ceiling=_HIGHEST_HUM, silence_threshold=0.0
    )
    return float(np.mean(track.selected_array["frequency"] > 0))
