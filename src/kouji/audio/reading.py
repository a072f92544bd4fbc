"""Audio files of any rate, channel count and libsndfile format, to samples."""

from pathlib import Path

import numpy as np
import soundfile

from kouji.audio.samples import SAMPLE_RATE, Samples, resample
from kouji.errors import AudioError
from kouji.files import PathLike


def read_audio(path: PathLike, max_seconds: float = float("inf")) -> Samples:
    """Read a file as mono 16 kHz samples. One over `max_seconds` is refused before decoding."""
    try:
        with Path(path).open("rb") as stream, soundfile.SoundFile(stream) as sound:
            rate = sound.samplerate
            if (seconds := sound.frames / rate) > max_seconds:
                raise AudioError(f"{path} lasts {seconds:.0f} s; the limit is {max_seconds:.0f} s")
            channels = sound.read(dtype="float32", always_2d=True)
    except OSError as error:
        raise AudioError(f"cannot read {path}: {error.strerror}") from error
    except soundfile.LibsndfileError as error:
        raise AudioError(f"cannot read {path} as audio: {error.error_string}") from error
    if not len(channels):
        raise AudioError(f"{path} holds no audio")
    if not np.isfinite(channels).all():
        raise AudioError(f"{path} holds samples that are not finite")
    return resample(channels.mean(axis=1), rate, SAMPLE_RATE)
