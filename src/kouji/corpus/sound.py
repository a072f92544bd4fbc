"""How noisy a clip is, and how much of it is clipped."""

import numpy as np
import scipy.fft

from kouji.audio import Samples

_WINDOW_SECONDS = 0.032
_BAND_EDGES = (100, 350, 600, 900, 1300, 1800, 2500, 3500, 5000, 7500)  # Hz
_QUIET_PERCENTILE = 8
_QUIET_TO_MEAN = 2.0  # In steady noise, that percentile of a band's power is about half its mean.
_BEST_RATIO = 1e8  # Digital silence has no level.
_LEVELS, _FIRST_HIGH_LEVEL = 16, 6
_STEADY_VOWEL_SECONDS = 0.025  # A drawn-out syllable makes a pile of up to this many samples.


def signal_to_noise(samples: Samples, rate: int) -> float:
    """Decibels by which the speech stands above the steady noise.

    Each band is quiet at some time, if not all at once, so the clip needs no pause.
    """
    size = round(_WINDOW_SECONDS * rate)
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    frames = frames[frames.any(axis=1)]  # Padding would hide the noise under the speech.
    power = np.square(np.abs(scipy.fft.rfft(frames * np.hanning(size).astype(np.float32))))
    edges = np.round(np.multiply(_BAND_EDGES, _WINDOW_SECONDS)).astype(int)
    bands = np.add.reduceat(power, edges, axis=1)[:, :-1]
    noise = _QUIET_TO_MEAN * np.percentile(bands, _QUIET_PERCENTILE, axis=0).sum()
    total = bands.sum(axis=1)
    speech = total[total >= np.median(total)].mean() - noise
    return float(10 * np.log10(np.clip(speech / (noise + 1e-20), 0.1, _BEST_RATIO)))


def clipped_share(samples: Samples, rate: int) -> float:
    """The share of samples that are piled up at a high level.

    Natural speech has ever fewer samples at each higher level. The pile outlasts a change of gain,
    rate or codec, where a count of samples at full scale would not.
    """
    sizes = np.abs(samples)
    counts, _ = np.histogram(sizes, _LEVELS, (0, np.percentile(sizes, 99.8)))
    piled = (counts - np.minimum.accumulate(counts))[_FIRST_HIGH_LEVEL:].sum()
    return float(max(0, piled - _STEADY_VOWEL_SECONDS * rate) / len(samples))
