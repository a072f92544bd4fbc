"""Pairs of a genuine and a fake excerpt that differ in nothing that was done to them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kouji.audio import ANALYSIS_RATE, Samples, set_level
from kouji.audio.transmission import COMMON_CODECS, transmit
from kouji.corpus.cache import FULL_SCALE, Arrays, ClipCache, recording_key
from kouji.detection import Clip
from kouji.detection.speech import TOO_LITTLE_SPEECH, speech_in
from kouji.errors import AudioError
from kouji.hardening.variation import FASTEST, at_any_level, vary

# For a network that takes any length. Evidence is local, so many short excerpts teach the most.
EXCERPT_SAMPLES = 8192

_CODED_SHARE = 0.25
_TWIN_SHARE = 0.75  # Of the fakes that have a twin. The rest leave room for other genuine clips.
_SAMPLES = "samples"


class Cached(NamedTuple):
    clip: Clip
    key: str  # Of its speech in the cache.


def _levelled(samples: Samples) -> Arrays:
    return {_SAMPLES: np.round(set_level(samples) * FULL_SCALE).astype(np.int16)}


def cached(clip: Clip, cache: ClipCache) -> Cached:
    """Keep a clip's speech, without its pauses and at one level."""

    def speech() -> Arrays:
        if not len(samples := speech_in(clip.read())):
            raise AudioError(f"cannot use {clip.path}: {TOO_LITTLE_SPEECH}")
        return _levelled(samples)

    return Cached(clip, cache.keep(recording_key(clip.path), speech))


class _Pool:
    """One class's clips. A source with 9 times the clips is drawn 3 times as often.

    The same holds among the speakers of a source.
    """

    def __init__(self, items: Sequence[Cached]) -> None:
        self._items = items
        voices = [(c.trial.attack or c.source, c.trial.speaker) for c, _ in items]
        voice_sizes, source_sizes = Counter(voices), Counter(source for source, _ in voices)
        totals: dict[str, float] = defaultdict(float)
        for (source, _), size in voice_sizes.items():
            totals[source] += size**0.5
        weights = np.array(
            [voice_sizes[v] ** -0.5 / totals[v[0]] * source_sizes[v[0]] ** 0.5 for v in voices]
        )
        # Coding costs as much as training does, so only every third clip gets a coded copy.
        codable = np.arange(len(items)) % 3 == 0
        self._edges = {False: weights.cumsum(), True: (weights * codable).cumsum()}

    def draw(self, rng: np.random.Generator, coded: bool) -> Cached:
        edges = self._edges[coded]
        return self._items[edges.searchsorted(rng.random() * edges[-1], side="right")]


class Pairs:
    def __init__(self, items: Sequence[Cached], cache: ClipCache, length: int) -> None:
        self._cache, self._length = cache, length
        genuine = [item for item in items if item.clip.trial.genuine]
        self._genuine = _Pool(genuine)
        self._fakes = _Pool([item for item in items if not item.clip.trial.genuine])
        # Beside the recording that it imitates, a fake shows the network nothing but its faults.
        self._twins = {
            (trial.speaker, trial.text): item
            for item in genuine
            if (trial := item.clip.trial).speaker and trial.text
        }

    def draw(self, count: int, seed: Sequence[int]) -> Samples:
        """Samples [2, count, length], the genuine ones first, which only `seed` decides."""
        seeds = np.random.SeedSequence(seed).spawn(count)
        return np.stack([self._pair(*pair_seed.spawn(2)) for pair_seed in seeds], axis=1)

    def _pair(self, choice: np.random.SeedSequence, changes: np.random.SeedSequence) -> Samples:
        rng = np.random.default_rng(choice)
        coded = rng.random() < _CODED_SHARE
        fake = self._fakes.draw(rng, coded)
        twin = self._twins.get((fake.clip.trial.speaker, fake.clip.trial.text))
        genuine = twin if twin and rng.random() < _TWIN_SHARE else self._genuine.draw(rng, coded)
        keys = [genuine.key, fake.key]
        if coded:
            keys = [self._coded(genuine, genuine), self._coded(fake, twin or fake)]
        lengths = [self._cache.length(key, _SAMPLES) for key in keys]
        # Both take the length of the shorter, or repetition would tell which class is briefer.
        length, place = min(math.ceil(self._length * FASTEST), *lengths), rng.random()
        starts = [int(place * (whole - length + 1)) for whole in lengths]
        # Further changes blur a codec's traces, which the network must also meet as they are.
        change = at_any_level if coded and rng.random() < 0.6 else vary
        return np.stack(
            [
                change(self._read(key, start, length), self._length, np.random.default_rng(changes))
                for key, start in zip(keys, starts, strict=True)
            ]
        )

    def _read(self, key: str, start: int, length: int) -> Samples:
        stored = self._cache.excerpt(key, _SAMPLES, start, start + length)
        return np.divide(stored, FULL_SCALE, dtype=np.float32)

    def _coded(self, item: Cached, chooser: Cached) -> str:
        """The key of `item` after the codec that `chooser` always gets."""
        number = int(chooser.key, 16) % len(COMMON_CODECS)

        def code() -> Arrays:
            speech = self._read(item.key, 0, self._cache.length(item.key, _SAMPLES))
            return _levelled(transmit(speech, ANALYSIS_RATE, COMMON_CODECS[number]))

        return self._cache.keep(f"{item.key}-{number}", code)
