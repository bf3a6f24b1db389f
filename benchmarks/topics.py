"""Topics and senses through the whole product: the default, and every other method."""

import json
import random
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.corpora import Corpora, Row
from bootie import Project

ITERATIONS, DRAWS = 10, 10
SPORTS = ("rec.sport.baseball", "rec.sport.hockey")

Records = list[dict[str, Any]]


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "task", "seeds", "accuracy", "`init`, `iterate`, `evaluate`"
    for name, protocol, train, test, options in _tasks(corpora):
        times = [time.perf_counter()]
        with _project(corpora, train, corpora.seeds(*protocol), **options) as project:
            times.append(time.perf_counter())
            project.iterate(ITERATIONS)
            times.append(time.perf_counter())
            accuracy = project.evaluate(corpora.write_gold(test)).overall["recall"]
        spent = (
            end - start for start, end in zip(times, [*times[1:], time.perf_counter()], strict=True)
        )
        yield name, f"`{protocol[1]}`", accuracy, ", ".join(f"{part:.0f} s" for part in spent)

    train, test = (corpora.records("webkb", part) for part in ("train", "test"))
    found: dict[str, list[float]] = {"blend": [], "co-training": []}
    with _project(corpora, train, (), task="topics") as project:
        for draw in range(DRAWS):
            seeds = corpora.folder / "labelled.jsonl"
            seeds.write_text(
                "\n".join(map(json.dumps, webkb_labelled(train, draw))), encoding="utf-8"
            )
            project.add(seeds=seeds)
            for method, accuracies in found.items():
                project.iterate(ITERATIONS, method=method)
                accuracies.append(project.evaluate(corpora.write_gold(test)).overall["recall"])
                project.rewind(0)
            project.remove(seeds=seeds)
    for method, accuracies in found.items():
        yield (
            f"course pages, `{method}`",
            "3 + 9 pages",
            f"{mean(accuracies):.3f} (worst {min(accuracies):.2f})",
            "",
        )


def lone_rows(corpora: Corpora) -> Iterator[Row]:
    """Seed each label alone, and compare it with taking the items that have its keywords."""
    yield "task", "precision", "recall", "F1", "F1 of the keywords alone, on `train`"
    for name, protocol, train, test, options in _tasks(corpora):
        found, gold = [], corpora.write_gold(test)
        with _project(corpora, train, (), **options) as project:
            for label, keywords in corpora.seeds(*protocol).items():
                project.add(seeds={label: keywords})
                having = {row[0] for row in project.db.execute("select document from mentions")}
                wanted = {record["id"] for record in train if record["label"] == label}
                project.iterate(3)
                overall = project.evaluate(gold).overall
                plain = 2 * len(having & wanted) / (len(having) + len(wanted))
                found.append((overall["precision"], overall["recall"], overall["f1"], plain))
                project.rewind(0)
                project.remove(seeds={label: keywords})
        yield name, *map(mean, zip(*found, strict=True))


def method_rows(corpora: Corpora) -> Iterator[Row]:
    """Compare the methods on the smaller tasks, as `evaluate --compare` does."""
    results = {}
    for name, protocol, train, test, options in _tasks(corpora):
        if protocol[1] != "keywords":
            with _project(corpora, train, corpora.seeds(*protocol), **options) as project:
                project.iterate(ITERATIONS)
                found = project.compare(corpora.write_gold(test))
                results[name] = {row["method"]: row["recall"] for row in found}
    yield "method", *results
    for method in next(iter(results.values())):
        yield f"`{method}`", *(accuracies[method] for accuracies in results.values())


def webkb_labelled(train: Records, draw: int) -> Records:
    chance, sizes = random.Random(draw), {"course": 3, "non-course": 9}
    by_label = {label: [record for record in train if record["label"] == label] for label in sizes}
    return [page for label, size in sizes.items() for page in chance.sample(by_label[label], size)]


def _tasks(corpora: Corpora) -> Iterator[tuple[str, tuple[str, str], Records, Records, Any]]:
    news, senses = (
        [corpora.records(name, part) for part in ("train", "test")]
        for name in ("newsgroups", "senseval")
    )
    train, test = ([record for record in part if record["label"] in SPORTS] for part in news)
    yield "baseball or hockey", ("newsgroups", "puck"), train, test, {"task": "topics"}
    yield "20 newsgroups", ("newsgroups", "keywords"), news[0], news[1], {"task": "topics"}
    train, test = ([record for record in part if record["word"] == "line"] for part in senses)
    yield (
        'six senses of "line"',
        ("senseval", "line"),
        train,
        test,
        {"task": "senses", "word": "line"},
    )


def _project(corpora: Corpora, records: Records, seeds: Any, **options: Any) -> Project:
    path, fields = Path(corpora.folder, "items.jsonl"), ("id", "text", "start", "end", "views")
    unlabelled = ({name: record[name] for name in fields if name in record} for record in records)
    path.write_text("\n".join(map(json.dumps, unlabelled)), encoding="utf-8")
    return Project.init(path.with_suffix(".db"), seeds=seeds, corpus=path, force=True, **options)
