"""`kouji evaluate`: intelligibility, speaker similarity and quality, beside real speech."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from kouji.errors import OptionError
from kouji.evaluation.dnsmos import Dnsmos
from kouji.evaluation.recognition import WHISPER, Recogniser, error_rates
from kouji.evaluation.reference import RealSpeech, Sample
from kouji.evaluation.speaking import Line, Manner, line_of, say
from kouji.files import PathLike, Record
from kouji.progress import track
from kouji.synthesis import Synthesizer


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
        heard = self._recogniser.transcribe([clip.samples for clip in clips])
        opinions = [self._dnsmos.score(clip.samples) for clip in track(clips, "Rating")]
        similarities = [self._real.similarity(clip) for clip in clips]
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


def evaluate(
    real_corpus: PathLike,
    model: PathLike | None = None,
    voices: Sequence[str] = (),
    sentences: Sequence[str] = (),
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
    synthesizer = Synthesizer(model)
    known = {voice.name: voice for voice in synthesizer.description.voices}
    if unknown := [name for name in voices if name not in known]:
        raise OptionError(f"no voice {unknown[0]!r}; choose from {', '.join(known)}")
    chosen = list(voices or known)

    real = RealSpeech(real_corpus)
    recordings = real.draw(clips, real.speakers_of(known[name] for name in chosen))
    judge = Judge(real, recogniser)
    if not sentences:
        scripts = {"synthetic": list(map(line_of, recordings))}
    else:
        scripts = {name: [Line(sentence, name) for sentence in sentences] for name in chosen}
    for name, lines in scripts.items():
        said = [say(synthesizer, line, seed + n, Manner(), chosen) for n, line in enumerate(lines)]
        yield judge.measure(name, said)
    yield judge.measure("real speech", recordings)
