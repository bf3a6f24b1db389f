"""Fit the weights for relations, and another set that leaves out the corpus that those rest on."""

import json
import logging
import pickle
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.corpora import HELD_OUT_PAIR_WEIGHTS, PAIRS_FITTED_ON, Corpora, Seeds
from benchmarks.relations import PairGold
from bootie.learn.views import Weights
from bootie.loop.lexicon import best_first
from bootie.tasks.relations.judge import WEIGHTS_FILE, Judge
from bootie.tasks.relations.lexicon import LoadedPairs
from bootie.tasks.terms.lexicon import LoadedTerms

PLAIN = {"encoder": "none", "model": "blank:en"}
#: For each set, how the project of each episode is made.
EPISODES: dict[str, list[dict[str, str]]] = {
    "redocred": [{}] * 6 + [{"encoder": "none"}, PLAIN],
    "conll04": [{}, {}, {"encoder": "none"}, PLAIN],
    "scier": [{}],
}
RELATIONS, AT_ONCE = 36, 6
# Of each relation's candidates, the first so many are taken, and as many of the next so many.
FIRST, NEXT = 50, 600
# One corpus cannot show that a feature is useless elsewhere, so each weight is drawn towards the
# same size, in standard deviations of its feature.
PENALTY, USUAL_WEIGHT, LEAST_DEVIATION = 500, 0.25, 0.12
SET_BY_JUDGEMENT = ("a seed pattern", "more like what was rejected")  # No episode has these.


class Examples(NamedTuple):
    features: dict[str, np.ndarray]
    limit: np.ndarray
    is_right: np.ndarray


def drawn_seeds(gold: PairGold, draw: int) -> Seeds:
    """Take each of the commonest relations in turn, with five seeds or ten."""
    labels = gold.commonest(RELATIONS)
    random.Random(draw * AT_ONCE // len(labels)).shuffle(labels)
    return gold.random_seeds(
        (2 * labels)[draw * AT_ONCE % len(labels) :][: min(AT_ONCE, len(labels))],
        draw,
        5 + draw % 2 * 5,
    )


def examples(judge: Judge, gold: PairGold) -> Examples:
    corpus, guidance = judge.candidates.corpus, judge.profile.guidance
    is_new = (corpus.teaches & ~guidance.stated(corpus))[judge.rows]
    ranked = best_first(100 * judge.promise, is_new, FIRST + NEXT)
    chosen = np.r_[ranked[:FIRST], np.random.default_rng(0).permutation(ranked[FIRST:])[:FIRST]]
    judge.read(chosen)
    pairs = map(corpus.pair, corpus.item[judge.rows[chosen]])
    rows = ({"head": head, "tail": tail, "label": guidance.label} for head, tail in pairs)
    views = judge.features().values()
    return Examples(
        {name: values[chosen] for view in views for name, values in view.items()},
        judge.limit()[chosen],
        np.array(list(map(gold.is_right, rows)), bool),
    )


def episodes(corpora: Corpora, name: str) -> Iterator[Examples]:
    """Each is kept in the cache."""
    gold = PairGold(corpora.records(name))
    for draw, options in enumerate(EPISODES[name]):
        if not (path := corpora.folder / f"{name}-{draw}.pairs").exists():
            with corpora.project(name, drawn_seeds(gold, draw), **options) as project:
                loaded = LoadedTerms(project.db)
                loaded.refresh()
                judges = LoadedPairs(loaded).refreshed().scored.judges
                path.write_bytes(pickle.dumps([tuple(examples(each, gold)) for each in judges]))
                with project.db.atomic():
                    loaded.save_vectors()
        yield from map(Examples._make, pickle.loads(path.read_bytes()))


def fit(found: Sequence[Examples], old: Weights) -> Weights:
    """Fit a logistic regression, times each limit. Every weight keeps its sign."""
    start = {name: weight for view in old.values() for name, weight in view.items()}
    features = np.vstack([np.column_stack([each.features[n] for n in start]) for each in found])
    limit = np.concatenate([each.limit for each in found]).clip(0.02, 0.999)
    is_right = np.concatenate([each.is_right for each in found])
    scale = features.std(axis=0).clip(min=LEAST_DEVIATION)
    features, penalty = features / scale, PENALTY * np.array([n != "constant" for n in start])

    scaled = np.array(list(start.values())) * scale

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        linked = expit(features @ weights)
        chance = linked * limit
        value = -np.log(np.where(is_right, chance, 1 - chance)).sum()
        slopes = (chance - is_right) * (1 - linked) / (1 - chance)
        drift = weights - USUAL_WEIGHT * np.sign(scaled)
        return value + penalty @ drift**2 / 2, features.T @ slopes + penalty * drift

    bounds = list(map(_bounds, start, scaled, scale, strict=True))
    fitted = minimize(loss, scaled, jac=True, method="L-BFGS-B", bounds=bounds).x / scale
    new = dict(zip(start, fitted.round(2).tolist(), strict=True))
    return {view: {name: new[name] for name in names} for view, names in old.items()}


def _bounds(name: str, weight: float, unit: float) -> tuple[float | None, float | None]:
    if name in SET_BY_JUDGEMENT:
        return weight, weight
    if name == "constant":
        return None, None
    return (0.01 * unit, None) if weight > 0 else (None, -0.01 * unit)


@click.command()
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--cache", required=True, type=click.Path(path_type=Path), help="That of benchmarks.fit."
)
def main(data: Path, cache: Path) -> None:
    """Rewrite bootie/tasks/relations/weights.json, and put the held-out weights in CACHE."""
    logging.getLogger("bootie").setLevel(logging.ERROR)
    old = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    others = [name for name in EPISODES if name != PAIRS_FITTED_ON]
    for names, path in (
        (others, cache / HELD_OUT_PAIR_WEIGHTS),
        ([PAIRS_FITTED_ON], Path(str(WEIGHTS_FILE))),
    ):
        found = [each for name in names for each in episodes(Corpora(data, cache), name)]
        path.write_text(json.dumps(fit(found, old), indent=2) + "\n", encoding="utf-8")
        click.echo(f"Wrote {path}.")


if __name__ == "__main__":
    main()
