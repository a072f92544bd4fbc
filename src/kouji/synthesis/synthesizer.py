"""Text in, speech out."""

import math
from collections.abc import Generator, Iterator, Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from kouji.documents.passage import Passage
from kouji.documents.utterances import Style, Utterance
from kouji.errors import OptionError
from kouji.files import PathLike
from kouji.synthesis.graphs import Floats, Graphs
from kouji.synthesis.model_folder import BUNDLED, read_description
from kouji.synthesis.parallel import map_ahead, usable_cores
from kouji.synthesis.rendering import Delivery, Rendering, follows_pitch, render
from kouji.synthesis.speech import Speech
from kouji.synthesis.timings import Timing
from kouji.text import LexiconLike, as_lexicon
from kouji.text.phones import has_english

SLOWEST, FASTEST = 0.25, 4


class Synthesizer:
    """A loaded model. One may be shared between threads.

    `model` is a folder made by `kouji export`, or None for the bundled one. `threads` is how many
    cores a long text may use, or None for all. `lexicon` gives words your own readings: a Lexicon,
    a mapping, or the path of a file.
    """

    def __init__(
        self,
        model: PathLike | None = None,
        threads: int | None = None,
        *,
        lexicon: LexiconLike = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise OptionError(f"threads must be 1 or more, not {threads}")
        folder = BUNDLED if model is None else Path(model)
        self.description = read_description(folder)
        self.threads = threads or usable_cores()
        self._lexicon = as_lexicon(lexicon)
        self._graphs = Graphs(folder)
        self._embeddings = {
            voice.name: np.array([[voice.embedding]], np.float32)
            for voice in self.description.voices
        }

    @property
    def voices(self) -> list[str]:
        """The voices' names; the default comes first."""
        return list(self._embeddings)

    @property
    def sample_rate(self) -> int:
        """The model's own rate, in Hz."""
        return self.description.audio.rate

    def passage(self, text: str, ssml: bool = True, *, lexicon: LexiconLike = None) -> Passage:
        """`text`, to speak later. Without `ssml`, it is always plain text.

        The entries of `lexicon` are added to the synthesizer's own, for this text alone.
        """
        own, added = self._lexicon, as_lexicon(lexicon)
        lexicon = own | added if own and added else own or added
        return Passage(text, lexicon, ssml, english=has_english(self.description.phones))

    def speak(
        self,
        text: str | Passage,
        voice: str | None = None,
        speed: float = 1.0,
        seed: int | None = None,
        *,
        pitch: float = 0.0,
        volume: float = 0.0,
        noise_scale: float | None = None,
        duration_noise: float | None = None,
    ) -> Speech:
        """The whole of what `stream` gives for the same arguments."""
        chunks = self.stream(
            text,
            voice,
            speed,
            seed,
            pitch=pitch,
            volume=volume,
            noise_scale=noise_scale,
            duration_noise=duration_noise,
        )
        return Speech.join(chunks)

    def stream(
        self,
        text: str | Passage,
        voice: str | None = None,
        speed: float = 1.0,
        seed: int | None = None,
        *,
        pitch: float = 0.0,
        volume: float = 0.0,
        noise_scale: float | None = None,
        duration_noise: float | None = None,
    ) -> Generator[Speech]:
        """Speak a sentence or less at a time. Timings count from the start of the first chunk.

        Text that opens with <speak> is SSML. The same `seed` gives the same samples. `pitch` is in
        semitones and `volume` in dB. `noise_scale` varies the sound and `duration_noise` the
        rhythm; None takes the model's own.
        """
        if seed is not None and seed < 0:
            raise OptionError(f"seed must be 0 or more, not {seed}")
        usual = self.description.speaking
        noise_scale = usual.noise_scale if noise_scale is None else noise_scale
        duration_noise = usual.duration_noise if duration_noise is None else duration_noise
        passage = text if isinstance(text, Passage) else self.passage(text)
        deliveries = {
            style: Delivery(
                self._embedding(voice if style.voice is None else style.voice),
                speed=_within("speed", speed * style.speed, SLOWEST, FASTEST),
                noise_scale=_within("noise scale", noise_scale, 0, 2),
                duration_noise=_within("duration noise", duration_noise, 0, 2),
                pitch_ratio=2 ** (_within("pitch", pitch + style.pitch, -12, 12) / 12),
                volume=_within("volume", volume + style.volume, -math.inf, 12),
            )
            for style in passage.styles
        }
        if any(each.pitch_ratio != 1 for each in deliveries.values()) and not self._follows_pitch:
            raise OptionError(f"the pitch of a {self.description.preset} model cannot be set")
        utterances = passage.utterances()
        first = next(utterances)  # Text with nothing to speak is refused now, not when iterated.
        return self._chunks(passage, chain([first], utterances), deliveries, seed)

    @cached_property
    def _follows_pitch(self) -> bool:
        return follows_pitch(self._graphs, self.description, self._embedding(None))

    def _embedding(self, voice: str | None) -> Floats:
        voice = self.voices[0] if voice is None else voice
        if voice not in self._embeddings:
            raise OptionError(f"no voice {voice!r}; choose from {', '.join(self.voices)}")
        return self._embeddings[voice]

    def _chunks(
        self,
        passage: Passage,
        utterances: Iterator[Utterance],
        deliveries: Mapping[Style, Delivery],
        seed: int | None,
    ) -> Generator[Speech]:
        def speak_one(job: tuple[Utterance, np.random.SeedSequence]) -> tuple[Utterance, Rendering]:
            utterance, own_seed = job
            random = np.random.default_rng(own_seed)
            delivery = deliveries[utterance.style]
            return utterance, render(self._graphs, self.description, utterance, delivery, random)

        # A seed for each utterance makes the result independent of the number of threads.
        seeds = np.random.SeedSequence(seed)
        jobs = ((utterance, seeds.spawn(1)[0]) for utterance in utterances)
        elapsed = 0.0
        for utterance, rendering in map_ahead(speak_one, jobs, self.threads):
            spans = (rendering.spans + elapsed).round(3).tolist()
            timings = [
                Timing(syllable.character, syllable.pinyin, syllable.start, syllable.end, *span)
                for syllable, span in zip(utterance.syllables, spans, strict=True)
            ]
            chunk = Speech(
                rendering.samples, timings, self.sample_rate, [*utterance.skipped], passage
            )
            elapsed += chunk.seconds
            yield chunk


def _within(name: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        allowed = f"at most {high}" if low == -math.inf else f"from {low} to {high}"
        raise OptionError(f"{name} must be {allowed}, not {value:g}")
    return float(value)
