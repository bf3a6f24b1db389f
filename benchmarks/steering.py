"""Steering: how many errors fifty answers prevent."""

import random
from collections.abc import Iterator

import numpy as np

from benchmarks.corpora import Corpora, Gold, Row, plain, promoted, term_yield
from benchmarks.terms import random_seeds
from bootie import Project

ANSWERS, ITERATIONS, DRAWS = 50, 20, 2
SETS = ("conll2003", "bc5cdr", "bc2gm")


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "corpus", "seeds", "errors", "after the queue", "after random answers", "never asked"
    totals = np.zeros(2 + DRAWS, int)
    for name in SETS:
        gold, top = corpora.gold(name), corpora.seeds(name)
        for kind, seeds in (("top", top), ("random", random_seeds(gold, top, 0))):
            with corpora.project(name, seeds) as project:
                project.iterate(ITERATIONS)
                found = [(row["term"], row["label"]) for row in promoted(project)]
                wrong = {row["term"] for row in promoted(project) if not gold.is_right(row)}
                asked = [(each.text, each.label) for each in project.queue(ANSWERS, kind="term")]
                draws = [random.Random(draw).sample(found, ANSWERS) for draw in range(DRAWS)]
                errors = [_errors(project, gold)]
                errors += [_errors_after(project, gold, own) for own in (asked, *draws)]
            totals += errors
            yield name, kind, *_cells(errors), str(len(wrong - {text for text, _ in asked}))
    yield "all", "", *_cells(totals.tolist()), ""


def _cells(errors: list[int]) -> list[str]:
    return [*map(str, errors[:2]), " and ".join(map(str, errors[2:]))]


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
