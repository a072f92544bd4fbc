"""`kouji reproduce`: run each of the paper's trials that the given models allow."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kouji import outputs
from kouji.audio import ANALYSIS_RATE, set_level
from kouji.audio.conditions import apply_gain
from kouji.detection import Detector, Estimate, Scorer, Scores, eer_change, eer_interval
from kouji.detection.intervals import mean_interval
from kouji.detection.metrics import Floats
from kouji.errors import OptionError
from kouji.evaluation.measures.recognition import Recogniser, error_rates
from kouji.evaluation.paper.published import CLAIMS, PAPER_EER, Measure, System, Trial
from kouji.evaluation.paper.results import (
    FORMAT_VERSION,
    Finding,
    Reproduction,
    Row,
    markdown,
    verdict,
)
from kouji.evaluation.reference import RealSpeech, Sample
from kouji.evaluation.speaking import Line, Manner, line_of, say
from kouji.files import PathLike, write_record, write_text
from kouji.progress import track
from kouji.synthesis import Synthesizer
from kouji.text import Polyphones

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Protocol:
    """How much to speak. The defaults are the paper's; a smaller corpus gives what it has."""

    speakers: int = 10
    lines: int = 500  # for each of those speakers
    comparison_speakers: int = 100
    comparison_clips: int = 2000
    screened: int = 100  # clips of each trial that are transcribed
    sentences: tuple[str, ...] = ()  # the challenge's lines; by default the recordings' own
    polyphones: Polyphones = "context"

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, int) and value < 1:
                raise OptionError(f"{name.replace('_', ' ')} must be 1 or more, not {value}")


class _Measured(NamedTuple):
    """One value for each clip."""

    scores: Floats
    similarity: Floats  # NaN where the corpus lacks the voice's speakers
    seconds: Floats
    character_error: float


class _Material(NamedTuple):
    lines: tuple[Line, ...]
    genuine: _Measured


class _Bench:
    def __init__(self, real: RealSpeech, scorer: Scorer, recogniser: Recogniser, screened: int):
        self._real, self._scorer, self._recogniser = real, scorer, recogniser
        self._screened = screened

    def measure(self, clips: Iterable[Sample], count: int, gain: float = 0.0) -> _Measured:
        """Clips are taken one at a time, so thousands need no more memory than the screened few."""
        rows, screened = [], []
        for clip in track(clips, "Scoring", count):
            heard = apply_gain(set_level(clip.samples), gain)
            seconds = len(heard) / ANALYSIS_RATE
            rows.append((self._scorer.score(heard), self._real.similarity(clip), seconds))
            if len(rows) <= self._screened:
                screened.append(clip._replace(samples=heard))
        transcripts = self._recogniser.transcribe([clip.samples for clip in screened])
        errors = error_rates([clip.text for clip in screened], transcripts)
        scores, similarity, lengths = np.array(rows, float).T
        return _Measured(scores, similarity, lengths, errors.characters)


def reproduce(
    real_corpus: PathLike,
    models: Mapping[System, Synthesizer],
    detector: Detector,
    recogniser: Recogniser,
    output: PathLike,
    protocol: Protocol,
) -> Reproduction:
    """Write report.md and results.json into `output`, which also caches the detector's scores."""
    reports = {
        "results.json": outputs.is_record("screened"),
        "report.md": outputs.has_mark("at matched level"),
    }
    outputs.claim(output, reports)
    real = RealSpeech(real_corpus)
    scorer = Scorer(detector, Path(output) / "scores.sqlite")
    bench = _Bench(real, scorer, recogniser, protocol.screened)
    speakers = real.speakers_of(v for model in models.values() for v in model.description.voices)

    @cache
    def recordings(count: int, among: tuple[str, ...]) -> _Material:
        drawn = real.draw(count, among)
        return _Material(tuple(map(line_of, drawn)), bench.measure(drawn, len(drawn)))

    def material(trial: Trial) -> _Material:
        if trial.lines == "comparison":
            among = speakers[: protocol.comparison_speakers]
            return recordings(min(protocol.comparison_clips, real.count(among)), tuple(among))
        among = speakers[: protocol.speakers]
        own = recordings(min(protocol.lines * len(among), real.count(among)), tuple(among))
        given = [
            Line(text, name) for text in protocol.sentences[: protocol.lines] for name in among
        ]
        return own._replace(lines=tuple(given) or own.lines)

    @cache
    def synthetic(
        system: System, lines: tuple[Line, ...], manner: Manner, gain: float
    ) -> _Measured:
        clips = (say(models[system], line, seed, manner) for seed, line in enumerate(lines))
        return bench.measure(clips, len(lines), gain)

    # The comparison needs both its models, and says nothing with one.
    compared = {"without loss", "baseline"} <= models.keys()
    trials = [t for t in PAPER_EER if t.system in models and (compared or t.lines == "challenge")]
    measured = {}
    for number, trial in enumerate(trials, start=1):
        _log.info("Trial %d of %d", number, len(trials))
        lines, genuine = material(trial)
        manner = Manner(trial.noise_scale, trial.duration_noise, trial.speed, protocol.polyphones)
        measured[trial] = _Pair(genuine, synthetic(trial.system, lines, manner, trial.gain))

    result = _conclude(measured, detector.name, protocol.screened)
    write_record(Path(output) / "results.json", result)
    write_text(Path(output) / "report.md", markdown(result))
    return result


class _Pair(NamedTuple):
    genuine: _Measured
    fake: _Measured

    @property
    def scores(self) -> Scores:
        return Scores(self.genuine.scores, self.fake.scores)


def _conclude(measured: Mapping[Trial, _Pair], detector: str, screened: int) -> Reproduction:
    rows = [_row(trial, pair.fake, eer_interval(pair.scores)) for trial, pair in measured.items()]
    rows.append(_row(None, next(iter(measured.values())).genuine, None))
    findings, untested = [], []
    for claim in CLAIMS:
        pairs = [measured[trial] for trial in (claim.higher, claim.lower) if trial in measured]
        if difference := _difference(claim.measure, pairs):
            findings.append(Finding(claim, difference, verdict(difference)))
        else:
            untested.append(claim.statement)
    return Reproduction(FORMAT_VERSION, detector, screened, rows, findings, untested)


def _row(trial: Trial | None, measured: _Measured, eer: Estimate | None) -> Row:
    known = measured.similarity[np.isfinite(measured.similarity)]
    similarity = float(known.mean()) if len(known) else None
    seconds = float(measured.seconds.mean())
    return Row(trial, len(measured.scores), eer, measured.character_error, similarity, seconds)


def _difference(measure: Measure, pairs: Sequence[_Pair]) -> Estimate | None:
    """The first trial less the second, paired by line; None if either is missing."""
    if len(pairs) < 2:
        return None
    higher, lower = pairs
    if measure == "eer":
        return eer_change(lower.scores, higher.scores)
    differences = getattr(higher.fake, measure) - getattr(lower.fake, measure)
    known = differences[np.isfinite(differences)]
    return mean_interval(known) if len(known) else None
