"""Every command, method and Python call, for each task, on small, usual and ten-times text.

A command's cell has its wall time, its CPU time, and the peak memory of all its processes.
"""

import json
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpora import Corpora, Row
from benchmarks.costs import BOOTIE, measure, mebibytes
from benchmarks.growing import grown
from bootie import Project

SIZES = (30_000, 300_000, 3_000_000)
FIELDS = ("id", "text", "title", "attributes", "infobox", "start", "end", "word")
GOLD_WORDS = 30_000

Cells = Iterator[tuple[str, str]]


class Task(NamedTuple):
    text: str  # The set to learn from.
    gold: str
    seeds: str | None
    options: tuple[str, ...]
    sought: str  # Something to search for, and to decide on.


TASKS = {
    "terms": Task("bulk", "conll2003", "conll2003/top10", (), "harvest"),
    "relations": Task("bulk", "conll04", "conll04/top10", (), "[X] , who married [Y]"),
    "topics": Task("newsgroups", "newsgroups", "newsgroups/keywords", ("--task", "topics"), "week"),
    "senses": Task(
        "senseval", "senseval", "senseval/line", ("--task", "senses", "--word", "line"), "week"
    ),
    "attributes": Task(
        "wikibio-featured", "wikibio-featured", None, ("--task", "attributes"), "school"
    ),
}


def rows(corpora: Corpora) -> Iterator[Row]:
    return _table(corpora, _commands)


def method_rows(corpora: Corpora) -> Iterator[Row]:
    return _table(corpora, _methods)


def _table(corpora: Corpora, cells: Callable[[Corpora, str, int], Cells]) -> Iterator[Row]:
    yield "task", "work", *(f"{size:,} words" for size in SIZES)
    for name in TASKS:
        columns = [dict(cells(corpora, name, size)) for size in SIZES]
        for work in columns[-1]:
            yield name, work, *(column.get(work, "") for column in columns)


def _commands(corpora: Corpora, name: str, size: int) -> Cells:
    task, folder = TASKS[name], corpora.folder
    made, db = folder / f"{name}-{size}.db", folder / "commands.db"
    made.unlink(missing_ok=True)
    text = _text(corpora, task, size)
    yield "`init`", str(measure(BOOTIE, "init", *_inputs(corpora, task, text), "--db", made))
    shutil.copy(made, db)

    def run(*command: str | Path) -> tuple[str, str]:
        words = (part for part in command if isinstance(part, str) and part != task.sought)
        return f"`{' '.join(words)}`", str(measure(BOOTIE, *command, "--db", db))

    yield run("iterate", "-n", "10")
    yield "the database", f"{mebibytes(db.stat().st_size)}"
    yield from map(run, ("status", "terms" if task.seeds else "attributes", "patterns", "pairs"))
    gold = _write(folder / "gold.jsonl", _records(corpora, task.gold, "test", GOLD_WORDS))
    new = _text(corpora, task._replace(text=task.gold), GOLD_WORDS, "test")
    yield from (run("search", task.sought), run("tag", text), run("evaluate", gold))
    yield run("export", "csv", "-o", folder / "export.csv")
    if task.seeds:
        yield from (run("why", task.sought), run("queue"), run("variants"), run("audit"))
        yield from (run("reject", task.sought), run("undo"))
    yield from _python(db, task)
    if name == "terms":
        yield run("train")
        yield "`tag`, trained", run("tag", text)[1]
        yield run("export", "docbin", "-o", folder / "export.spacy")
    yield from (run("add", "--corpus", new), run("remove", "--corpus", new), run("rewind", "0"))
    shutil.copy(made, db)
    yield "`init --force`", run("init", "--force", *_inputs(corpora, task, text))[1]


def _python(db: Path, task: Task) -> Cells:
    """Time each call once the project is in memory, as in a notebook."""
    with Project(db) as project:
        calls: dict[str, Callable[[], object]] = {
            "iterate()": project.iterate,
            "search()": lambda: project.search(task.sought),
            "tag() on a sentence": lambda: list(project.tag(texts="Ada spoke on the line.")),
            "queue()": project.queue,
            "terms()": project.terms,
        }
        for name, call in calls.items():
            call()
            started = time.perf_counter()
            call()
            yield f"`{name}` in Python", f"{1000 * (time.perf_counter() - started):,.0f} ms"


def _methods(corpora: Corpora, name: str, size: int) -> Cells:
    task, made = TASKS[name], corpora.folder / f"{name}-{size}.db"
    if not made.exists():
        measure(BOOTIE, "init", *_inputs(corpora, task, _text(corpora, task, size)), "--db", made)
    with Project(made) as project:
        _, *others = project.spec.useful_methods(project.db)
        if others and not project.db["vectors"].count:
            # So that no method is charged for the encoder's work on the documents.
            project.iterate()
            project.rewind(0)
    for method in others:
        db = shutil.copy(made, corpora.folder / "commands.db")
        yield f"`{method}`", str(measure(BOOTIE, "iterate", "--method", method, "--db", db))


def _inputs(corpora: Corpora, task: Task, text: Path) -> list[str | Path]:
    seeds = ["--seeds", str(corpora.data / "seeds" / task.seeds)] if task.seeds else []
    return ["--corpus", text, *task.options, *seeds]


def _text(corpora: Corpora, task: Task, words: int, part: str = "*") -> Path:
    records = _records(corpora, task.text, part, words)
    if task.text == "bulk":  # With some of the set that the seeds were chosen for.
        records = [*_records(corpora, task.gold, "train", words // 10), *records]
    bare = ({name: r[name] for name in FIELDS if name in r} for r in grown(records, words))
    new_ids = (record | {"id": f"{part}{number}"} for number, record in enumerate(bare))
    return _write(corpora.folder / f"text-{part == 'test'}.jsonl", new_ids)


def _records(corpora: Corpora, name: str, part: str, words: int) -> list[dict[str, Any]]:
    records = corpora.records(name, part, words)
    return [record for record in records if record.get("word", "line") == "line"]


def _write(path: Path, records: Iterable[dict[str, Any]]) -> Path:
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return path
