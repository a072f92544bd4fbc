"""How loud speech is, and where it starts and ends."""

import numpy as np
from numpy.typing import NDArray

from kouji.audio.samples import Samples

SPEECH_LEVEL = 0.08  # Active RMS of training data and of synthesis: -22 dB re full scale.
_FRAME = 320  # samples: 20 ms at 16 kHz, and near enough at other rates
PEAK = 0.99  # the most that levelling lets a sample reach
ACTIVE_DECIBELS = 25  # Frames further below the loudest are pauses.


def _frame_power(samples: Samples) -> NDArray[np.float32]:
    filling = np.zeros(-len(samples) % _FRAME, samples.dtype)  # np.pad costs 4% of a short word.
    frames = np.concatenate([samples, filling]).reshape(-1, _FRAME)
    return np.einsum("ij,ij->i", frames, frames) / np.float32(_FRAME)


def _within(power: NDArray[np.float32], decibels: float) -> NDArray[np.bool_]:
    return power >= power.max() * 10 ** (-decibels / 10)


def active_rms(samples: Samples) -> float:
    """RMS of the frames near the loudest in level, so that pauses do not lower it."""
    power = _frame_power(samples)
    return float(np.sqrt(power[_within(power, ACTIVE_DECIBELS)].mean()))


def set_level(samples: Samples, level: float = SPEECH_LEVEL) -> Samples:
    """Scale to an active RMS of `level`, or as near as is possible without clipping."""
    rms = active_rms(samples)
    if rms == 0:
        return samples
    return samples * np.float32(min(level / rms, PEAK / np.abs(samples).max()))


def speech_span(samples: Samples, decibels: float = 30) -> tuple[int, int]:
    """Start and end, in samples, of the frames within `decibels` of the loudest."""
    loud = np.flatnonzero(_within(_frame_power(samples), decibels))
    return int(loud[0]) * _FRAME, min(len(samples), (int(loud[-1]) + 1) * _FRAME)
