"""Text in, speech out."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from kouji.errors import OptionError
from kouji.files import PathLike
from kouji.synthesis.graphs import Graphs
from kouji.synthesis.model_folder import BUNDLED, read_description
from kouji.synthesis.rendering import Delivery, Rendering, render
from kouji.synthesis.speech import Speech, Timing
from kouji.synthesis.utterances import Utterance, split_utterances
from kouji.text import Syllable, read

_log = logging.getLogger(__name__)
Job, Result = TypeVar("Job"), TypeVar("Result")


class Synthesizer:
    """A loaded model. One may be shared between threads.

    `model` is a folder made by `kouji export`, or None for the bundled one. `threads` is how many
    cores a long text may use, or None for all.
    """

    def __init__(self, model: PathLike | None = None, threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise OptionError(f"threads must be 1 or more, not {threads}")
        folder = BUNDLED if model is None else Path(model)
        self.description = read_description(folder)
        self._threads = threads or os.cpu_count() or 1
        self._graphs = Graphs(folder)
        self._embeddings = {
            voice.name: np.array([[voice.embedding]], np.float32)
            for voice in self.description.voices
        }

    @property
    def voices(self) -> list[str]:
        """The voices' names; the default comes first."""
        return list(self._embeddings)

    def speak(
        self,
        text: str,
        voice: str | None = None,
        speed: float = 1.0,
        seed: int | None = None,
        *,
        noise_scale: float | None = None,
        duration_noise: float | None = None,
    ) -> Speech:
        """The whole of what `stream` gives for the same arguments."""
        return Speech.join(
            self.stream(
                text, voice, speed, seed, noise_scale=noise_scale, duration_noise=duration_noise
            )
        )

    def stream(
        self,
        text: str,
        voice: str | None = None,
        speed: float = 1.0,
        seed: int | None = None,
        *,
        noise_scale: float | None = None,
        duration_noise: float | None = None,
    ) -> Iterator[Speech]:
        """Speak a sentence or less at a time. Timings count from the start of the first chunk.

        The same `seed` gives the same samples. `noise_scale` varies the sound and `duration_noise`
        the rhythm; None takes the model's own.
        """
        voice = self.voices[0] if voice is None else voice
        if voice not in self._embeddings:
            raise OptionError(f"no voice {voice!r}; choose from {', '.join(self.voices)}")
        if seed is not None and seed < 0:
            raise OptionError(f"seed must be 0 or more, not {seed}")
        usual = self.description.speaking
        noise_scale = usual.noise_scale if noise_scale is None else noise_scale
        duration_noise = usual.duration_noise if duration_noise is None else duration_noise
        delivery = Delivery(
            self._embeddings[voice],
            speed=_within("speed", speed, 0.25, 4),
            noise_scale=_within("noise scale", noise_scale, 0, 2),
            duration_noise=_within("duration noise", duration_noise, 0, 2),
        )
        return self._chunks(_syllables(text), delivery, np.random.SeedSequence(seed))

    def _chunks(
        self, syllables: Iterable[Syllable], delivery: Delivery, seeds: np.random.SeedSequence
    ) -> Iterator[Speech]:
        def speak_one(job: tuple[Utterance, np.random.SeedSequence]) -> tuple[Utterance, Rendering]:
            utterance, own_seed = job
            random = np.random.default_rng(own_seed)
            width = self.description.noise_width
            return utterance, render(self._graphs, width, utterance, delivery, random)

        # A seed for each utterance makes the result independent of the number of threads.
        jobs = ((utterance, seeds.spawn(1)[0]) for utterance in split_utterances(syllables))
        elapsed = 0.0
        for utterance, rendering in _map_ahead(speak_one, jobs, self._threads):
            spans = (rendering.spans + elapsed).round(3).tolist()
            timings = [
                Timing(syllable.character, syllable.pinyin, syllable.start, syllable.end, *span)
                for syllable, span in zip(utterance.syllables, spans, strict=True)
            ]
            chunk = Speech(rendering.samples, timings)
            elapsed += chunk.seconds
            yield chunk


def _syllables(text: str) -> Iterator[Syllable]:
    reading = read(text)
    for skipped in reading.skipped:
        _log.warning("Skipped %r, which cannot be spoken", skipped.text)
    return iter(reading.syllables)


def _within(name: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise OptionError(f"{name} must be from {low} to {high}, not {value}")
    return float(value)


def _map_ahead(
    work: Callable[[Job], Result], jobs: Iterator[Job], threads: int
) -> Iterator[Result]:
    """`map` on several threads, never far ahead of the reader. The first job waits for no pool."""
    yield from map(work, islice(jobs, None if threads == 1 else 1))
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
