"""Sharing batches of work between processes, here or on a cluster."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, islice
from typing import NamedTuple

import loky
from threadpoolctl import threadpool_limits

from bootie.errors import BootieError

# Each worker has a core; a maths library's own threads would only fight over them.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Scheduler(NamedTuple):
    address: str


# A number of processes, a cluster, or by default a process for each core.
Workers = int | Scheduler | None


def one_thread() -> AbstractContextManager[object]:
    """Most of our matrices are sparse or small, and threads that wait for work halve the speed."""
    return threadpool_limits(1)


def choose_workers(workers: int | None, scheduler: str | None) -> Workers:
    if scheduler and workers:
        raise BootieError(
            "--workers counts this machine's cores, and --scheduler uses a cluster's.\n"
            "Give only one of them."
        )
    return Scheduler(scheduler) if scheduler else workers


def check_workers(workers: Workers, model: str | None) -> None:
    """Find a fault in the cluster now, and not after a long wait for the first batch."""
    if isinstance(workers, Scheduler):
        from bootie.parallel.cluster import connected

        with connected(workers.address, model):
            pass


def here_or_cluster(workers: Workers) -> Workers:
    """For work that is quicker than sending its model to another process with each batch."""
    return workers if isinstance(workers, Scheduler) else 1


def in_workers[Work, Result](
    function: Callable[[Work], Result],
    batches: Iterable[Work],
    workers: Workers,
    model: str | None = None,
) -> Iterator[Result]:
    """Yield the function's result for each batch, in order. `model` is the pipeline it loads."""
    if isinstance(workers, Scheduler):
        return _on_cluster(function, batches, workers.address, model)
    return _in_processes(function, iter(batches), workers or loky.cpu_count())


def _on_cluster[Work, Result](
    function: Callable[[Work], Result], batches: Iterable[Work], address: str, model: str | None
) -> Iterator[Result]:
    from bootie.parallel.cluster import connected

    with connected(address, model) as cluster:
        yield from _in_order(map(cluster.starter(function), batches), cluster.size)


def _in_processes[Work, Result](
    function: Callable[[Work], Result], batches: Iterator[Work], most: int
) -> Iterator[Result]:
    first = list(islice(batches, most))
    if len(first) <= 1:  # One batch needs no new process.
        yield from map(function, chain(first, batches))
        return
    pool = loky.ProcessPoolExecutor(
        len(first), initializer=_exit_with_parent, initargs=(os.getpid(),), env=ONE_THREAD
    )
    try:
        started = (pool.submit(function, batch).result for batch in chain(first, batches))
        yield from _in_order(started, lambda: len(first))
    finally:
        pool.shutdown(kill_workers=True)


def _in_order[Result](
    started: Iterator[Callable[[], Result]], workers: Callable[[], int]
) -> Iterator[Result]:
    """Start enough batches to keep the workers busy, without reading the whole corpus ahead."""
    pending: deque[Callable[[], Result]] = deque()
    for result in started:
        pending.append(result)
        if len(pending) > 3 * workers():
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()


def in_batches[Work](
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
