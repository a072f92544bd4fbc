"""One recording to the arrays that alignment and training need, kept so that work resumes."""

import hashlib
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import safetensors.numpy
import scipy.fft
import scipy.signal
from numpy.typing import NDArray

from kouji.audio import Samples, read_audio, resample, set_level
from kouji.audio.spec import ANALYSIS, AudioSpec
from kouji.audio.spectrum import mel_filters
from kouji.corpus.pitch import track_pitch
from kouji.errors import AudioError, FileError
from kouji.files import atomic, read_bytes

MIN_SECONDS, MAX_SECONDS = 0.2, 30
FULL_SCALE = 32767

_WINDOW = 512  # samples
_MEL = mel_filters(_WINDOW, 40)
_RUMBLE_HZ = 40


class Analysis(NamedTuple):
    samples: NDArray[np.int16]  # [frames * hop], levelled
    pitch: NDArray[np.float32]  # [frames], Hz
    voiced: NDArray[np.bool_]  # [frames]
    active: NDArray[np.bool_]  # [frames], whether the frame is loud enough to be speech
    cepstra: NDArray[np.float16]  # [frames, 13]

    @classmethod
    def load(cls, data: Path, key: str) -> Self:
        path = analysis_path(data, key)
        try:
            return cls(**safetensors.numpy.load(read_bytes(path)))
        except safetensors.SafetensorError as error:
            raise FileError(f"{path} is damaged; delete it and prepare again") from error


def analysis_path(data: Path, key: str) -> Path:
    return data / "clips" / key[:2] / f"{key}.safetensors"


def analyse(samples: Samples, audio: AudioSpec) -> Analysis:
    if len(samples) < MIN_SECONDS * audio.rate:
        raise AudioError(f"the audio is shorter than {MIN_SECONDS} s")
    whole_frames = samples[: len(samples) // audio.hop * audio.hop]
    high_pass = scipy.signal.butter(2, _RUMBLE_HZ, "highpass", fs=audio.rate, output="sos")
    samples = set_level(scipy.signal.sosfiltfilt(high_pass, whole_frames).astype(np.float32))
    # Pitch and alignment need no more than this, and so are alike at every rate.
    narrow = resample(samples, audio.rate, ANALYSIS.rate)
    pitch = track_pitch(narrow, ANALYSIS)
    decibels = 10 * np.log10(np.square(narrow).reshape(-1, ANALYSIS.hop).mean(axis=1) + 1e-10)
    quiet, loud = np.percentile(decibels, [5, 95])
    return Analysis(
        samples=np.round(samples * FULL_SCALE).astype(np.int16),
        pitch=pitch.hertz,
        voiced=pitch.voiced,
        active=pitch.voiced | (decibels > max(loud - 30, quiet + 5)),
        cepstra=_cepstra(narrow),
    )


def _cepstra(samples: Samples) -> NDArray[np.float16]:
    padded = np.pad(samples, (_WINDOW - ANALYSIS.hop) // 2)
    frames = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[:: ANALYSIS.hop]
    log_mel = np.log(np.abs(scipy.fft.rfft(frames * np.hanning(_WINDOW))) @ _MEL + 1e-6)
    # A floor 48 dB under each band's peak makes silence look alike in quiet and noisy rooms.
    log_mel = np.maximum(log_mel, np.percentile(log_mel, 98, axis=0) - 5.5)
    return scipy.fft.dct(log_mel, norm="ortho")[:, :13].astype(np.float16)


def analyse_file(audio: Path, data: Path, spec: AudioSpec) -> str | AudioError:
    """Store the file's analysis under `data`, unless it is there, and return its key.

    The key is a hash of the file, so an edited recording is never served stale. A fault of the
    file is returned rather than raised, so that it does not stop the other workers.
    """
    try:
        with audio.open("rb") as stream:
            key = hashlib.file_digest(stream, "sha256").hexdigest()[:24] + f"-{spec.rate}"
        if analysis_path(data, key).exists():
            return key
        analysis = analyse(read_audio(audio, MAX_SECONDS, spec.rate), spec)
    except OSError as error:
        return AudioError(f"cannot read {audio}: {error.strerror}")
    except AudioError as error:
        return error
    with atomic(analysis_path(data, key)) as scratch:
        scratch.write_bytes(safetensors.numpy.save(analysis._asdict()))
    return key
