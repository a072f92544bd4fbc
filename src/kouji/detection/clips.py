"""Labelled audio files, found in folders or named by a protocol."""

import os
from dataclasses import dataclass
from pathlib import Path

from kouji.audio import Samples, read_audio
from kouji.audio.finding import AUDIO_SUFFIXES, audio_files, files_under
from kouji.detection.protocols import NameIndex, Trial, read_protocol
from kouji.errors import AudioError
from kouji.files import PathLike

_MAX_SECONDS = 600  # A clip is held whole, unlike the recordings that `scan_file` takes.


@dataclass(frozen=True)
class Clip:
    path: Path
    trial: Trial
    source: str = ""  # The folder or corpus that it came from, where there are several.

    def read(self) -> Samples:
        """The whole clip, unless it is unreadable, silent or too long."""
        samples = read_audio(self.path, _MAX_SECONDS)
        if not samples.any():
            raise AudioError(f"{self.path} is silent")
        return samples


def printable(text: PathLike) -> str:
    """`text` with control characters, and the bytes of a name that is not UTF-8, spelled out."""
    decoded = os.fsencode(text).decode(errors="backslashreplace")
    return "".join(c if c.isprintable() or c == "\u3000" else repr(c)[1:-1] for c in decoded)


def clips_in(folder: PathLike, *, genuine: bool) -> list[Clip]:
    """A folder's audio as one class. The folder that directly holds a file names its speaker."""
    return [
        Clip(file, Trial(printable(file), genuine, printable(file.absolute().parent.name)))
        for file in audio_files(folder)
    ]


def clips_of_protocol(
    protocol: PathLike, audio: PathLike | None = None, subset: str | None = None
) -> list[Clip]:
    """A protocol's trials with their files, sought under `audio` or else beside the protocol.

    A trial whose file is missing is kept, to be reported along with other unreadable clips.
    """
    root = Path(protocol).parent if audio is None else Path(audio)
    trials = read_protocol(protocol, subset)
    clips = [Clip(root / trial.name.replace("\\", "/"), trial) for trial in trials]
    if all(clip.path.is_file() for clip in clips):
        return clips
    files = (file for file in files_under(root) if file.suffix.lower() in AUDIO_SUFFIXES)
    index = NameIndex((file.relative_to(root).as_posix() for file in files), root)
    found = (None if clip.path.is_file() else index.find(clip.trial.name) for clip in clips)
    return [
        Clip(root / name, clip.trial) if name else clip
        for clip, name in zip(clips, found, strict=True)
    ]
