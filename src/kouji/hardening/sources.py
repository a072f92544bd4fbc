"""Folders and corpus listings as labelled clips, with their speakers and texts."""

from dataclasses import replace
from pathlib import Path

from kouji.audio.finding import AUDIO_SUFFIXES
from kouji.corpus.layouts import SOLE_SPEAKER, Recording, read_corpus
from kouji.detection import Clip, clips_in
from kouji.detection.clips import printable
from kouji.detection.protocols import Trial
from kouji.errors import CorpusError
from kouji.files import PathLike


def _is_corpus(path: Path) -> bool:
    if path.is_file():
        return path.suffix.lower() not in AUDIO_SUFFIXES
    return (path / "metadata.csv").exists() or any(path.glob("*/content.txt"))


def _clip_of(recording: Recording, genuine: bool) -> Clip:
    if recording.fault:
        raise CorpusError(f"{recording.origin}: {recording.fault}")
    speaker = "" if recording.speaker == SOLE_SPEAKER else printable(recording.speaker)
    trial = Trial(printable(recording.audio), genuine, speaker, text=recording.text)
    return Clip(recording.audio, trial)


def clips_of_source(source: PathLike, *, genuine: bool) -> list[Clip]:
    """One class's clips from a folder of audio, or from a corpus that `kouji prepare` reads.

    Each source of fakes counts as one attack, named by its path.
    """
    if _is_corpus(Path(source)):
        clips = [_clip_of(recording, genuine) for recording in read_corpus(source)]
    else:
        clips = clips_in(source, genuine=genuine)
    name = printable(source)
    attack = "" if genuine else name
    return [Clip(clip.path, replace(clip.trial, attack=attack), name) for clip in clips]
