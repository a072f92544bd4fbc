"""Lines for a model to say, as clips that can be measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kouji.audio import ANALYSIS_RATE, resample
from kouji.documents.passage import Passage
from kouji.errors import OptionError
from kouji.evaluation.measures.pauses import rendered_pauses
from kouji.evaluation.reference import Sample
from kouji.synthesis import Speech, Synthesizer
from kouji.synthesis.model_folder import Voice
from kouji.text import Polyphones
from kouji.text.phones import has_english


class Line(NamedTuple):
    text: str
    speaker: str  # a voice of the model, or a speaker of the corpus


@dataclass(frozen=True)
class Manner:
    """How to say lines. A noise scale of None is the model's own."""

    noise_scale: float | None = None
    duration_noise: float | None = None
    speed: float = 1.0
    polyphones: Polyphones = "context"


def choose_voices(synthesizer: Synthesizer, names: Sequence[str]) -> list[Voice]:
    """The named voices, or all the model's if none is named."""
    known = {voice.name: voice for voice in synthesizer.description.voices}
    if unknown := [name for name in names if name not in known]:
        raise OptionError(f"no voice {unknown[0]!r}; choose from {', '.join(known)}")
    return [known[name] for name in dict.fromkeys(names or known)]


def say(
    synthesizer: Synthesizer, line: Line, seed: int, manner: Manner, among: Sequence[str] = ()
) -> Sample:
    """Say a line in the voice of its speaker's name, or else the one that has most of them.

    The choice is `among` the named voices, or among all; the first wins if none has the speaker.
    """
    voices = [v for v in synthesizer.description.voices if v.name in (among or synthesizer.voices)]
    voice = max(voices, key=lambda v: (v.name == line.speaker, v.speakers.get(line.speaker, 0)))
    english = has_english(synthesizer.description.phones)
    stream = synthesizer.stream(
        Passage(line.text, ssml=False, polyphones=manner.polyphones, english=english),
        voice.name,
        manner.speed,
        seed,
        noise_scale=manner.noise_scale,
        duration_noise=manner.duration_noise,
    )
    chunks = list(stream)
    samples = resample(Speech.join(chunks).samples, synthesizer.sample_rate, ANALYSIS_RATE)
    return Sample(line.text, samples, voice.speakers, pauses=rendered_pauses(chunks))


def line_of(recording: Sample) -> Line:
    (speaker,) = recording.speakers
    return Line(recording.text, speaker)
