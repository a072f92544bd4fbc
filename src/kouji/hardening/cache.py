"""Clips decoded, trimmed and levelled once, and kept on disk for training to draw excerpts from."""

import hashlib
from pathlib import Path

import numpy as np

from kouji.audio import ANALYSIS_RATE, Samples, set_level
from kouji.audio.conditions import recode, trim_silence
from kouji.detection import Clip
from kouji.errors import AudioError, FileError
from kouji.files import atomic

_SHORTEST = ANALYSIS_RATE // 5
_STORED = np.dtype("<i2")
_FULL_SCALE = 32767
# Each codec's range of compression: MP3 at 24 to 64 kbit/s, Opus at 13 to 36, Vorbis at 25 to 45.
_COMPRESSIONS = {"mp3": (0.6, 0.9), "opus": (0.87, 0.97), "vorbis": (0.5, 1.0)}


class ClipCache:
    """Files of bare 16-bit samples, named by a hash of their source so that none goes stale."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, clip: Clip) -> str:
        """Store a clip, unless it is here, and return its key."""
        try:
            with clip.path.open("rb") as stream:
                key = hashlib.file_digest(stream, "sha256").hexdigest()[:24]
        except OSError as error:
            raise AudioError(f"cannot read {clip.path}: {error.strerror}") from error
        if not self._path(key).exists():
            speech = trim_silence(clip.read())
            if len(speech) < _SHORTEST:
                raise AudioError(f"{clip.path} has under {_SHORTEST / ANALYSIS_RATE} s of sound")
            self._write(key, speech)
        return key

    def coded(self, key: str) -> str:
        """The key of the same clip after a lossy codec, which its key chooses."""
        coded = f"{key}-coded"
        if not self._path(coded).exists():
            rng = np.random.default_rng(int(key, 16))
            codec = str(rng.choice(list(_COMPRESSIONS)))
            compression = rng.uniform(*_COMPRESSIONS[codec])
            self._write(coded, recode(self.read(key), codec, compression))
        return coded

    def length(self, key: str) -> int:
        return self._path(key).stat().st_size // _STORED.itemsize

    def read(self, key: str, start: int = 0, length: int = -1) -> Samples:
        try:
            stored = np.fromfile(self._path(key), _STORED, length, offset=start * _STORED.itemsize)
        except OSError as error:
            raise FileError(f"cannot read {self._path(key)}: {error.strerror}") from error
        return np.divide(stored, _FULL_SCALE, dtype=np.float32)

    def _write(self, key: str, samples: Samples) -> None:
        with atomic(self._path(key)) as scratch:
            scratch.write_bytes(np.round(set_level(samples) * _FULL_SCALE).astype(_STORED).data)

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.pcm"
