"""The one form that audio has inside Kouji: mono float32 at 16 kHz, full scale ±1."""

import numpy as np
import soxr
from numpy.typing import NDArray

SAMPLE_RATE = 16_000  # Hz

Samples = NDArray[np.float32]


def resample(samples: Samples, from_rate: float, to_rate: float) -> Samples:
    return samples if from_rate == to_rate else soxr.resample(samples, from_rate, to_rate)
