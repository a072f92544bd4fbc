"""Make speech louder or softer without clipping it."""

import numpy as np

from kouji.audio.samples import Samples

_BLOCK = 160  # samples: about one period of a voice
_CEILING = 0.98


def amplify(samples: Samples, decibels: float) -> Samples:
    """Scale by `decibels`, easing the gain down around any peak that would pass full scale."""
    louder = samples * np.float32(10 ** (decibels / 20))
    if np.abs(louder).max() <= _CEILING:
        return louder
    blocks = np.pad(np.abs(louder), (_BLOCK, _BLOCK + -len(louder) % _BLOCK)).reshape(-1, _BLOCK)
    peaks = blocks.max(axis=1).clip(min=_CEILING)
    # The gain at an edge suits the blocks on both sides, so the line between edges is safe too.
    gains = _CEILING / np.maximum(peaks[:-1], peaks[1:])
    eased = np.interp(np.arange(len(louder)), np.arange(len(gains)) * _BLOCK, gains)
    return louder * eased.astype(np.float32)
