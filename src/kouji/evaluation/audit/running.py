"""Running an audit: on audio with a detector, or on scores that already exist."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kouji.audio.conditions import SWEEPS
from kouji.detection import Clip, Detector, Scorer, Scores
from kouji.detection.clips import printable
from kouji.detection.metrics import VerificationScores
from kouji.detection.protocols import NameIndex, Trial, read_protocol, read_scores
from kouji.detection.scanning import Failure
from kouji.errors import AudioError, DetectorError, FileError, OptionError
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


def _measure(scorer: Scorer, clips: Sequence[Clip], failures: list[Failure]) -> list[_Measured]:
    """Score the clips that can be read, and add the others to `failures`."""
    measured = []
    for clip in track(clips, "Scoring"):
        try:
            samples = clip.read()
        except AudioError as error:
            failures.append(Failure(clip.trial.name, printable(str(error))))
            logger.warning("left out: %s", failures[-1].reason)
            continue
        properties = [trait.measure(samples) for trait in measuring.PROPERTIES]
        measured.append(_Measured(clip, scorer.score(samples), properties))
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
    scorer: Scorer, chosen: list[_Measured], sweeps: Collection[str], threshold: float
) -> Sweeps:
    plan = [(name, condition) for name in SWEEPS if name in sweeps for condition in SWEEPS[name]]
    table = []
    for item in track(chosen, f"Trying {len(plan)} conditions"):
        samples = item.clip.read()
        table.append([scorer.score(condition.apply(samples)) for _, condition in plan])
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

    With `cache`, a file of scores, a stopped audit resumes. Unreadable clips become `failures`.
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
        sweeps=_sweep(scorer, chosen, sweeps, summary.threshold) if chosen else None,
        failures=failures,
        clips=scored,
    )


def audit_score_file(
    scores: PathLike,
    protocol: PathLike,
    *,
    threshold: float | None = None,
    verification: VerificationScores | None = None,
) -> Audit:
    """The part of an audit that needs no audio. Scores are joined to labels by name."""
    listed = read_scores(scores)
    names = NameIndex(listed, scores)
    matched: dict[str, Trial] = {}
    failures = []
    for trial in read_protocol(protocol):
        if (name := names.find(trial.name)) is None:
            failures.append(
                Failure(trial.name, f"{trial.name} has no score in {printable(scores)}")
            )
        elif (first := matched.setdefault(name, trial)) is not trial:
            raise FileError(f"{name} in {scores} could be {first.name} or {trial.name}")
    _require_both_classes(list(matched.values()), failures)
    failures += [
        Failure(name, f"{name} has no label in {printable(protocol)}")
        for name in listed
        if name not in matched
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
