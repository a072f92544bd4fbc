"""One recording to the arrays that alignment and training need, kept so that work resumes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import scipy.fft
import scipy.signal
from joblib import Parallel, delayed
from numpy.typing import NDArray

from kouji.audio import Samples, read_audio, resample, set_level
from kouji.audio.spec import ANALYSIS, AudioSpec
from kouji.audio.spectrum import mel_filters
from kouji.corpus.cache import FULL_SCALE, Arrays, ClipCache, recording_key
from kouji.corpus.contents import MAX_SECONDS, MIN_SECONDS
from kouji.corpus.pitch import track_pitch
from kouji.corpus.sound import clipped_share
from kouji.errors import AudioError

_WINDOW = 512  # samples
_MEL = mel_filters(_WINDOW, 40)
_RUMBLE_HZ = 40


class Analysis(NamedTuple):
    samples: NDArray[np.int16]  # [frames * hop], levelled
    pitch: NDArray[np.float32]  # [frames], Hz
    voiced: NDArray[np.bool_]  # [frames]
    active: NDArray[np.bool_]  # [frames], whether the frame is loud enough to be speech
    cepstra: NDArray[np.float16]  # [frames, 13]
    clipped: NDArray[np.float64] = np.zeros(1)  # share of samples; format 1 did not measure it

    @classmethod
    def load(cls, data: Path, key: str) -> Self:
        return cls(**ClipCache(data).load(key))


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
        clipped=np.array([clipped_share(whole_frames, audio.rate)]),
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

    A fault of the file is returned rather than raised, so that it does not stop the other workers.
    """

    def work_out() -> Arrays:
        return analyse(read_audio(audio, MAX_SECONDS, spec.rate), spec)._asdict()

    try:
        return ClipCache(data).keep(f"{recording_key(audio)}-{spec.rate}", work_out)
    except AudioError as error:
        return error


def analyse_files(files: Iterable[Path], data: Path, spec: AudioSpec) -> Iterator[str | AudioError]:
    """`analyse_file` on all cores, in order."""
    # Workers outlive a call, and keep the working folder that they started in.
    tasks = (delayed(analyse_file)(file.absolute(), data.absolute(), spec) for file in files)
    return Parallel(-1, return_as="generator")(tasks)
