"""The one form that audio has inside Kouji: mono float32, full scale ±1."""

import numpy as np
import soxr
from numpy.typing import NDArray

# Hz. Detectors and measuring models hear this rate, whatever that of the speech.
ANALYSIS_RATE = 16_000

Samples = NDArray[np.float32]


def resample(samples: Samples, from_rate: float, to_rate: float) -> Samples:
    return samples if from_rate == to_rate else soxr.resample(samples, from_rate, to_rate)
