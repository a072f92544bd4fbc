"""`kouji train`: start a run or resume it exactly, and feed it batches."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from filelock import FileLock, Timeout
from torch import Tensor

from kouji.errors import FileError, OptionError, TrainingError
from kouji.files import PathLike, write_record
from kouji.models.interface import Batch
from kouji.synthesis.parallel import map_ahead, usable_cores
from kouji.training import run_folder
from kouji.training.batches import Planned, collate, excerpt, too_hurried, training_order
from kouji.training.fine_tuning import Source
from kouji.training.hardware import tune_process
from kouji.training.manners import share_manners
from kouji.training.mixture import Folders, Mixture
from kouji.training.monitor import Monitor
from kouji.training.process_group import join_group
from kouji.training.run_folder import CHECKPOINT, DESCRIPTION, RunDescription, keep_if_best
from kouji.training.settings import Settings, flatten
from kouji.training.stepping import take_steps
from kouji.training.trainer import Trainer

_MAX_LOADERS = 8  # threads
_ADJUSTABLE = "steps", "rate", "checkpoint_every", "batch_clips", "batch_frames", "batch_window"
_log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    step: int
    finished: bool


def train(
    data_folders: Folders,
    output: PathLike,
    settings: Settings,
    minutes: float | None = None,
    source: Source | None = None,
    device: str | None = None,
) -> Outcome:
    """Train into the folder `output`, going on from its checkpoint if it has one.

    `data_folders` is one folder of prepared data, or several with their weights. A new run
    starts from the weights of `source`, or else from random ones.
    """
    if minutes is not None and not minutes > 0:
        raise OptionError(f"minutes must be more than 0, not {minutes}")
    deadline = time.monotonic() + 60 * (minutes or float("inf"))
    run, data = Path(output), Mixture(data_folders, settings.model.audio)
    settings = settings.with_phones(data.phones)
    description = RunDescription(
        run_folder.FORMAT_VERSION,
        settings,
        data.speakers,
        data.fingerprint,
        source.name if source else "",
    )
    if source and source.description.settings.with_phones(data.phones).model != settings.model:
        raise OptionError(f"fine-tuning cannot change the model settings of {source.name}")
    tune_process()
    group = join_group(device)
    with ExitStack() as held:
        if group.from_leader(lambda: description) != description:
            raise TrainingError("the processes of this run differ in their data or settings")
        group.from_leader(lambda: _report_unusable(data, settings))
        trainer = Trainer(settings, len(data.speakers), group)
        group.from_leader(lambda: held.enter_context(_sole_use(run)))
        state = group.from_leader(lambda: _starting_state(run, description, trainer, source))
        trainer.load_state_dict(state)
        del state  # A second copy of everything, for as long as the run lasts.
        share_manners(trainer, data.speakers)
        if source:
            source.keep_english(trainer, data)
        monitor = None if group.rank else held.enter_context(closing(Monitor(run, trainer, data)))
        _take_steps(run, trainer, data, monitor, deadline)
    return Outcome(trainer.step, trainer.step >= settings.total_steps)


def _starting_state(
    run: Path, description: RunDescription, trainer: Trainer, source: Source | None
) -> dict[str, Tensor]:
    if (run / DESCRIPTION).exists() or (run / CHECKPOINT).exists():
        _check_same_run(run, description)
        state = run_folder.load_tensors(run / CHECKPOINT)
        _log.info("Resuming %s at step %d", run, state["step"])
    else:
        if source:
            source.initialise(trainer, description.speakers)
        state = {name: tensor.cpu() for name, tensor in trainer.state_dict().items()}
        # A checkpoint from the very start means that a missing one is always a fault.
        run_folder.save_tensors(run / CHECKPOINT, state)
    write_record(run / DESCRIPTION, description)
    return state


def _take_steps(
    run: Path, trainer: Trainer, data: Mixture, monitor: Monitor | None, deadline: float
) -> None:
    """Only the group's leader has a monitor."""
    settings, group = trainer.settings, trainer.group

    def load(job: tuple[int, Planned]) -> tuple[Batch, int, bool]:
        step, (clips, epoch) = job
        own = group.share(clips)
        examples = [data[clip] for clip in own or clips[:1]]
        if window := settings.batch_window:
            random = np.random.default_rng([settings.seed, step, group.rank])
            examples = [excerpt(example, window, random) for example in examples]
        batch = collate(examples, torch.device("cpu"), window)
        pinned = group.device.type == "cuda"
        return Batch(*(part.pin_memory() for part in batch)) if pinned else batch, epoch, not own

    def learn(lesson: tuple[Batch, int, bool]) -> bool:
        batch, epoch, idle = lesson
        on_device = Batch(*(part.to(group.device, non_blocking=True) for part in batch))
        losses = trainer.take_step(on_device, epoch, idle)
        if monitor:
            monitor.record(losses)
        return losses is not None

    def save(seconds_left: float) -> None:
        def as_leader() -> None:
            assert monitor
            state = trainer.state_dict()
            run_folder.save_tensors(run / CHECKPOINT, state)
            keep_if_best(run, state, settings, monitor.validate(seconds_left))

        group.from_leader(as_leader)

    jobs = islice(enumerate(training_order(data, settings)), trainer.step, None)
    with closing(map_ahead(load, jobs, min(max(2, usable_cores() // 2), _MAX_LOADERS))) as lessons:
        take_steps(
            trainer,
            lessons,
            learn,
            save,
            total=settings.total_steps,
            save_every=settings.checkpoint_every,
            deadline=deadline,
        )


def _report_unusable(data: Mixture, settings: Settings) -> None:
    unusable = too_hurried(data, settings)
    if set(data.split("train")) <= set(unusable):
        raise TrainingError(f"no training clip in {data.name} has enough frames for its tokens")
    if unusable:
        names = ", ".join(data.clips[clip].name for clip in unusable)
        _log.warning("Left out, with too few frames for their tokens and blanks: %s", names)


def _check_same_run(run: Path, wanted: RunDescription) -> None:
    """Refuse to mix two experiments in one folder. Length, pace, batch and speaking may change."""
    stored = run_folder.read_description(run)
    if stored.data_fingerprint != wanted.data_fingerprint:
        raise TrainingError(f"{run} was trained on other data; choose another folder")
    if stored.source != wanted.source:
        raise TrainingError(
            f"{run} was started from {stored.source or 'random weights'}; "
            "repeat its command to resume, or choose another folder"
        )
    before, now = (dict(flatten(msgspec.to_builtins(d.settings))) for d in (stored, wanted))
    for key in sorted(before | now):
        paces = key.endswith(_ADJUSTABLE) and "muon" not in key and not key.startswith("model.")
        adjustable = paces or key.startswith("speaking.")
        if before.get(key) != now.get(key) and not adjustable:
            raise TrainingError(
                f"{run} was started with {key} = {before.get(key)}, not {now.get(key)}; "
                "repeat its settings to resume, or choose another folder"
            )


@contextmanager
def _sole_use(run: Path) -> Iterator[None]:
    lock = FileLock(run / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise TrainingError(f"another process is training in {run}") from error
    except OSError as error:
        raise FileError(f"cannot write {run}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()
