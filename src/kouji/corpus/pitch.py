"""Pitch tracking by Praat's autocorrelation method."""

from typing import NamedTuple

import numpy as np
import parselmouth
from numpy.typing import NDArray

from kouji.audio import Samples
from kouji.audio.spec import AudioSpec
from kouji.errors import AudioError

_LOWEST, _HIGHEST = 55, 700  # Hz


class Pitch(NamedTuple):
    hertz: NDArray[np.float32]  # [frames], interpolated where unvoiced
    voiced: NDArray[np.bool_]  # [frames]


def track_pitch(samples: Samples, audio: AudioSpec) -> Pitch:
    """Pitch at the centre of each whole frame."""
    sound = parselmouth.Sound(samples.astype(np.float64), audio.rate)
    # A coarse pass finds the speaker's register; searching only near it avoids octave errors.
    coarse = sound.to_pitch_ac(time_step=0.05, pitch_floor=_LOWEST, pitch_ceiling=_HIGHEST)
    median = float(np.median(_voiced_points(coarse)[1]))
    fine = sound.to_pitch_ac(
        time_step=1 / audio.frame_rate,
        pitch_floor=max(_LOWEST, 0.58 * median),
        pitch_ceiling=2 * median,
        silence_threshold=0.02,
        voicing_threshold=0.38,
        octave_jump_cost=0.6,
    )
    times, hertz = _voiced_points(fine)
    centres = (np.arange(len(samples) // audio.hop) + 0.5) / audio.frame_rate
    voicing = np.interp(centres, fine.xs(), fine.selected_array["frequency"] > 0, left=0, right=0)
    contour = np.exp(np.interp(centres, times, np.log(hertz)))
    return Pitch(contour.astype(np.float32), voicing > 0.5)


def _voiced_points(track: parselmouth.Pitch) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    hertz = track.selected_array["frequency"]
    if not hertz.any():
        raise AudioError("no voiced speech in the audio")
    return track.xs()[hertz > 0], hertz[hertz > 0]
