"""Killing commands at random moments, and installing outside the checkout."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from benchmarks.corpora import Corpora, Row
from benchmarks.costs import BOOTIE, measure
from benchmarks.page import Visitor

KILLS_EACH, ITERATIONS = 25, 20
CHECKOUT = Path(__file__).parent.parent
TABLES = (
    "documents",
    "parses",
    "terms",
    "patterns",
    "evidence",
    "mentions",
    "iterations",
    "tagger",
)

State = dict[str, list[Any]]


def kill_rows(corpora: Corpora) -> Iterator[Row]:
    yield "command", "kills", "before it had finished", "work lost", "result changed"
    records, chance = corpora.records("conll2003", words=36_000), random.Random(0)
    first, second = (corpora.write_text(f"half{n}", records[n::2]) for n in range(2))
    commands: list[tuple[str | Path, ...]] = [
        ("init", "--seeds", corpora.data / "seeds/conll2003/top10", "--corpus", first),
        ("add", "--corpus", second),
        ("iterate", "-n", str(ITERATIONS)),
        ("train", "--language-model", "none"),
    ]
    start, whole, work = (corpora.folder / name / "p.db" for name in ("start", "whole", "work"))
    whole.parent.mkdir()
    for command in commands:
        _copy(whole, start)
        before, seconds = _state(start), measure(BOOTIE, *command, "--db", whole).seconds
        after, tally = _state(whole), Counter[str]()
        for _ in range(KILLS_EACH):
            _copy(start, work)
            printed = _killed([BOOTIE, *command, "--db", work], chance.uniform(0, seconds))
            left = _state(work)
            done = len(left.get("iterations", ()))
            rest = command
            if command[0] == "iterate":
                is_kept = done >= printed.count("Iteration ")
                rest = ("iterate", "-n", str(ITERATIONS - done))
            else:
                is_kept = left == after or (left == before and not printed)
            if left != after:
                measure(BOOTIE, *rest, "--db", work)
            tally.update(early=left != after, lost=not is_kept, changed=_state(work) != after)
        counts = (KILLS_EACH, tally["early"], tally["lost"], tally["changed"])
        yield f"`{command[0]}`", *map(str, counts)


def install_rows(corpora: Corpora) -> Iterator[Row]:
    """Install with plain pip, and so with no pipeline, and use nothing of the checkout but data."""
    yield "installed from", "terms found", "spans tagged", "the page"
    folder = corpora.folder / "installs"
    measure(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT)
    sources = {"a wheel": str(next(folder.glob("*.whl"))), "a git URL": f"git+{CHECKOUT.as_uri()}"}
    for name, source in sources.items():
        yield name, *_main_job(folder / name, source)


def _main_job(home: Path, source: str) -> Row:
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(program: str, *arguments: str | Path) -> str:
        command = [home / "bin" / program, *arguments]
        return subprocess.check_output(command, cwd=home, env=env, text=True)

    measure(sys.executable, "-m", "venv", home)
    run("pip", "install", "--quiet", source)
    run("bootie", "init", "--seeds", CHECKOUT / "seeds", "--corpus", CHECKOUT / "corpora")
    run("bootie", "iterate", "-n", "10")
    run("bootie", "train")
    terms = run("bootie", "terms", "--csv").count(",promoted,")
    spans = run("bootie", "tag", CHECKOUT / "samples/new.txt").count('"label"')
    review = [str(home / "bin/bootie"), "review", "--no-browser", "--port", "0"]
    with subprocess.Popen(review, cwd=home, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            visitor = Visitor(server.stdout.readline().split()[-1])
            visitor.get("")
        finally:
            server.terminate()
    return str(terms), str(spans), "asks a question" if "/accept" in visitor.page else "is empty"


def _killed(command: list[str | Path], seconds: float) -> str:
    """Return what the command had printed."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
        process.kill()
        return process.communicate()[0].decode()


def _copy(project: Path, to: Path) -> None:
    shutil.rmtree(to.parent, ignore_errors=True)
    shutil.copytree(project.parent, to.parent)


def _state(project: Path) -> State:
    if not project.exists():
        return {}
    with closing(sqlite3.connect(project)) as db:
        assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
        return {table: sorted(db.execute(f"select * from {table}"), key=repr) for table in TABLES}
