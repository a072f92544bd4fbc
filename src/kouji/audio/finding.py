"""The audio files in a folder."""

import logging
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from kouji.errors import FileError
from kouji.files import PathLike

AUDIO_SUFFIXES = frozenset(
    {".wav", ".wave", ".w64", ".rf64", ".aif", ".aiff", ".aifc", ".au", ".caf", ".sph"}
    | {".flac", ".ape", ".wv", ".mp2", ".mp3", ".ogg", ".oga", ".opus", ".spx", ".wma", ".ac3"}
    | {".m4a", ".m4b", ".m4r", ".aac", ".amr", ".awb", ".3ga", ".mka", ".weba", ".dts", ".ra"}
    | {".mp4", ".m4v", ".mov", ".3gp", ".3g2", ".webm", ".mkv", ".ogv", ".avi", ".flv", ".f4v"}
    | {".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".vob", ".wmv", ".asf", ".rm", ".rmvb", ".mxf"}
)

_log = logging.getLogger(__name__)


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
    """`path` itself if it is a file, or else the audio files at any depth under it.

    Audio is known by its extension, so a warning counts the files with any other.
    """
    root = Path(path)
    if root.is_file():
        return [root]
    found = list(files_under(root))
    if not (files := [file for file in found if file.suffix.lower() in AUDIO_SUFFIXES]):
        raise FileError(f"there are no audio files in {root}")
    kinds = Counter(file.suffix.lower() or "with no extension" for file in found)
    if others := [f"{n:,} {kind}" for kind, n in kinds.items() if kind not in AUDIO_SUFFIXES]:
        _log.warning("files in %s passed over as not audio: %s", root, ", ".join(others))
    return files
