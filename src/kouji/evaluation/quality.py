"""`kouji evaluate`: intelligibility, speaker similarity and quality, beside real speech."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from kouji.errors import OptionError, TextError
from kouji.evaluation.dnsmos import Dnsmos
from kouji.evaluation.recognition import MAX_SECONDS, WHISPER, Recogniser, error_rates
from kouji.evaluation.reference import RealSpeech, Sample
from kouji.files import PathLike, Record
from kouji.progress import track
from kouji.synthesis import Synthesizer
from kouji.synthesis.model_folder import Speaking, Voice

_BATCH = 8  # clips


class Transcript(Record, frozen=True):
    text: str
    heard: str


class Quality(Record, frozen=True):
    name: str
    character_error: float
    syllable_error: float
    similarity: float | None  # None where the real speech lacks the speakers
    dnsmos: float
    transcripts: list[Transcript]


class Report(Record, frozen=True):
    rows: list[Quality]


class Judge:
    """The three measuring models, loaded once."""

    def __init__(self, real: RealSpeech, recogniser: str = WHISPER) -> None:
        self._real, self._recogniser, self._dnsmos = real, Recogniser(recogniser), Dnsmos()

    def measure(self, name: str, clips: Sequence[Sample]) -> Quality:
        heard, opinions, similarities = [], [], []
        for first in track(range(0, len(clips), _BATCH), "Measuring"):
            batch = clips[first : first + _BATCH]
            heard += self._recogniser.transcribe([clip.samples for clip in batch])
            opinions += [self._dnsmos.score(clip.samples) for clip in batch]
            similarities += [self._real.similarity(clip) for clip in batch]
        texts = [clip.text for clip in clips]
        errors = error_rates(texts, heard)
        known = [similarity for similarity in similarities if similarity is not None]
        return Quality(
            name=name,
            character_error=errors.characters,
            syllable_error=errors.syllables,
            similarity=fmean(known) if known else None,
            dnsmos=fmean(opinions),
            transcripts=list(map(Transcript, texts, heard)),
        )


def speak_sample(
    synthesizer: Synthesizer, text: str, voice: Voice, seed: int, speaking: Speaking | None = None
) -> Sample:
    scales = speaking or synthesizer.description.speaking
    speech = synthesizer.speak(
        text,
        voice.name,
        seed=seed,
        noise_scale=scales.noise_scale,
        duration_noise=scales.duration_noise,
    )
    if speech.seconds > MAX_SECONDS:
        raise TextError(f"{text[:12]}… takes over {MAX_SECONDS} s to say; split the line")
    return Sample(text, speech.samples, voice.speakers)


def imitate(
    synthesizer: Synthesizer,
    recordings: Sequence[Sample],
    voices: Sequence[Voice],
    seed: int,
    speaking: Speaking | None = None,
) -> list[Sample]:
    """Each recording's text, in the voice that has most of its speaker, or else the first."""

    def nearest(recording: Sample) -> Voice:
        (speaker,) = recording.speakers
        return max(voices, key=lambda voice: voice.speakers.get(speaker, 0))

    return [
        speak_sample(synthesizer, recording.text, nearest(recording), seed + index, speaking)
        for index, recording in enumerate(recordings)
    ]


def evaluate(
    real_corpus: PathLike,
    model: PathLike | None = None,
    voices: Sequence[str] = (),
    sentences: Sequence[str] | None = None,
    clips: int = 40,
    seed: int = 0,
    recogniser: str = WHISPER,
) -> Iterator[Quality]:
    """Rows for synthetic speech, then one for up to `clips` recordings of `real_corpus`.

    With `sentences`, each of `voices` (or of all the model's) says them all and gets a row.
    Without, one row covers the recordings' own texts.
    """
    if clips < 1:
        raise OptionError(f"clips must be 1 or more, not {clips}")
    if sentences is not None and not sentences:
        raise TextError("there are no sentences to speak")
    synthesizer = Synthesizer(model)
    known = {voice.name: voice for voice in synthesizer.description.voices}
    if unknown := [name for name in voices if name not in known]:
        raise OptionError(f"no voice {unknown[0]!r}; choose from {', '.join(known)}")
    chosen = [known[name] for name in voices or known]

    real = RealSpeech(real_corpus)
    recordings = real.draw(clips, {speaker for voice in chosen for speaker in voice.speakers})
    judge = Judge(real, recogniser)
    if sentences is None:
        yield judge.measure("synthetic", imitate(synthesizer, recordings, chosen, seed))
    else:
        for voice in chosen:
            said = [speak_sample(synthesizer, s, voice, seed + n) for n, s in enumerate(sentences)]
            yield judge.measure(voice.name, said)
    yield judge.measure("real speech", recordings)
