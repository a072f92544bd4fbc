"""`kouji train`: step until done, out of time or interrupted, and resume exactly from there."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
from filelock import FileLock, Timeout
from torch import Tensor

from kouji.corpus.prepared import PreparedData
from kouji.errors import FileError, OptionError, TrainingError
from kouji.files import PathLike, write_record
from kouji.progress import progress_bar
from kouji.training import run_folder
from kouji.training.batches import collate, too_hurried, training_order
from kouji.training.fine_tuning import Source
from kouji.training.hardware import tune_process
from kouji.training.monitor import Monitor
from kouji.training.process_group import join_group
from kouji.training.run_folder import CHECKPOINT, DESCRIPTION, RunDescription
from kouji.training.settings import Settings, flatten
from kouji.training.trainer import Trainer

_MAX_FAILED_STEPS = 10  # in a row
_log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    step: int
    finished: bool


def train(
    data_folder: PathLike,
    output: PathLike,
    settings: Settings,
    minutes: float | None = None,
    source: Source | None = None,
) -> Outcome:
    """Train into the folder `output`, going on from its checkpoint if it has one.

    A new run starts from the weights of `source`, or else from random ones.
    """
    if minutes is not None and not minutes > 0:
        raise OptionError(f"minutes must be more than 0, not {minutes}")
    deadline = time.monotonic() + 60 * (minutes or float("inf"))
    run, data = Path(output), PreparedData(data_folder, settings.model.audio)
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
    group = join_group()
    with ExitStack() as held, _interruption() as interrupted:
        if group.from_leader(lambda: description) != description:
            raise TrainingError("the processes of this run differ in their data or settings")
        group.from_leader(lambda: _report_unusable(data, settings))
        trainer = Trainer(settings, len(data.speakers), group)
        group.from_leader(lambda: held.enter_context(_sole_use(run)))
        state = group.from_leader(lambda: _starting_state(run, description, trainer, source))
        trainer.load_state_dict(state)
        del state  # A second copy of everything, for as long as the run lasts.
        monitor = None if group.rank else held.enter_context(closing(Monitor(run, trainer, data)))
        _take_steps(
            run,
            trainer,
            data,
            monitor,
            should_stop=lambda: group.anyone(interrupted.is_set() or time.monotonic() >= deadline),
        )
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
    run: Path,
    trainer: Trainer,
    data: PreparedData,
    monitor: Monitor | None,
    should_stop: Callable[[], bool],
) -> None:
    """Only the group's leader has a monitor."""
    settings, group, failures = trainer.settings, trainer.group, 0
    bar = progress_bar()
    with bar if monitor else nullcontext():
        task = bar.add_task("Training", total=settings.total_steps, completed=trainer.step)
        for clips, epoch in islice(training_order(data, settings), trainer.step, None):
            phase, _ = settings.phase_at(trainer.step)
            own = group.share(clips)
            batch = collate([data[clip] for clip in own or clips[:1]], trainer.device)
            losses = trainer.take_step(batch, epoch, not own)
            bar.update(task, advance=1, description=phase.capitalize())
            failures = failures + 1 if losses is None else 0
            if monitor:
                monitor.record(losses)
            if failures == _MAX_FAILED_STEPS:
                raise TrainingError(
                    f"the loss was not finite {failures} steps in a row; the last checkpoint "
                    "is sound, so resume from it with a lower optimizer.rate"
                )

            stopping = trainer.step == settings.total_steps or should_stop()
            if stopping or trainer.step % settings.checkpoint_every == 0:
                group.from_leader(
                    lambda: run_folder.save_tensors(run / CHECKPOINT, trainer.state_dict())
                )
                if monitor:
                    monitor.validate(seconds_left=bar.tasks[task].time_remaining or 0)
            if stopping:
                return


def _report_unusable(data: PreparedData, settings: Settings) -> None:
    unusable = too_hurried(data, settings)
    if set(data.split("train")) <= set(unusable):
        raise TrainingError(f"no training clip in {data.folder} has enough frames for its tokens")
    if unusable:
        names = ", ".join(data.clips[clip].name for clip in unusable)
        _log.warning("Left out, with too few frames for their tokens and blanks: %s", names)


def _check_same_run(run: Path, wanted: RunDescription) -> None:
    """Refuse to mix two experiments in one folder. Length, pace and speaking may change."""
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
        paces = key.endswith(("steps", "rate", "checkpoint_every")) and "muon" not in key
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


@contextmanager
def _interruption() -> Iterator[threading.Event]:
    """An event that Ctrl-C or a scheduler's SIGTERM sets, so that the step in hand can finish."""
    event = threading.Event()
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    former = {number: signal.signal(number, lambda *_: event.set()) for number in numbers}
    try:
        yield event
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)
