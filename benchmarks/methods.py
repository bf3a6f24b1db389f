"""The methods side by side, and the default one without its models."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure

from benchmarks.corpora import Corpora, Gold, Row, promoted, term_yield
from bootie import Project
from bootie.entries import DEFAULT_METHOD
from bootie.tasks.base import specs
from bootie.tasks.terms.methods import SNOWBALLS

SETS = ("conll2003", "bc5cdr", "bc2gm")
PLOT = Path(__file__).parent.parent / "docs/precision.png"
WITH_LESS = (
    {"encoder": "none"},
    {"model": "blank:en", "encoder": "none"},
)


def rows(corpora: Corpora) -> Iterator[Row]:
    """Yield the table, and draw docs/precision.png."""
    yield "method", *(f"{name}: yield (precision)" for name in SETS), "with evidence and mentions"
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    plots = dict(zip(SETS, figure.subplots(1, len(SETS), sharey=True), strict=True))
    runs = [
        *((method, {}) for method in specs()["terms"].methods if method not in SNOWBALLS),
        *((DEFAULT_METHOD, less) for less in WITH_LESS),
    ]
    for number, (method, options) in enumerate(runs):
        cells, backed = [], []
        for name in SETS:
            with corpora.project(name, corpora.seeds(name), **options) as project:
                gold = corpora.gold(name)
                curve = precision_by_iteration(project, gold, method)
                cells.append(f"{term_yield(project, gold):.2f} ({curve[-1] if curve else 0:.2f})")
                supported = set(project.db.execute("select term, label from evidence"))
                backed += [
                    (row["term"], row["label"]) in supported and row["mentions"] > 0
                    for row in promoted(project)
                ]
            if not options:
                style = {"marker": "osv^Dx+*<>p"[number], "markersize": 4, "label": method}
                plots[name].plot(range(1, len(curve) + 1), curve, **style)
        flags = "".join(f" --{option} {value}" for option, value in options.items())
        yield f"`{method}{flags}`", *cells, f"{mean(backed):.0%}"

    for name, plot in plots.items():
        plot.set(title=name, xlabel="iteration", xticks=[1, 5, 10, 15, 20], ylim=(0, 1.02))
        plot.grid(alpha=0.3)
    plots[SETS[0]].set_ylabel("precision of the lexicon so far")
    figure.legend(*plots[SETS[0]].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(PLOT, dpi=110)


def precision_by_iteration(project: Project, gold: Gold, method: str) -> list[float]:
    curve: list[float] = []
    project.iterate(
        20,
        method=method,
        on_iteration=lambda _: curve.append(mean(map(gold.is_right, promoted(project)))),
    )
    return curve
