"""Read, write, resample and level audio."""

from kouji.audio.level import SPEECH_LEVEL, active_rms, set_level, speech_span
from kouji.audio.reading import read_audio
from kouji.audio.samples import ANALYSIS_RATE, Samples, resample

__all__ = [
    "ANALYSIS_RATE",
    "SPEECH_LEVEL",
    "Samples",
    "active_rms",
    "read_audio",
    "resample",
    "set_level",
    "speech_span",
]
