"""Steering: how many errors fifty answers prevent."""

import random
from collections.abc import Iterator

from benchmarks.corpora import Corpora, Gold, Row, plain, promoted, term_yield
from bootie import Project

ANSWERS, ITERATIONS, DRAWS = 50, 20, 2
SETS = ("conll2003", "bc5cdr", "bc2gm")


def rows(corpora: Corpora) -> Iterator[Row]:
    yield (
        "corpus",
        "errors at first",
        "after the queue",
        "after random answers",
        "never asked about",
    )
    for name in SETS:
        gold = corpora.gold(name)
        with corpora.project(name, corpora.seeds(name)) as project:
            project.iterate(ITERATIONS)
            found = promoted(project)
            before = {row["term"] for row in found if not gold.is_right(row)}
            at_first = _errors(project, gold)
            asked = [(each.text, each.label) for each in project.queue(ANSWERS, kind="term")]
            draws = [random.Random(draw).sample(found, ANSWERS) for draw in range(DRAWS)]
            after = _errors_after(project, gold, asked)
            by_chance = [
                _errors_after(project, gold, [(r["term"], r["label"]) for r in draw])
                for draw in draws
            ]
        unasked = len(before - {text for text, _ in asked})
        yield name, str(at_first), str(after), " and ".join(map(str, by_chance)), str(unasked)


def _errors(project: Project, gold: Gold) -> int:
    """A term that was asked for and not found is an error too, as it is for the yield."""
    return round(10 * ITERATIONS * len(project.status().labels) * (1 - term_yield(project, gold)))


def _errors_after(project: Project, gold: Gold, asked: list[tuple[str, str]]) -> int:
    """Answer from gold, run again from the start, and count the errors. Then undo the answers."""
    labels = [row["label"] for row in project.status().labels]
    project.rewind(0)
    for text, label in asked:
        if (true := gold.label.get(plain(text))) != label:
            project.reject(text, label=label, settle=False)
        if true in labels:
            project.accept(text, label=true, settle=False)
    project.iterate(ITERATIONS)
    errors = _errors(project, gold)
    while any(row["status"] in ("accepted", "rejected") for row in project.terms()):
        project.undo(settle=False)
    return errors
