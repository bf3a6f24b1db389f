"""Sharing batches of work between processes."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice
from typing import TypeVar

import loky

# Each worker has a core; a maths library's own threads would only fight over them.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")

Work = TypeVar("Work")
Result = TypeVar("Result")


def in_workers(
    function: Callable[[Work], Result], batches: Iterable[Work], workers: int | None
) -> Iterator[Result]:
    """Yield the function's result for each batch, in order. One batch needs no new process."""
    batches = iter(batches)
    first = list(islice(batches, workers or loky.cpu_count()))
    if len(first) <= 1:
        yield from map(function, chain(first, batches))
        return
    pool = loky.ProcessPoolExecutor(
        len(first), initializer=_exit_with_parent, initargs=(os.getpid(),), env=ONE_THREAD
    )
    try:
        pending: deque[Future[Result]] = deque()
        for batch in chain(first, batches):
            pending.append(pool.submit(function, batch))
            # Enough to keep the workers busy, without reading the whole corpus ahead.
            if len(pending) > 3 * len(first):
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
    finally:
        pool.shutdown(kill_workers=True)


def in_batches(
    items: Iterable[Work], size: Callable[[Work], int], most: int
) -> Iterator[list[Work]]:
    """Gather items until their sizes add up to `most`."""
    batch: list[Work] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= most:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _exit_with_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
