"""The real speech that synthetic speech is measured beside."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np

from kouji.audio import Samples, read_audio
from kouji.corpus.layouts import Recording, read_corpus
from kouji.corpus.whisper import MAX_SECONDS
from kouji.errors import AudioError, CorpusError, TextError
from kouji.evaluation.measures.identity import Embedding, SpeakerEncoder, unit
from kouji.evaluation.measures.pauses import Span
from kouji.files import PathLike
from kouji.synthesis.model_folder import Voice
from kouji.text import read

_CENTROID_CLIPS = 20
_log = logging.getLogger(__name__)


class Sample(NamedTuple):
    """A clip to be measured."""

    text: str
    samples: Samples
    speakers: Mapping[str, float]  # who it should sound like, with each one's share
    recording: Recording | None = None  # None if it is synthetic
    pauses: Sequence[Span] | None = None  # None if it has no timings


class RealSpeech:
    def __init__(self, corpus: PathLike) -> None:
        self._corpus = corpus
        self._recordings: dict[str, list[Recording]] = defaultdict(list)
        for recording in read_corpus(corpus):
            self._recordings[recording.speaker].append(recording)
        self._encoder = SpeakerEncoder()
        self._embeddings = cache(self._embed_speaker)
        self._unusable: set[Recording] = set()

    def speakers_of(self, voices: Iterable[Voice]) -> list[str]:
        """The speakers here who are in the voices, most recorded first; or all, if none is."""
        heard = {speaker for voice in voices for speaker in voice.speakers}
        speakers = heard & self._recordings.keys() or self._recordings.keys()
        return sorted(speakers, key=lambda name: (-len(self._recordings[name]), name))

    def count(self, speakers: Iterable[str]) -> int:
        return sum(len(self._recordings[speaker]) for speaker in speakers)

    def draw(self, count: int, speakers: Iterable[str]) -> list[Sample]:
        """Up to `count` clips, taking one from each speaker in turn."""
        turns = chain.from_iterable(zip_longest(*map(self._usable, speakers)))
        if not (drawn := list(islice(filter(None, turns), count))):
            raise CorpusError(f"no clip of {self._corpus} can be used")
        return drawn

    def similarity(self, sample: Sample) -> float | None:
        """The cosine to its speakers' real centroid, or None if the corpus lacks one of them."""
        centroids = []
        for speaker, share in sample.speakers.items():
            # A recording is never compared with itself.
            others = [
                e for clip, e in self._embeddings(speaker).items() if clip != sample.recording
            ]
            if not others:
                return None
            centroids.append(share * unit(np.mean(others, axis=0)))
        return float(self._encoder.embed(sample.samples) @ unit(np.sum(centroids, axis=0)))

    def _embed_speaker(self, speaker: str) -> dict[Recording | None, Embedding]:
        clips = islice(self._usable(speaker), _CENTROID_CLIPS)
        return {clip.recording: self._encoder.embed(clip.samples) for clip in clips}

    def _usable(self, speaker: str) -> Iterator[Sample]:
        for recording in self._recordings.get(speaker, []):
            if recording in self._unusable:
                continue
            try:
                if recording.fault:
                    raise CorpusError(recording.fault)
                if not read(recording.text).syllables:
                    raise TextError("the text holds nothing that can be spoken")
                samples = read_audio(recording.audio, MAX_SECONDS)
            except (AudioError, CorpusError, TextError) as error:
                _log.warning("Left out %s: %s", recording.origin, error)
                self._unusable.add(recording)
            else:
                yield Sample(recording.text, samples, {speaker: 1.0}, recording)
