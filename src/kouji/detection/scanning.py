"""Judging a recording of any length by its parts, and each side of a call apart."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, groupby
from statistics import fmean

from kouji.audio import ANALYSIS_RATE, Samples
from kouji.audio.finding import audio_files
from kouji.audio.reading import distinct_channels, stream_audio
from kouji.detection.clips import printable
from kouji.detection.detector import Detector
from kouji.detection.parts import parts_for
from kouji.detection.speech import TOO_LITTLE_SPEECH
from kouji.errors import AudioError, DetectorError, KoujiError
from kouji.files import PathLike, Record
from kouji.progress import track

_PARTS_HELD = 4  # And scored as one batch.


class Window(Record, frozen=True):
    start: float  # seconds
    end: float
    score: float
    channel: int = 0  # From 1, where channels are scored apart.


class Scan(Record, frozen=True):
    """One recording's scores."""

    file: str
    seconds: float
    score: float  # The mean over the suspect windows if there are any, or else over all.
    lowest: Window
    suspect: list[Window]  # Runs of windows that together lie below the threshold.
    windows: list[Window]  # Those that hold nothing to judge are left out.


class Failure(Record, frozen=True):
    """A file that was not scored."""

    file: str
    reason: str


def _runs_below(windows: Sequence[Window], threshold: float, toll: float) -> Iterator[slice]:
    """The runs whose shortfalls under `threshold` add up to `toll` or more, by the CUSUM test."""
    start = end = 0
    total = best = 0.0
    for index, window in enumerate(windows, start=1):
        total += threshold - window.score
        if total >= best:
            best, end = total, index
        if total < max(0, best - toll) or index == len(windows):
            if best >= toll and end > start:
                yield slice(start, end)
            start, total, best = index, 0.0, 0.0


def _suspect_runs(detector: Detector, windows: list[Window]) -> list[list[Window]]:
    threshold = detector.threshold
    if threshold is None:
        return []
    # Among n genuine parts, some fall below any threshold by chance. A likelihood ratio n times
    # as strong keeps a long recording from being suspected more often than a short one.
    seems_genuine = fmean(window.score for window in windows) > threshold
    toll = math.log(len(windows)) if detector.calibrated and seems_genuine else 0
    channels = [list(own) for _, own in groupby(windows, key=lambda window: window.channel)]
    return [own[run] for own in channels for run in _runs_below(own, threshold, toll)]


def scan_file(detector: Detector, path: PathLike) -> Scan:
    """Score every part of a recording, holding only a few parts at a time."""
    windows, seconds, has_sound = [], 0.0, False

    def measured(blocks: Iterable[Samples]) -> Iterator[Samples]:
        nonlocal seconds, has_sound
        length = 0
        for block in blocks:
            length += len(block)
            has_sound = has_sound or bool(block.any())
            yield block
        seconds = length / ANALYSIS_RATE

    for channel in distinct_channels(path) or [None]:
        parts = parts_for(detector, measured(stream_audio(path, channel=channel)))
        number = 0 if channel is None else channel + 1
        for batch in batched(parts, _PARTS_HELD, strict=False):
            try:
                scores = detector.score_heard([part.samples for part in batch])
            except DetectorError as error:
                raise DetectorError(f"{path}: {error}") from error
            windows += [
                Window(part.start / ANALYSIS_RATE, part.end / ANALYSIS_RATE, score, number)
                for part, score in zip(batch, scores, strict=True)
            ]
    if not windows:
        lacks_speech = has_sound and detector.hears != "anything"
        raise AudioError(
            f"cannot judge {path}: {TOO_LITTLE_SPEECH if lacks_speech else 'it is silent'}"
        )
    runs = _suspect_runs(detector, windows)
    return Scan(
        file=printable(path),
        seconds=seconds,
        score=fmean(window.score for run in runs or [windows] for window in run),
        lowest=min(windows, key=lambda window: window.score),
        suspect=[
            Window(run[0].start, run[-1].end, fmean(w.score for w in run), run[0].channel)
            for run in runs
        ],
        windows=windows,
    )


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
