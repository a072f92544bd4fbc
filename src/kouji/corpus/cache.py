"""What has been worked out from each recording, kept on disk so that no job does it twice."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

from kouji.errors import AudioError, FileError
from kouji.files import atomic, writing

FULL_SCALE = 32767  # Of stored samples, which have 16 bits.
_KEY = re.compile(r"[0-9a-f]{24}(-\d+)?")  # a recording's, and perhaps a rate

type Arrays = Mapping[str, NDArray[Any]]


def recording_key(audio: Path) -> str:
    """A hash of the file, so that an edited recording is never served stale."""
    try:
        with audio.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:24]
    except OSError as error:
        raise AudioError(f"cannot read {audio}: {error.strerror}") from error


class ClipCache:
    """Named arrays under each key, in the `clips` folder of a job's own."""

    def __init__(self, job: Path) -> None:
        self._folder = job / "clips"

    def keep(self, key: str, work_out: Callable[[], Arrays]) -> str:
        """Store what `work_out` gives, unless `key` is here already, and return the key."""
        if not self._path(key).exists():
            stored = safetensors.numpy.save(dict(work_out()))
            with atomic(self._path(key)) as scratch:
                scratch.write_bytes(stored)
        return key

    def load(self, key: str) -> Arrays:
        with self._opened(key) as file:
            return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118

    def length(self, key: str, name: str) -> int:
        with self._opened(key) as file:
            return file.get_slice(name).get_shape()[0]

    def excerpt(self, key: str, name: str, start: int, end: int) -> NDArray[Any]:
        """Part of one array, for which the rest is not read."""
        with self._opened(key) as file:
            return file.get_slice(name)[start:end]

    def keep_only(self, keys: Collection[str]) -> None:
        """Delete what is left of an earlier corpus, or of recordings since edited."""
        for path in list(self._folder.glob("*/*.safetensors")):
            if path.stem not in keys and _KEY.fullmatch(path.stem):
                with writing(path):
                    path.unlink()
                with suppress(OSError):
                    path.parent.rmdir()

    def remove_unfinished(self) -> None:
        """A full disk or Ctrl-C kills the other workers, in the middle of their writing."""
        for path in list(self._folder.glob("*/.*.partial.safetensors")):
            with suppress(OSError):
                path.unlink()

    @contextmanager
    def _opened(self, key: str) -> Iterator[Any]:
        path = self._path(key)
        try:
            with safetensors.safe_open(path, "numpy") as file:
                yield file
        except OSError as error:
            raise FileError(f"cannot read {path}: {error.strerror or 'it is missing'}") from error
        except safetensors.SafetensorError as error:
            raise FileError(
                f"{path} is damaged; delete it, and repeat the command that wrote it"
            ) from error

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.safetensors"
