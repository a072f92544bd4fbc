"""The one training loop: step until done, out of time or interrupted, with checkpoints."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Protocol

from kouji.errors import TrainingError
from kouji.progress import progress_bar
from kouji.training.process_group import ProcessGroup

_MAX_FAILED_STEPS = 10  # in a row


class Learner(Protocol):
    step: int  # how many have been taken
    group: ProcessGroup


def take_steps[Lesson](
    learner: Learner,
    lessons: Iterable[Lesson],
    learn: Callable[[Lesson], bool],
    save: Callable[[float], None],
    *,
    total: int,
    save_every: int,
    deadline: float,
) -> None:
    """`learn` from each of the remaining `lessons`; it says whether its loss was finite.

    `save` is given the seconds left, and is also called before any stop. `deadline` is a time on
    the monotonic clock. Ctrl-C and SIGTERM take effect once the step in hand is saved.
    """
    failures, bar = 0, progress_bar()
    with _held_signals() as received, nullcontext() if learner.group.rank else bar:
        task = bar.add_task("Training", total=total, completed=learner.step)
        for lesson in lessons:
            failures = 0 if learn(lesson) else failures + 1
            bar.advance(task)
            if failures == _MAX_FAILED_STEPS:
                raise TrainingError(
                    f"the loss was not finite {failures} steps in a row; the last checkpoint "
                    "is sound, so resume from it with a lower rate"
                )
            told_to_stop = bool(received) or time.monotonic() >= deadline
            stopping = learner.step == total or learner.group.anyone(told_to_stop)
            if stopping or learner.step % save_every == 0:
                save(bar.tasks[task].time_remaining or 0)
            if stopping:
                return


@contextmanager
def _held_signals() -> Iterator[list[int]]:
    """Hold back one Ctrl-C or SIGTERM until the block ends. A second acts at once."""
    received: list[int] = []

    def stop(number: int) -> None:
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    def hold(number: int, _frame: object) -> None:
        if received:
            stop(number)
        received.append(number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    former = {number: signal.signal(number, hold) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)
    if received:
        stop(received[0])
