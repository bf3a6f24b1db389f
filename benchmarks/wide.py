"""The wide suite: the main job in fourteen fields, from five ordinary seeds a label."""

import math
from collections.abc import Callable, Iterable, Iterator
from statistics import mean

import numpy as np

from benchmarks.calibration import Judged, band_rows, judged
from benchmarks.corpora import Corpora, Gold, Row, plain, promoted
from benchmarks.terms import pattern_verdicts
from bootie import Project

SETS = (
    *("annoctr", "crossner-music", "crossner-science", "legal-india", "materials", "mit-movie"),
    *("oa-mine", "ontonotes5", "scier", "skillspan", "stackoverflow", "tasteset"),
    *("germeval-de", "uner-zh"),
)
DRAWS = ("five", "five-2", "five-3")
ITERATIONS = 10


def rows(corpora: Corpora) -> Iterator[Row]:
    yield (
        "corpus",
        "yield",
        "`five-2`",
        "`five-3`",
        "no encoder",
        "precision",
        "from 0.9",
        "patterns",
    )
    yields: list[float] = []

    def measure(name: str) -> Iterator[float]:
        gold, precisions = corpora.gold(name), []
        for draw in DRAWS:
            with corpora.project(name, corpora.seeds(name, draw)) as project:
                project.iterate(ITERATIONS)
                yield mean(by_label := label_yields(project, gold).values())
                if draw == DRAWS[0]:
                    yields.extend(by_label)
                    terms = promoted(project)
                    surest = [row for row in terms if row["score"] >= 0.9]
                    precisions = [_share(map(gold.is_right, own)) for own in (terms, surest)]
                    precisions.append(_share(pattern_verdicts(project, gold)))
        with corpora.project(name, corpora.seeds(name, DRAWS[0])) as project:
            project.switch(encoder="none")
            project.iterate(ITERATIONS)
            yield mean(label_yields(project, gold).values())
        yield from precisions

    yield from _with_mean(measure)
    yield "labels with 0.3 or more", _share(each >= 0.3 for each in yields)


def alone_rows(corpora: Corpora) -> Iterator[Row]:
    yield "corpus", "yield", "until done: precision", "recall"

    def measure(name: str) -> Iterable[float]:
        gold, figures = corpora.gold(name), []
        for label, seeds in corpora.seeds(name, DRAWS[0]).items():
            with corpora.project(name, {label: seeds}) as project:
                project.iterate(ITERATIONS)
                first = label_yields(project, gold)[label]
                project.iterate(until_done=True)
                terms = promoted(project)
            wanted = set(map(plain, gold.terms(label, seen=2))) - set(map(plain, seeds))
            found = {plain(row["term"]) for row in terms}
            figures.append(
                [first, _share(map(gold.is_right, terms)), len(wanted & found) / len(wanted)]
            )
        return np.nanmean(figures, axis=0).tolist()

    yield from _with_mean(measure)


def tagger_rows(corpora: Corpora) -> Iterator[Row]:
    yield "corpus", "precision", "recall", "F1"

    sets: dict[str, Judged] = {}

    def measure(name: str) -> Iterable[float]:
        with corpora.project(name, corpora.seeds(name, DRAWS[0])) as project:
            project.iterate(ITERATIONS)
            project.train()
            sets[name] = judged(project, corpora.records(name, "test"))
        return sets[name].measures

    yield from _with_mean(measure)
    yield from band_rows(sets)


def _with_mean(measure: Callable[[str], Iterable[float]]) -> Iterator[Row]:
    table = []
    for name in SETS:
        table.append(list(measure(name)))
        yield name, *table[-1]
    yield "mean", *np.nanmean(table, axis=0).tolist()


def _share(verdicts: Iterable[bool]) -> float:
    listed = list(verdicts)
    return sum(listed) / len(listed) if listed else math.nan


def label_yields(project: Project, gold: Gold) -> dict[str, float]:
    right = {(plain(row["term"]), row["label"]) for row in promoted(project) if gold.is_right(row)}
    return {
        row["label"]: sum(label == row["label"] for _, label in right) / (10 * ITERATIONS)
        for row in project.status().labels
    }
