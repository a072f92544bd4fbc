"""Work spread over cores, with results in order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import islice


def usable_cores() -> int:
    return os.process_cpu_count() or 1


@cache
def _pool(threads: int, process_id: int) -> ThreadPoolExecutor:
    """Shared, so that threads do not multiply with streams. A forked child needs its own."""
    return ThreadPoolExecutor(threads, thread_name_prefix="kouji")


def map_ahead[Job, Result](
    work: Callable[[Job], Result], jobs: Iterator[Job], threads: int
) -> Generator[Result]:
    """`map` on several threads, never far ahead of the reader. The first job waits for no pool.

    `work` must not itself wait for the pool, or all its threads could end up waiting.
    """
    yield from map(work, islice(jobs, None if threads == 1 else 1))
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(_pool(threads, os.getpid()).submit(work, job))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
