"""The frame rate and mel scale that prepared data and every model share."""

import numpy as np
from numpy.typing import NDArray

from kouji.audio.samples import SAMPLE_RATE

HOP = 256  # samples in a frame
FRAME_RATE = SAMPLE_RATE / HOP  # frames a second

# Slaney's scale is linear below 1 kHz, which is 15 mels, and logarithmic above.
_KNEE_HZ, _KNEE_MELS, _LOG_STEP = 1000, 15, np.log(6.4) / 27


def mel_filters(fft_size: int, bands: int) -> NDArray[np.float32]:
    """Triangles of equal area from 0 Hz to Nyquist, [fft_size // 2 + 1, bands]."""
    top = _KNEE_MELS + np.log(SAMPLE_RATE / 2 / _KNEE_HZ) / _LOG_STEP
    mels = np.linspace(0, top, bands + 2)
    above_knee = np.exp((mels - _KNEE_MELS) * _LOG_STEP)
    corners = _KNEE_HZ * np.where(mels < _KNEE_MELS, mels / _KNEE_MELS, above_knee)
    bins = np.fft.rfftfreq(fft_size, 1 / SAMPLE_RATE)
    triangles = [
        np.interp(bins, [low, centre, high], [0, 2 / (high - low), 0])
        for low, centre, high in np.lib.stride_tricks.sliding_window_view(corners, 3)
    ]
    return np.stack(triangles, axis=1).astype(np.float32)
