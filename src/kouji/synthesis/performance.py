"""One stream of speech: its settings, and utterances to chunks that follow on from each other."""

import math
from collections.abc import Generator, Iterable
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from kouji.audio import Samples, resample
from kouji.audio.encoding import ANY_RATE
from kouji.documents.passage import Passage
from kouji.documents.utterances import Style, Utterance
from kouji.errors import OptionError, TooLongError
from kouji.synthesis.casting import Cast
from kouji.synthesis.graphs import Graphs
from kouji.synthesis.model_folder import Voice, read_description
from kouji.synthesis.options import FASTEST, SLOWEST, Settings
from kouji.synthesis.parallel import map_ahead
from kouji.synthesis.rendering import Delivery, Rendering, follows_pitch, render
from kouji.synthesis.speech import Speech
from kouji.synthesis.timings import Timing


class Model:
    """A loaded model folder. It is safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self.description = read_description(folder)
        self.graphs = Graphs(folder)
        self.voices = {voice.name: voice for voice in self.description.voices}
        self.embeddings = {
            name: np.array([[voice.embedding]], np.float32) for name, voice in self.voices.items()
        }

    @cached_property
    def follows_pitch(self) -> bool:
        return follows_pitch(self.graphs, self.description, next(iter(self.embeddings.values())))


class Performance:
    """Bad settings are refused at once."""

    def __init__(self, model: Model, settings: Settings, threads: int) -> None:
        self._model, self._settings, self._threads = model, settings, threads
        self._own_rate = model.description.audio.rate
        rate = self._own_rate if settings.sample_rate is None else settings.sample_rate
        if rate not in ANY_RATE:
            allowed = f"a whole number from {ANY_RATE[0]} to {ANY_RATE[-1]}"
            raise OptionError(f"sample rate must be {allowed} Hz, not {rate}")
        self._rate = int(rate)
        if settings.seed is not None and settings.seed < 0:
            raise OptionError(f"seed must be 0 or more, not {settings.seed}")
        self._max_seconds = math.inf if settings.max_seconds is None else settings.max_seconds
        if not self._max_seconds > 0:
            raise OptionError(f"max seconds must be more than 0, not {self._max_seconds:g}")
        # A seed for each utterance makes the result independent of the number of threads.
        self._seeds = np.random.SeedSequence(settings.seed)
        self._cast = Cast(model.voices, settings.voice)
        self._deliveries: dict[Style, Delivery] = {}
        self._delivery(Style())
        self._elapsed = 0  # samples, at the model's rate

    def speak(self, passage: Passage) -> Generator[Speech]:
        """A whole text. What is wrong with it is raised now, not when it is iterated."""
        for style in passage.styles:
            self._delivery(style)
        if self._max_seconds < math.inf:
            self._check_estimate(passage)
        utterances = passage.utterances()
        return self.chunks(chain([next(utterances)], utterances))

    def chunks(self, utterances: Iterable[Utterance]) -> Generator[Speech]:
        jobs = ((each, self._delivery(each.style), self._seeds.spawn(1)[0]) for each in utterances)
        for utterance, rendering in map_ahead(self._render, jobs, self._threads):
            spans = (rendering.spans + self._elapsed / self._own_rate).round(3).tolist()
            timings = [
                Timing(syllable.character, syllable.pinyin, syllable.start, syllable.end, *span)
                for syllable, span in zip(utterance.syllables, spans, strict=True)
            ]
            samples = resample_part(rendering.samples, self._elapsed, self._own_rate, self._rate)
            self._elapsed += len(rendering.samples)
            self._check_length(self._elapsed / self._own_rate)
            yield Speech(samples, timings, self._rate, [*utterance.skipped], [*utterance.runs])

    def _render(
        self, job: tuple[Utterance, Delivery, np.random.SeedSequence]
    ) -> tuple[Utterance, Rendering]:
        utterance, delivery, seed = job
        if not utterance.syllables:
            silence = np.zeros(round(utterance.closing_seconds * self._own_rate), np.float32)
            return utterance, Rendering(silence, np.zeros((0, 2)))
        model, random = self._model, np.random.default_rng(seed)
        return utterance, render(model.graphs, model.description, utterance, delivery, random)

    def _check_estimate(self, passage: Passage) -> None:
        seconds = 0.0

        def add(utterance: Utterance) -> None:
            nonlocal seconds
            seconds += utterance.least_seconds(self._delivery(utterance.style).speed)
            self._check_length(seconds)

        passage.read_ahead(add)

    def _check_length(self, seconds: float) -> None:
        if seconds > self._max_seconds:
            raise TooLongError(f"the speech would pass the limit of {self._max_seconds:g} seconds")

    def _delivery(self, style: Style) -> Delivery:
        if known := self._deliveries.get(style):
            return known
        asked, usual = self._settings, self._model.description.speaking
        noise_scale = usual.noise_scale if asked.noise_scale is None else asked.noise_scale
        rhythm = usual.duration_noise if asked.duration_noise is None else asked.duration_noise
        voice = self._cast.voice(style.voice)
        semitones = asked.pitch + style.pitch + _semitones_for_hertz(style, voice)
        delivery = Delivery(
            self._model.embeddings[voice.name],
            speed=_within("speed", asked.speed * style.speed, SLOWEST, FASTEST),
            noise_scale=_within("noise scale", noise_scale, 0, 2),
            duration_noise=_within("duration noise", rhythm, 0, 2),
            pitch_ratio=2 ** (_within("pitch", semitones, -12, 12) / 12),
            volume=_within("volume", asked.volume + style.volume, -math.inf, 12),
        )
        if delivery.pitch_ratio != 1 and not self._model.follows_pitch:
            preset = self._model.description.preset
            raise OptionError(f"the pitch of a {preset} model cannot be set")
        self._deliveries[style] = delivery
        return delivery


def resample_part(samples: Samples, start: int, from_rate: int, to_rate: int) -> Samples:
    """The share, in a whole stream resampled, of the chunk that begins at sample `start`.

    Chunks fade in and out, so the filter needs nothing of their neighbours and holds nothing back.
    Only the phase has to carry on, from the last place where the two rates' samples coincide.
    """
    if from_rate == to_rate:
        return samples
    lead = start % (from_rate // math.gcd(from_rate, to_rate))
    first, last = (-(-edge * to_rate // from_rate) for edge in (lead, lead + len(samples)))
    return resample(np.pad(samples, (lead, 8)), from_rate, to_rate)[first:last]


def _semitones_for_hertz(style: Style, voice: Voice) -> float:
    """At most an octave, since whoever wrote the hertz had another voice in mind."""
    if style.base_hertz is None and not style.added_hertz:
        return 0.0
    ratio = ((style.base_hertz or voice.pitch_hz) + style.added_hertz) / voice.pitch_hz
    return 12 * math.log2(min(max(ratio, 0.5), 2))


def _within(name: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        allowed = f"at most {high}" if low == -math.inf else f"from {low} to {high}"
        raise OptionError(f"{name} must be {allowed}, not {value:g}")
    return float(value)
