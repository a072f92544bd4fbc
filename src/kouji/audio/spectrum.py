"""The mel scale, and how much of the spectrum a recording fills."""

import numpy as np
from numpy.typing import NDArray

from kouji.audio.samples import ANALYSIS_RATE, Samples

# Slaney's scale is linear below 1 kHz, which is 15 mels, and logarithmic above.
_KNEE_HZ, _KNEE_MELS, _LOG_STEP = 1000, 15, np.log(6.4) / 27
_BANDWIDTH_WINDOW = 512  # samples
_EMPTY_DECIBELS = 70  # under the strongest band; the faintest speech is 10 to 20 dB above this


def mel_filters(fft_size: int, bands: int, rate: int = ANALYSIS_RATE) -> NDArray[np.float32]:
    """Triangles of equal area from 0 Hz to Nyquist, [fft_size // 2 + 1, bands]."""
    top = _KNEE_MELS + np.log(rate / 2 / _KNEE_HZ) / _LOG_STEP
    mels = np.linspace(0, top, bands + 2)
    above_knee = np.exp((mels - _KNEE_MELS) * _LOG_STEP)
    corners = _KNEE_HZ * np.where(mels < _KNEE_MELS, mels / _KNEE_MELS, above_knee)
    bins = np.fft.rfftfreq(fft_size, 1 / rate)
    triangles = [
        np.interp(bins, [low, centre, high], [0, 2 / (high - low), 0])
        for low, centre, high in np.lib.stride_tricks.sliding_window_view(corners, 3)
    ]
    return np.stack(triangles, axis=1).astype(np.float32)


def bandwidth(samples: Samples, rate: int) -> float:
    """The frequency in Hz above which a codec or a lower rate has left nothing."""
    frames = np.pad(samples, (0, -len(samples) % _BANDWIDTH_WINDOW)).reshape(-1, _BANDWIDTH_WINDOW)
    power = np.square(np.abs(np.fft.rfft(frames * np.blackman(_BANDWIDTH_WINDOW)))).mean(axis=0)
    filled = np.flatnonzero(power >= power.max() * 10 ** (-_EMPTY_DECIBELS / 10))
    return float(filled[-1] * rate / _BANDWIDTH_WINDOW)
