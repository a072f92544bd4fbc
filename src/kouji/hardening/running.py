"""`kouji harden` from end to end, and the folder that it writes.

detector.json, weights.safetensors  the hardened detector
plan.json                           what it was made from
split.tsv, earlier.tsv              each clip's part, in this round and in earlier ones
before/, after/                     audits on the test part
work/                               what a stopped run resumes from
"""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from kouji import migrations, outputs
from kouji.corpus.cache import ClipCache
from kouji.detection import Clip, Detector
from kouji.detection.clips import printable
from kouji.detection.loading import BUNDLED_DETECTOR
from kouji.detection.networks import input_samples, network_detector
from kouji.detection.stored import (
    DESCRIPTION,
    FORMAT_VERSION,
    WEIGHTS,
    Calibration,
    DetectorDescription,
    StoredDetector,
    read_stored,
)
from kouji.errors import FileError, OptionError, TrainingError
from kouji.evaluation.audit import Audit, audit_detector, claim_report, write_report
from kouji.evaluation.audit.running import SWEEP_CLIPS
from kouji.files import PathLike, Record, read_record, write_record
from kouji.hardening.batches import EXCERPT_SAMPLES, Pairs
from kouji.hardening.calibration import calibrate, calibration_scores
from kouji.hardening.fitting import fit
from kouji.hardening.history import EARLIER, SPLIT, write_fates
from kouji.hardening.material import Material, gather
from kouji.hardening.settings import Settings
from kouji.hardening.starting import NEW_NETWORK, Start, find_start
from kouji.models.detectors import NetworkConfig
from kouji.training.hardware import tune_process

logger = logging.getLogger(__name__)

PLAN, WORK = "plan.json", "work"
_PLAN_VERSION = 2
_CAVEAT = (
    "This detector knows only the kinds of speech that it was hardened on. It may accept fakes "
    "from other generators, and reject genuine speech from other sources."
)


class _Plan(Record, frozen=True):
    """All that decides a run's result."""

    format_version: int
    detector: str  # The fingerprint of the one that it started from.
    clips: str  # Likewise.
    settings: Settings
    new_network: NetworkConfig  # What "new" meant when the run began.


class Outcome(NamedTuple):
    step: int
    warnings: list[str]  # Why the audits may flatter the detector.
    before: Audit | None = None  # None for a new network.
    after: Audit | None = None  # None if the time ran out.


def harden(
    clips: Sequence[Clip],
    output: PathLike,
    detector: PathLike = BUNDLED_DETECTOR,
    weights: PathLike | None = None,
    *,
    settings: Settings | None = None,
    minutes: float | None = None,
    sweep_clips: int = SWEEP_CLIPS,
) -> Outcome:
    """Fine-tune `detector` on `clips` into the folder `output`, going on from what is there.

    Training stops at a checkpoint once `minutes` have passed. Calibration and audits are not timed.
    """
    if minutes is not None and not minutes > 0:
        raise OptionError(f"minutes must be more than 0, not {minutes}")
    if sweep_clips < 0:
        raise OptionError(f"the number of clips to sweep cannot be {sweep_clips}")
    deadline = time.monotonic() + 60 * (minutes or float("inf"))
    folder, settings = Path(output), settings or Settings()
    work = folder / WORK
    _claim(folder)
    begun = _read_plan(folder)
    new_network = begun.new_network if begun else NEW_NETWORK
    start = find_start(detector, weights, settings.seed, new_network)
    settings = start.complete(settings)
    cache = ClipCache(work)
    material = gather(clips, cache, settings, start.history)
    origin = start.detector.fingerprint if start.detector else ""
    plan = _Plan(_PLAN_VERSION, origin, material.fingerprint(), settings, new_network)
    if begun:
        _refuse_changes(begun, plan, folder)
    else:
        write_record(folder / PLAN, plan)
    _report(material, folder / SPLIT)
    if start.history:
        write_fates(folder / EARLIER, start.history)

    if (folder / DESCRIPTION).exists():
        logger.info("%s holds the detector that this command trains; only auditing it", folder)
    else:
        tune_process()
        length = input_samples(start.network) or EXCERPT_SAMPLES
        pairs = Pairs(material.parts["training"], cache, length)
        step = fit(start.network, pairs, settings, work / "checkpoint.safetensors", deadline)
        if step < settings.steps:
            return Outcome(step, material.warnings)
        _calibrated(start, material, settings, folder).write(folder)

    def audit(audited: Detector, name: str) -> Audit:
        logger.info("Auditing the detector %s hardening", name)
        result = audit_detector(
            audited, material.clips("test"), cache=work / "scores.sqlite", sweep_clips=sweep_clips
        )
        write_report(result, folder / name)
        return result

    before = audit(start.detector, "before") if start.detector else None
    after = audit(read_stored(folder).detector(), "after")
    return Outcome(settings.steps, material.warnings, before, after)


def _claim(folder: Path) -> None:
    """Refuse any folder but an empty one, or one that this command began."""
    is_plan, is_table = outputs.is_record("detector", "clips"), outputs.is_table("file", "label")
    beside_plan = outputs.vouched_by(folder / PLAN, is_plan)
    tables = dict.fromkeys([SPLIT, EARLIER], is_table)
    if folder.is_dir() and not outputs.wrote(folder / PLAN, is_plan):
        # A run that was stopped while it read its clips has no plan yet.
        found = {*folder.iterdir(), *(folder / WORK).glob("*")}
        if found - {folder / WORK, folder / WORK / "clips"}:
            raise FileError(
                f"{folder} is not a run that `kouji harden` can resume; choose another place. "
                "To go on from a finished detector, give its folder as --detector"
            )
    is_detector = outputs.is_record("calibration")
    outputs.claim(folder, {PLAN: is_plan, DESCRIPTION: is_detector, WEIGHTS: beside_plan, **tables})
    for audit in ("before", "after"):
        claim_report(folder / audit)


def _read_plan(folder: Path) -> _Plan | None:
    if not (folder / PLAN).exists():
        return None
    return read_record(folder / PLAN, _Plan, _PLAN_VERSION, migrations.HARDENING_PLAN)


def _refuse_changes(stored: _Plan, plan: _Plan, folder: Path) -> None:
    """Two runs must not mix in one folder."""
    before, now = (msgspec.structs.asdict(each.settings) for each in (stored, plan))
    changes = [
        f"with {key} = {before[key]}, not {now[key]}" for key in now if before[key] != now[key]
    ]
    if stored.detector != plan.detector:
        changes.insert(0, "from another detector")
    if stored.clips != plan.clips:
        changes.append("on other clips")
    if changes:
        raise TrainingError(
            f"{folder} was started {changes[0]}; repeat its command to resume, "
            "or choose another folder"
        )


def _report(material: Material, path: Path) -> None:
    write_fates(path, material.fates())
    for part in material.parts:
        trials = [clip.trial for clip in material.clips(part)]
        genuine = sum(trial.genuine for trial in trials)
        logger.info("For %s: %d genuine and %d fake clips", part, genuine, len(trials) - genuine)
    if material.left_out:
        logger.warning(
            "Left out: %d clips, listed with reasons in %s", len(material.left_out), path
        )
    for warning in material.warnings:
        logger.warning("%s", warning)


def _calibrated(
    start: Start, material: Material, settings: Settings, folder: Path
) -> StoredDetector:
    name = printable(folder.resolve().name)
    raw = network_detector(start.network, name, Calibration().score)
    scores = calibration_scores(raw, material.clips("calibration"), settings.seed)
    calibration = calibrate(scores, settings.max_rejected)
    description = DetectorDescription(
        FORMAT_VERSION, name, start.config, "speech alone", calibration, _CAVEAT
    )
    return StoredDetector(description, start.network)
