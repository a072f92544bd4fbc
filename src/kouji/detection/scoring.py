"""Scoring many clips, with a cache that lets a stopped job resume."""

import hashlib
import logging
import math
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np

from kouji.audio import Samples
from kouji.audio.conditions import UNCHANGED, Condition
from kouji.detection.detector import Detector
from kouji.detection.metrics import Floats
from kouji.errors import FileError
from kouji.files import PathLike
from kouji.outputs import claim, has_mark

logger = logging.getLogger(__name__)

_SCHEMA = """
CREATE TABLE IF NOT EXISTS scores (
    detector TEXT, audio BLOB, score REAL, PRIMARY KEY (detector, audio)
) WITHOUT ROWID
"""
# A plug-in's weights can change without our seeing it, so its first cached scores are checked.
_SPOT_CHECKS = 3
_TOLERANCE = 1e-4


def _is_cache(path: Path) -> bool:
    return not path.stat().st_size or has_mark("detector TEXT, audio BLOB")(path)


class Scorer:
    """A detector that never scores the same input twice, across runs if `cache` names a file.

    Scores are filed under the samples that the detector hears, so a file that is renamed keeps
    its score and one that is edited does not.
    """

    def __init__(self, detector: Detector, cache: PathLike | None = None) -> None:
        self.detector = detector
        self._cache = Path(cache) if cache else None
        if self._cache:
            claim(self._cache.parent, {self._cache.name: _is_cache})
        self._owner = f"{detector.name} {detector.fingerprint}"
        self._fresh: dict[bytes, float] = {}
        self._stored = dict(self._execute("SELECT audio, score FROM scores WHERE detector = ?"))
        self._checks_left = _SPOT_CHECKS

    def score(self, samples: Samples) -> float:
        heard = self.detector.model_input(samples)
        key = hashlib.sha256(heard.tobytes()).digest()
        if key in self._fresh:
            return self._fresh[key]
        if key in self._stored and not self._checks_left:
            return self._stored[key]
        score = self._fresh[key] = self.detector.score(heard)
        if key in self._stored:
            self._check(self._stored[key], score)
        self._execute("REPLACE INTO scores VALUES (?, ?, ?)", key, score)
        return score

    def score_all(self, clips: Iterable[Samples], condition: Condition = UNCHANGED) -> Floats:
        """One score per clip, each after `condition`."""
        return np.array([self.score(condition.apply(samples)) for samples in clips])

    def _check(self, stored: float, score: float) -> None:
        self._checks_left -= 1
        if not math.isclose(stored, score, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
            logger.warning("%s has changed since its scores were cached", self.detector.name)
            self._stored.clear()
            self._execute("DELETE FROM scores WHERE detector = ?")

    def _execute(self, statement: str, *values: object) -> list[tuple[bytes, float]]:
        """Run one statement as one transaction. Its first parameter is this detector."""
        if not self._cache:
            return []
        try:
            self._cache.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._cache)) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # Every score can be computed again.
                database.execute(_SCHEMA)
                return database.execute(statement, (self._owner, *values)).fetchall()
        except OSError as error:
            raise FileError(f"cannot write {self._cache}: {error.strerror}") from error
        except sqlite3.Error as error:
            raise FileError(f"cannot use {self._cache} ({error}); delete it if damaged") from error
