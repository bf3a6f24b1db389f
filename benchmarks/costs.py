"""What a command costs, over all of its processes."""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

BOOTIE = Path(sys.executable).with_name("bootie")
_STOCK_SPACY = """
import json, os, sys, spacy
texts = (json.loads(record)["text"] for record in open(sys.argv[1]))
lines = (line for text in texts for line in text.splitlines())
for _ in spacy.load("en_core_web_sm").pipe(lines, n_process=os.cpu_count()):
    pass
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # Of the largest process.
    total_bytes: int  # The most that its processes held at once.

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s, {mebibytes(self.total_bytes)}"


def measure(*command: str | Path) -> Cost:
    started, cpu, peak, total = time.perf_counter(), _cpu_seconds(), 0, 0
    with tempfile.TemporaryFile() as errors:
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        while (status := _status(process)) is None:
            with suppress(psutil.NoSuchProcess):
                sizes = [each.memory_info().rss for each in (process, *process.children(True))]
                peak, total = max(peak, *sizes), max(total, sum(sizes))
        seconds = time.perf_counter() - started
        if status:
            errors.seek(0)
            raise RuntimeError(f"{command} failed: {errors.read().decode()}")
    return Cost(seconds, _cpu_seconds() - cpu, peak, total)


def stock_spacy(text: Path) -> Cost:
    return measure(sys.executable, "-c", _STOCK_SPACY, text)


def mebibytes(size: int) -> str:
    return f"{size / 2**20:,.0f} MiB"


def _status(process: psutil.Popen) -> int | None:
    with suppress(psutil.TimeoutExpired):
        return process.wait(timeout=0.05)
    return None


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
