"""Scoring a recording of any length from end to end, one window at a time."""

from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import NamedTuple

import numpy as np

from kouji.audio import ANALYSIS_RATE, Samples
from kouji.audio.finding import audio_files
from kouji.audio.reading import stream_audio
from kouji.detection.clips import printable
from kouji.detection.detector import Detector
from kouji.errors import AudioError, KoujiError
from kouji.files import PathLike, Record
from kouji.progress import track

_DEFAULT_WINDOW = 4 * ANALYSIS_RATE  # For a detector that takes any length.
_SILENT_PEAK = 1e-4  # -80 dB re full scale


class Window(Record, frozen=True):
    start: float  # seconds
    end: float
    score: float


class Scan(Record, frozen=True):
    """One recording's scores."""

    file: str
    seconds: float
    score: float  # The mean over the windows.
    lowest: Window  # A short synthetic passage shows here, though it barely moves the mean.
    windows: list[Window]  # Those that hold only digital silence are left out.


class Failure(Record, frozen=True):
    """A file that was not scored."""

    file: str
    reason: str


class _Excerpt(NamedTuple):
    start: int  # samples
    samples: Samples


def _excerpts(blocks: Iterable[Samples], length: int) -> Iterator[_Excerpt]:
    """Consecutive windows. The last reaches back to be whole, rather than being padded."""
    previous = pending = np.zeros(0, np.float32)
    start = 0
    for block in blocks:
        pending = np.concatenate([pending, block])
        while len(pending) >= length:
            previous, pending = pending[:length], pending[length:]
            yield _Excerpt(start, previous)
            start += length
    if len(pending):
        last = np.concatenate([previous, pending])[-length:]
        yield _Excerpt(start + len(pending) - len(last), last)


def scan_file(detector: Detector, path: PathLike) -> Scan:
    """Score every part of a recording, holding only a few seconds of it at a time."""
    windows, end = [], 0.0
    for start, samples in _excerpts(stream_audio(path), detector.input_samples or _DEFAULT_WINDOW):
        end = (start + len(samples)) / ANALYSIS_RATE
        if np.abs(samples).max() > _SILENT_PEAK:
            windows.append(Window(start / ANALYSIS_RATE, end, detector.score(samples)))
    if not windows:
        raise AudioError(f"{path} is silent")
    mean = fmean(window.score for window in windows)
    return Scan(printable(path), end, mean, min(windows, key=lambda w: w.score), windows)


def scan_files(detector: Detector, paths: Iterable[PathLike]) -> Iterator[Scan | Failure]:
    """Scan files and folders. One that fails does not stop the rest."""
    files = []
    for path in paths:
        try:
            files += audio_files(path)
        except KoujiError as error:
            yield Failure(printable(path), printable(str(error)))
    for file in track(files, "Scoring"):
        try:
            yield scan_file(detector, file)
        except KoujiError as error:
            yield Failure(printable(file), printable(str(error)))
