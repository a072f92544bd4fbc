"""Scoring many clips, with a cache that lets a stopped job resume."""

import hashlib
import logging
import math
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import batched
from pathlib import Path

import numpy as np

from kouji.audio import Samples
from kouji.audio.conditions import UNCHANGED, Condition
from kouji.detection.detector import BATCH_CLIPS, Detector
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
        return float(self.score_all([samples])[0])

    def score_all(self, clips: Iterable[Samples], condition: Condition = UNCHANGED) -> Floats:
        """One score per clip, each after `condition`."""
        heard = (self.detector.model_input(condition.apply(samples)) for samples in clips)
        batches = batched(heard, BATCH_CLIPS, strict=False)
        return np.array([score for batch in batches for score in self.score_heard(batch)])

    def score_heard(self, clips: Sequence[Samples]) -> list[float]:
        """As the detector's own, for one batch."""
        keys = [hashlib.sha256(heard.tobytes()).digest() for heard in clips]
        new = {k: heard for k, heard in zip(keys, clips, strict=True) if k not in self._fresh}
        for key in new:
            if key in self._stored and self._checks_left:
                self._fresh[key] = self.detector.score_heard([new[key]])[0]
                self._check(self._stored[key], self._fresh[key])
        scored = [key for key in new if key not in self._stored]
        scores = self.detector.score_heard([new[key] for key in scored])
        self._fresh.update(zip(scored, scores, strict=True))
        # The score of no speech is the threshold, which the next run may set otherwise.
        if rows := [(key, self._fresh[key]) for key in scored if len(new[key])]:
            self._execute("REPLACE INTO scores VALUES (?, ?, ?)", rows)
        return [self._fresh[key] if key in self._fresh else self._stored[key] for key in keys]

    def _check(self, stored: float, score: float) -> None:
        self._checks_left -= 1
        if not math.isclose(stored, score, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
            logger.warning("%s has changed since its scores were cached", self.detector.name)
            self._stored.clear()
            self._execute("DELETE FROM scores WHERE detector = ?")

    def _execute(
        self, statement: str, rows: Sequence[Sequence[object]] = ((),)
    ) -> list[tuple[bytes, float]]:
        """Run a statement for each row, in one transaction. This detector is its first value."""
        if not self._cache:
            return []
        try:
            self._cache.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._cache)) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # Every score can be computed again.
                database.execute(_SCHEMA)
                cursors = (database.execute(statement, (self._owner, *row)) for row in rows)
                return [found for cursor in cursors for found in cursor]
        except OSError as error:
            raise FileError(f"cannot write {self._cache}: {error.strerror}") from error
        except sqlite3.Error as error:
            raise FileError(f"cannot use {self._cache} ({error}); delete it if damaged") from error
