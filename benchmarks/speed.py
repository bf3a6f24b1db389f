"""The whole job beside stock spaCy, and how it grows with the text."""

import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.corpora import Corpora, Row
from benchmarks.costs import BOOTIE, Cost, measure, mebibytes, stock_spacy
from benchmarks.growing import grown

MODELS = ("en_core_web_sm", "blank:en --encoder none")
STARTS = 21


class Job(NamedTuple):
    init: Cost
    iterations: Cost
    db: Path
    text_bytes: int

    @property
    def seconds(self) -> float:
        return self.init.seconds + self.iterations.seconds

    @property
    def cells(self) -> Row:
        both = self.init, self.iterations
        costs = (f"{cost.seconds:.1f} s, {mebibytes(cost.peak_bytes)}" for cost in both)
        return *costs, f"{self.db.stat().st_size / self.text_bytes:.1f}×"


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "model", "stock spaCy", "speed", "`init`", "20 iterations", "database over text"
    records = corpora.records("bulk", words=1_000_000)
    stock = stock_spacy(corpora.write_text("speed", records)).seconds
    for model in MODELS:
        job = _job(corpora, records, model)
        yield model, f"{stock:.1f} s", f"{stock / job.seconds:.1f}×", *job.cells


def growth_rows(corpora: Corpora) -> Iterator[Row]:
    yield "words", "model", "time over the last", "`init`", "20 iterations", "database over text"
    bulk = corpora.records("bulk", words=10**9)
    words = sum(len(record["text"].split()) for record in bulk)
    for model, sizes in zip(MODELS, ((0.1, 1), (0.1, 1, 10)), strict=True):
        last = 0.0
        for size in (round(words * share) for share in sizes):
            job = _job(corpora, grown(bulk, size), model)
            yield f"{size:,}", model, f"{job.seconds / last:.1f}×" if last else "", *job.cells
            last = job.seconds


def start_rows(corpora: Corpora) -> Iterator[Row]:
    yield "`bootie terms`", "importing click and sqlite-utils", "ratio"
    with corpora.project("conll2003", corpora.seeds("conll2003")) as project:
        project.iterate(20)
    commands = (
        (BOOTIE, "terms", "--db", project.path),
        (sys.executable, "-c", "import click, sqlite_utils"),
    )
    ours, bare = map(median, zip(*(map(_seconds, commands) for _ in range(STARTS)), strict=True))
    yield f"{1000 * ours:.0f} ms", f"{1000 * bare:.0f} ms", f"{ours / bare:.2f}×"


def _job(corpora: Corpora, records: Iterable[dict[str, Any]], model: str) -> Job:
    sizes = []

    def counted(record: dict[str, Any]) -> dict[str, Any]:
        sizes.append(len(record["text"].encode()))
        return record

    text, db = corpora.write_text("speed", map(counted, records)), corpora.folder / "speed.db"
    db.unlink(missing_ok=True)
    inputs = ("--seeds", corpora.data / "seeds/conll2003/top10", "--corpus", text)
    init = measure(BOOTIE, "init", *inputs, "--model", *model.split(), "--db", db)
    return Job(init, measure(BOOTIE, "iterate", "-n", "20", "--db", db), db, sum(sizes))


def _seconds(command: Iterable[str | Path]) -> float:
    """Time a command too short for `measure`, which looks at it only now and then."""
    started = time.perf_counter()
    subprocess.run(list(command), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started
