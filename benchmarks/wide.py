"""The wide suite: the main job in fourteen fields, from five ordinary seeds a label."""

from collections.abc import Iterator
from statistics import mean

from benchmarks.corpora import Corpora, Gold, Row, plain, promoted
from bootie import Project

SETS = (
    *("annoctr", "crossner-music", "crossner-science", "legal-india", "materials", "mit-movie"),
    *("oa-mine", "ontonotes5", "scier", "skillspan", "stackoverflow", "tasteset"),
    *("germeval-de", "uner-zh"),
)
MODELS = {"germeval-de": "blank:de", "uner-zh": "blank:zh"}
DRAWS = ("five", "five-2", "five-3")
ITERATIONS = 10


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "corpus", "yield", "precision", "F1", "yield, `five-2`", "yield, `five-3`"
    table = []
    for name in SETS:
        gold, figures = corpora.gold(name), []
        for draw in DRAWS:
            seeds = corpora.seeds(name, draw)
            with corpora.project(name, seeds, model=MODELS.get(name)) as project:
                project.iterate(ITERATIONS)
                figures.append(mean(label_yields(project, gold).values()))
                if draw == DRAWS[0]:
                    project.train()
                    scored = project.evaluate(corpora.write_gold(corpora.records(name, "test")))
                    figures += [mean(map(gold.is_right, promoted(project))), scored.overall["f1"]]
        table.append(figures)
        yield name, *figures
    yield "mean", *map(mean, zip(*table, strict=True))


def label_yields(project: Project, gold: Gold) -> dict[str, float]:
    right = {(plain(row["term"]), row["label"]) for row in promoted(project) if gold.is_right(row)}
    return {
        row["label"]: sum(label == row["label"] for _, label in right) / (10 * ITERATIONS)
        for row in project.status().labels
    }
