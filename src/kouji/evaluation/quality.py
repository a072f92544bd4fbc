"""`kouji evaluate`: intelligibility, speaker similarity and quality, beside real speech."""

from collections.abc import Iterator, Sequence

from kouji.errors import OptionError
from kouji.evaluation.measures.averages import mean_of_known
from kouji.evaluation.measures.intonation import pitch_spread
from kouji.evaluation.measures.judges import Judges
from kouji.evaluation.measures.pauses import Pause, measure_pauses, quiet_stretches
from kouji.evaluation.measures.recognition import Transcript, error_rates
from kouji.evaluation.reference import RealSpeech, Sample
from kouji.evaluation.sets.running import SetResult
from kouji.evaluation.speaking import Line, Manner, choose_voices, line_of, say
from kouji.files import PathLike, Record
from kouji.synthesis import Synthesizer


class Quality(Record, frozen=True):
    name: str
    character_error: float
    syllable_error: float
    similarity: float | None  # None without real speech by the speakers
    distill_mos: float
    dnsmos: float
    transcripts: list[Transcript]
    pitch_spread: float | None = None  # semitones; None if no clip is voiced
    pauses: int = 0  # how many the three figures below cover
    pause_level: float | None = None  # the mean, in dB relative to the speech
    loudest_pause: float | None = None  # dB relative to the speech
    pause_hum: float | None = None  # the mean share of a pause that is periodic


class Report(Record, frozen=True):
    rows: list[Quality]
    sets: Sequence[SetResult] = ()


def _measure(
    name: str, clips: Sequence[Sample], real: RealSpeech | None, judges: Judges
) -> Quality:
    audio, texts = [clip.samples for clip in clips], [clip.text for clip in clips]
    heard = judges.recogniser.transcribe(audio)
    errors, opinions = error_rates(texts, heard), judges.opinions(audio)
    pauses = [pause for clip in clips for pause in _pauses(clip)]
    return Quality(
        name=name,
        character_error=errors.characters,
        syllable_error=errors.syllables,
        similarity=mean_of_known(map(real.similarity, clips)) if real else None,
        distill_mos=opinions.distill_mos,
        dnsmos=opinions.dnsmos,
        transcripts=list(map(Transcript, texts, heard, strict=True)),
        pitch_spread=mean_of_known(map(pitch_spread, audio)),
        pauses=len(pauses),
        pause_level=mean_of_known(pause.level for pause in pauses),
        loudest_pause=max((pause.level for pause in pauses), default=None),
        pause_hum=mean_of_known(pause.hum for pause in pauses),
    )


def _pauses(clip: Sample) -> list[Pause]:
    spans = quiet_stretches(clip.samples) if clip.pauses is None else clip.pauses
    return measure_pauses(clip.samples, spans)


def evaluate(
    real_corpus: PathLike | None = None,
    model: PathLike | None = None,
    voices: Sequence[str] = (),
    sentences: Sequence[str] = (),
    clips: int = 40,
    seed: int = 0,
    judges: Judges | None = None,
) -> Iterator[Quality]:
    """Rows for synthetic speech, then one for up to `clips` recordings of `real_corpus`, if given.

    With `sentences`, each of `voices` (or of all the model's) says them all and gets a row.
    Without, one row covers the recordings' own texts.
    """
    if clips < 1:
        raise OptionError(f"clips must be 1 or more, not {clips}")
    if real_corpus is None and not sentences:
        raise OptionError("give something to measure: --real, --sentences or --set")
    synthesizer = Synthesizer(model)
    chosen = choose_voices(synthesizer, voices)
    names = [voice.name for voice in chosen]

    real = None if real_corpus is None else RealSpeech(real_corpus)
    recordings = real.draw(clips, real.speakers_of(chosen)) if real else []
    judges = judges or Judges()
    if not sentences:
        scripts = {"synthetic": list(map(line_of, recordings))}
    else:
        scripts = {name: [Line(sentence, name) for sentence in sentences] for name in names}
    for name, lines in scripts.items():
        said = [say(synthesizer, line, seed + n, Manner(), names) for n, line in enumerate(lines)]
        yield _measure(name, said, real, judges)
    if recordings:
        yield _measure("real speech", recordings, real, judges)
