"""How far pitch moves within a clip, and where it ends."""

import numpy as np
from numpy.typing import NDArray

from kouji.audio import ANALYSIS_RATE, Samples
from kouji.audio.spec import ANALYSIS
from kouji.corpus.pitch import track_pitch
from kouji.errors import AudioError
from kouji.synthesis import Speech

_SHORTEST = ANALYSIS_RATE // 10  # samples; Praat refuses a clip shorter than its window
_QUARTILES_APART = 1.349  # standard deviations, in a normal distribution


def pitch_spread(samples: Samples) -> float | None:
    """The deviation of the voiced frames' pitch in semitones, or None if none is voiced.

    It is estimated from the quartiles, which a few frames in the wrong octave hardly move.
    """
    if not len(semitones := _voiced_semitones(samples)):
        return None
    low, high = np.percentile(semitones, [25, 75])
    return float((high - low) / _QUARTILES_APART)


def final_rise(question: Speech, statement: Speech) -> float | None:
    """Semitones by which the question's last syllable is higher; None if either is unvoiced."""
    asked, stated = (
        _voiced_semitones(speech.samples, speech.timings[-1].start_seconds)
        for speech in (question, statement)
    )
    return float(np.median(asked) - np.median(stated)) if len(asked) and len(stated) else None


def _voiced_semitones(samples: Samples, from_seconds: float = 0.0) -> NDArray[np.float32]:
    """[voiced frames], above 1 Hz."""
    if len(samples) < _SHORTEST:
        return np.zeros(0, np.float32)
    try:
        pitch = track_pitch(samples, ANALYSIS)
    except AudioError:
        return np.zeros(0, np.float32)
    first = round(from_seconds * ANALYSIS.frame_rate)
    return 12 * np.log2(pitch.hertz[first:][pitch.voiced[first:]])
