"""Running an audit: on audio with a detector, or on scores that already exist."""

import logging
from collections.abc import Collection, Sequence
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kouji.audio.conditions import SWEEPS
from kouji.detection import Clip, Detector, Scorer, Scores
from kouji.detection.clips import printable
from kouji.detection.detector import BATCH_CLIPS
from kouji.detection.metrics import VerificationScores
from kouji.detection.protocols import ALL_SUBSETS, NameIndex, Trial, read_protocol, read_scores
from kouji.detection.scanning import Failure
from kouji.detection.speech import TOO_LITTLE_SPEECH
from kouji.errors import AudioError, DetectorError, FileError, KoujiError, OptionError
from kouji.evaluation.audit import measuring
from kouji.evaluation.audit.results import Audit, ScoredClip, Shortcut, Sweeps, scores_of
from kouji.files import PathLike
from kouji.progress import track

logger = logging.getLogger(__name__)

SWEEP_CLIPS = 200  # Of each class. Every condition costs one more score per clip.


class _Measured(NamedTuple):
    clip: Clip
    score: float
    properties: list[float]  # In the order of measuring.PROPERTIES.


def _scored(trial: Trial, score: float) -> ScoredClip:
    return ScoredClip(trial.name, trial.genuine, trial.speaker, trial.attack, score)


def _by_class(measured: list[_Measured], values: Sequence[float]) -> Scores:
    genuine = np.array([item.clip.trial.genuine for item in measured])
    return Scores(np.asarray(values)[genuine], np.asarray(values)[~genuine])


def _require_both_classes(trials: list[Trial], failures: Sequence[Failure] = ()) -> None:
    for genuine, kind in ((True, "genuine"), (False, "fake")):
        if all(trial.genuine != genuine for trial in trials):
            cause = f"; the last failure was: {failures[-1].reason}" if failures else ""
            raise DetectorError(f"an audit needs both classes, and has no {kind} clip{cause}")


def _require_distinct(clips: Sequence[Clip]) -> None:
    seen: dict[Path, Clip] = {}
    for clip in clips:
        if (first := seen.setdefault(clip.path.resolve(), clip)) is not clip:
            how = "twice" if first.trial.genuine == clip.trial.genuine else "as genuine and as fake"
            raise OptionError(f"{clip.path} is given {how}")


def _leave_out(clip: Clip, error: KoujiError, failures: list[Failure], when: str = "") -> None:
    named = str(error) if str(clip.path) in str(error) else f"{clip.path}{when}: {error}"
    failures.append(Failure(clip.trial.name, printable(named)))
    logger.warning("left out: %s", failures[-1].reason)


def _measure_together(scorer: Scorer, clips: Sequence[Clip]) -> list[_Measured]:
    recordings = [clip.read() for clip in clips]
    heard = [scorer.detector.model_input(samples) for samples in recordings]
    if not all(map(len, heard)):
        raise AudioError(f"cannot judge: {TOO_LITTLE_SPEECH}")
    return [
        _Measured(clip, score, [trait.measure(samples) for trait in measuring.PROPERTIES])
        for clip, samples, score in zip(clips, recordings, scorer.score_heard(heard), strict=True)
    ]


def _measure(scorer: Scorer, clips: Sequence[Clip], failures: list[Failure]) -> list[_Measured]:
    """Score the clips that can be read and scored, and add the others to `failures`."""
    measured = []
    for batch in batched(track(clips, "Scoring"), BATCH_CLIPS, strict=False):
        try:
            measured += _measure_together(scorer, batch)
        except AudioError, DetectorError:
            for clip in batch:  # One by one, to find which are at fault.
                try:
                    measured += _measure_together(scorer, [clip])
                except (AudioError, DetectorError) as error:
                    _leave_out(clip, error, failures)
    return measured


def _shortcuts(measured: list[_Measured]) -> list[Shortcut]:
    columns = zip(*(item.properties for item in measured), strict=True)
    return [
        measuring.shortcut(trait, _by_class(measured, values))
        for trait, values in zip(measuring.PROPERTIES, columns, strict=True)
    ]


def _sample(measured: list[_Measured], count: int) -> list[_Measured]:
    """Up to `count` of each class, in their first order. A larger count only adds to them."""
    order = np.random.default_rng(0).permutation(len(measured))
    genuine = np.array([measured[index].clip.trial.genuine for index in order])
    return [
        measured[index] for index in sorted([*order[genuine][:count], *order[~genuine][:count]])
    ]


def _sweep(
    scorer: Scorer,
    sample: list[_Measured],
    sweeps: Collection[str],
    threshold: float,
    failures: list[Failure],
) -> Sweeps:
    plan = [(name, condition) for name in SWEEPS if name in sweeps for condition in SWEEPS[name]]
    chosen, table = [], []
    for item in track(sample, f"Trying {len(plan)} conditions"):
        try:
            samples = item.clip.read()
            table.append(scorer.score_all(condition.apply(samples) for _, condition in plan))
            chosen.append(item)
        except (AudioError, DetectorError) as error:
            _leave_out(item.clip, error, failures, ", in the sweeps")
    _require_both_classes([item.clip.trial for item in chosen], failures)
    before = _by_class(chosen, [item.score for item in chosen])
    rows = [
        measuring.sweep_row(name, condition.name, before, _by_class(chosen, after), threshold)
        for (name, condition), after in zip(plan, zip(*table, strict=True), strict=True)
    ]
    return Sweeps(measuring.summarise(before, threshold), rows)


def audit_detector(
    detector: Detector,
    clips: Sequence[Clip],
    *,
    cache: PathLike | None = None,
    sweeps: Collection[str] = tuple(SWEEPS),
    sweep_clips: int = SWEEP_CLIPS,
    verification: VerificationScores | None = None,
) -> Audit:
    """Score every clip, then up to `sweep_clips` of each class under the conditions of `sweeps`.

    With `cache`, a file of scores, a stopped audit resumes. Clips that cannot be read or scored
    become `failures`.
    """
    if unknown := set(sweeps) - set(SWEEPS):
        raise OptionError(f"unknown sweep {min(unknown)!r}; choose from {', '.join(SWEEPS)}")
    if sweep_clips < 0:
        raise OptionError(f"the number of clips to sweep cannot be {sweep_clips}")
    _require_both_classes([clip.trial for clip in clips])
    _require_distinct(clips)
    scorer = Scorer(detector, cache)
    failures: list[Failure] = []
    measured = _measure(scorer, clips, failures)
    _require_both_classes([item.clip.trial for item in measured], failures)
    scored = [_scored(item.clip.trial, item.score) for item in measured]
    summary = measuring.summarise(scores_of(scored), detector.threshold, verification)
    chosen = _sample(measured, sweep_clips) if sweeps else []
    return Audit(
        detector=detector.name,
        summary=summary,
        speakers=measuring.by_speaker(scored, summary),
        attacks=measuring.by_attack(scored, summary),
        shortcuts=_shortcuts(measured),
        sweeps=_sweep(scorer, chosen, sweeps, summary.threshold, failures) if chosen else None,
        failures=failures,
        clips=scored,
    )


def audit_score_file(
    scores: PathLike,
    protocol: PathLike,
    *,
    subset: str | None = None,
    threshold: float | None = None,
    verification: VerificationScores | None = None,
) -> Audit:
    """The part of an audit that needs no audio. Scores are joined to labels by name."""
    listed = read_scores(scores)
    names = NameIndex(listed, scores)
    matched: dict[str, Trial] = {}
    failures = []
    for trial in read_protocol(protocol, subset):
        if (name := names.find(trial.name)) is None:
            failures.append(
                Failure(trial.name, f"{trial.name} has no score in {printable(scores)}")
            )
        elif (first := matched.setdefault(name, trial)) is not trial:
            raise FileError(f"{name} in {scores} could be {first.name} or {trial.name}")
    _require_both_classes(list(matched.values()), failures)
    if spare := listed.keys() - matched.keys():  # Those of other subsets are no fault.
        spare -= {names.find(trial.name) for trial in read_protocol(protocol, ALL_SUBSETS)}
    failures += [
        Failure(name, f"{name} has no label in {printable(protocol)}")
        for name in listed
        if name in spare
    ]
    scored = [_scored(trial, listed[name]) for name, trial in matched.items()]
    summary = measuring.summarise(scores_of(scored), threshold, verification)
    return Audit(
        detector=printable(Path(scores).name),
        summary=summary,
        speakers=measuring.by_speaker(scored, summary),
        attacks=measuring.by_attack(scored, summary),
        shortcuts=[],
        sweeps=None,
        failures=failures,
        clips=scored,
    )
