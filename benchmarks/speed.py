"""Wall time and memory of the real command, beside stock spaCy on the same text."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.corpora import Corpora, Row

BOOTIE = Path(sys.executable).with_name("bootie")
STOCK_SPACY = """
import json, os, sys, spacy
texts = (json.loads(record)["text"] for record in open(sys.argv[1]))
lines = (line for text in texts for line in text.splitlines())
for _ in spacy.load("en_core_web_sm").pipe(lines, n_process=os.cpu_count()):
    pass
"""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def measure(*command: str | Path) -> Cost:
    """Run a command, watching the memory of the largest of its processes."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.TimeoutExpired):
            if process.wait(timeout=0.1):
                raise RuntimeError(f"{command} failed")
            return Cost(time.perf_counter() - started, peak)
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, *(member.memory_info().rss for member in family))


def rows(corpora: Corpora) -> Iterator[Row]:
    yield (
        *("text", "model", "stock spaCy", "init", "20 iterations", "speed against stock"),
        *("peak memory", "database over text"),
    )
    million = corpora.records("bulk", words=1_000_000)
    texts = {"conll2003": corpora.records("conll2003"), "a million words of bulk": million}
    seeds = corpora.data / "seeds/conll2003/top10"
    for name, records in texts.items():
        path = corpora.write_text(name, records)
        stock = measure(sys.executable, "-c", STOCK_SPACY, path)
        for model in ("en_core_web_sm", "blank:en"):
            db = corpora.folder / "speed.db"
            db.unlink(missing_ok=True)
            inputs = ("--seeds", seeds, "--corpus", path, "--model", model)
            init = measure(BOOTIE, "init", *inputs, "--db", db)
            loop = measure(BOOTIE, "iterate", "-n", "20", "--db", db)
            yield (
                name,
                model,
                *(f"{cost.seconds:.1f} s" for cost in (stock, init, loop)),
                f"{stock.seconds / (init.seconds + loop.seconds):.1f}×",
                f"{max(init.peak_bytes, loop.peak_bytes) / 2**20:.0f} MiB",
                f"{db.stat().st_size / sum(len(r['text'].encode()) for r in records):.1f}×",
            )
