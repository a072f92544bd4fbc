"""Pairs of a genuine and a fake excerpt that differ in nothing that was done to them."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kouji.audio import Samples
from kouji.detection import Clip
from kouji.hardening.cache import ClipCache
from kouji.hardening.variation import FASTEST, vary

_CODED_SHARE = 0.25


class Cached(NamedTuple):
    clip: Clip
    key: str  # In the cache.


class _Pool:
    """One class's clips. A speaker or attack with 9 times the clips is drawn 3 times as often."""

    def __init__(self, items: Sequence[Cached]) -> None:
        groups = [item.clip.trial.attack or item.clip.trial.speaker for item in items]
        sizes = Counter(groups)
        self._keys = [item.key for item in items]
        self._weights = np.array([sizes[group] ** -0.5 for group in groups])
        # Coding costs more than training does, so only every third clip gets a coded copy.
        self._codable = self._weights * (np.arange(len(items)) % 3 == 0)

    def draw(self, rng: np.random.Generator, codable: bool) -> str:
        edges = (self._codable if codable else self._weights).cumsum()
        return self._keys[edges.searchsorted(rng.random() * edges[-1], side="right")]


class Pairs:
    def __init__(self, items: Sequence[Cached], cache: ClipCache, length: int) -> None:
        self._cache, self._length = cache, length
        self._pools = [
            _Pool([item for item in items if item.clip.trial.genuine == genuine])
            for genuine in (True, False)
        ]

    def draw(self, count: int, seed: Sequence[int]) -> Samples:
        """Samples [2, count, length], the genuine ones first, which only `seed` decides."""
        seeds = np.random.SeedSequence(seed).spawn(count)
        return np.stack([self._pair(*pair_seed.spawn(2)) for pair_seed in seeds], axis=1)

    def _pair(self, choice: np.random.SeedSequence, changes: np.random.SeedSequence) -> Samples:
        rng, cache = np.random.default_rng(choice), self._cache
        coded = rng.random() < _CODED_SHARE
        keys = [pool.draw(rng, coded) for pool in self._pools]
        keys = [cache.coded(key) if coded else key for key in keys]
        lengths = [cache.length(key) for key in keys]
        # Both take the length of the shorter, or repetition would tell which class is briefer.
        length = min(math.ceil(self._length * FASTEST), *lengths)
        excerpts = [
            cache.read(key, int(rng.integers(whole - length + 1)), length)
            for key, whole in zip(keys, lengths, strict=True)
        ]
        return np.stack([vary(e, self._length, np.random.default_rng(changes)) for e in excerpts])
