"""Labelled audio files, found in folders or named by a protocol."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kouji.audio import Samples, read_audio
from kouji.detection.protocols import NameIndex, Trial, read_protocol
from kouji.errors import AudioError, FileError
from kouji.files import PathLike

AUDIO_SUFFIXES = frozenset(
    {".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".au", ".caf", ".sph"}
    | {".m4a", ".aac", ".mp4", ".mov", ".3gp", ".amr", ".webm", ".mka", ".mkv", ".wma"}
)
_MAX_SECONDS = 600  # A clip is held whole, unlike the recordings that `scan_file` takes.


@dataclass(frozen=True)
class Clip:
    path: Path
    trial: Trial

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


def _walk(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise FileError(f"cannot read {error.filename}: {error.strerror}")

    visited = set()
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:  # Links can form a loop.
            subfolders.clear()
            continue
        visited.add(real)
        # Hidden names include the "._x.wav" companions that macOS leaves, which are not audio.
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def audio_files(path: PathLike) -> list[Path]:
    """`path` itself if it is a file, or else the audio files at any depth under it."""
    root = Path(path)
    if root.is_file():
        return [root]
    if not (files := [file for file in _walk(root) if file.suffix.lower() in AUDIO_SUFFIXES]):
        raise FileError(f"there are no audio files in {root}")
    return files


def clips_in(folder: PathLike, *, genuine: bool) -> list[Clip]:
    """A folder's audio as one class. The folder that directly holds a file names its speaker."""
    return [
        Clip(file, Trial(printable(file), genuine, printable(file.absolute().parent.name)))
        for file in audio_files(folder)
    ]


def clips_of_protocol(protocol: PathLike, audio: PathLike | None = None) -> list[Clip]:
    """A protocol's trials with their files, sought under `audio` or else beside the protocol.

    A trial whose file is missing is kept, to be reported along with other unreadable clips.
    """
    root = Path(protocol).parent if audio is None else Path(audio)
    clips = [Clip(root / trial.name.replace("\\", "/"), trial) for trial in read_protocol(protocol)]
    if all(clip.path.is_file() for clip in clips):
        return clips
    index = NameIndex((file.relative_to(root).as_posix() for file in audio_files(root)), root)
    found = (None if clip.path.is_file() else index.find(clip.trial.name) for clip in clips)
    return [
        Clip(root / name, clip.trial) if name else clip
        for clip, name in zip(clips, found, strict=True)
    ]
