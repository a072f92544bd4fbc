"""The audio files in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from kouji.errors import FileError
from kouji.files import PathLike

AUDIO_SUFFIXES = frozenset(
    {".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".au", ".caf", ".sph"}
    | {".m4a", ".aac", ".mp4", ".mov", ".3gp", ".amr", ".webm", ".mka", ".mkv", ".wma"}
)


def files_under(root: Path) -> Iterator[Path]:
    """The files at any depth that are not hidden, in order."""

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
    if not (files := [file for file in files_under(root) if file.suffix.lower() in AUDIO_SUFFIXES]):
        raise FileError(f"there are no audio files in {root}")
    return files
