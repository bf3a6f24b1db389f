"""Sharing the parse between processes."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

import loky

from bootie.corpus.passages import Passage, passages_of

BATCH_CHARACTERS = 60_000
# Each worker has a core; a maths library's own threads would only fight over them.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")

Batch = list[tuple[int, Passage]]


class ParsedBatch(NamedTuple):
    blob: bytes
    characters: int
    versions: dict[str, str]


def parse(
    documents: Iterable[tuple[int, str]], characters: int, model: str, workers: int | None
) -> Iterator[ParsedBatch]:
    """Parse numbered texts, of so many characters in all, and yield the batches in order.

    The batches do not depend on the number of workers, so neither does the result.
    """
    batches = _batches(documents)
    workers = min(workers or loky.cpu_count(), characters // BATCH_CHARACTERS + 1)
    if workers == 1:
        yield from (_parse_batch(model, batch) for batch in batches)
        return
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_exit_with_parent, initargs=(os.getpid(),), env=ONE_THREAD
    )
    try:
        pending: deque[Future[ParsedBatch]] = deque()
        for batch in batches:
            pending.append(pool.submit(_parse_batch, model, batch))
            # Enough to keep the workers busy, without reading the whole corpus ahead.
            if len(pending) > 3 * workers:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
    finally:
        pool.shutdown(kill_workers=True)


def _batches(documents: Iterable[tuple[int, str]]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for number, text in documents:
        for passage in passages_of(text):
            batch.append((number, passage))
            size += len(passage.text)
            if size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _parse_batch(model: str, batch: Batch) -> ParsedBatch:
    # spaCy takes a second to import, and only the processes that parse need it.
    from bootie.corpus.annotate import annotate, model_versions

    characters = sum(len(passage.text) for _, passage in batch)
    return ParsedBatch(annotate(model, batch), characters, model_versions(model))


def _exit_with_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
