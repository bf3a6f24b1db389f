"""Fit the weights for relations."""

import json
import logging
import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.corpora import Corpora, Seeds
from benchmarks.relations import PairGold
from bootie.learn.views import Weights
from bootie.loop.lexicon import best_first
from bootie.tasks.relations.agreement import WEIGHTS_FILE, Chooser, PairAgreement
from bootie.tasks.relations.lexicon import LoadedPairs
from bootie.tasks.terms.lexicon import LoadedTerms

EPISODES = {"conll04": 12, "redocred": 20}
RELATIONS, ITERATIONS, QUOTA = 25, 7, 5
PENALTY = 30
# No practice run has the first two, and in plainer text than theirs the last tells.
SET_BY_JUDGEMENT = ("a seed pattern", "have their slots' labels", "a member's pattern, with words")


class Examples(NamedTuple):
    features: dict[tuple[str, str], np.ndarray]  # By view and name.
    is_right: np.ndarray


def episodes(gold: PairGold, number: int) -> Iterator[Seeds]:
    chance, labels = random.Random(0), gold.commonest(RELATIONS)
    for draw in range(number):
        chosen = chance.sample(labels, (5, 1, 5, 2)[draw % 4])
        yield gold.random_seeds(chosen, draw, chance.choice([4, 10, 10]))


def practise(
    relations: LoadedPairs, gold: PairGold, weights: dict[str, Weights]
) -> tuple[float, list[Examples]]:
    """Run the loop with nothing stored, and return its yield and samples of what it weighed."""
    corpus, lexicon, chance = relations.corpus, relations.lexicon(), np.random.default_rng(0)
    method = PairAgreement(relations.views)
    method.weights, found, right = weights, [], 0

    def is_right(label: int, item: int) -> bool:
        head, tail = corpus.pair(item)
        return gold.is_right({"head": head, "tail": tail, "label": lexicon.labels[label]})

    for _ in range(ITERATIONS):
        chooser = Chooser(relations.views, lexicon, relations.types(), method, QUOTA)
        scores = chooser.scores
        assert scores.scored is not None
        items, drawn = corpus.item[scores.scored], []
        for label, row in enumerate(chooser.by_statement[:, scores.scored]):
            ranked = best_first(row, lexicon.open[label, items] & (row > 0), 400)
            if lexicon.iteration % 3 == 1 and len(ranked):
                places = np.r_[
                    ranked[:12], chance.choice(ranked[:80], 20), chance.choice(ranked, 15)
                ]
                drawn += [(label, place) for place in np.unique(places).tolist()]
        if drawn:
            shape, at = (len(lexicon.labels), len(items)), tuple(np.array(drawn).T)
            features = {
                (view, name): np.broadcast_to(values, shape)[at].astype(np.float32)
                for view, view_features in scores.features.items()
                for name, values in view_features.items()
            }
            found.append(
                Examples(features, np.array([is_right(n, items[place]) for n, place in drawn]))
            )
        proposal = chooser.proposal()
        right += sum(is_right(choice.label, choice.index_) for choice in proposal.items)
        lexicon = lexicon.after(corpus, proposal)
    return right / (ITERATIONS * QUOTA * len(lexicon.labels)), found


def fit(found: Sequence[Examples], old: Weights) -> Weights:
    """Fit a logistic regression in which every feature keeps the sign that it has."""
    names = [(view, name) for view, features in old.items() for name in features]
    found = [batch for batch in found if set(names) <= set(batch.features)]
    features = np.concatenate(
        [np.column_stack([b.features[name] for name in names]) for b in found]
    )
    is_right = np.concatenate([batch.is_right for batch in found])
    scale = np.where(features.std(axis=0) > 1e-3, features.std(axis=0), 1)
    features = (features / scale).astype(np.float64)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = features @ weights
        value = np.sum(np.logaddexp(0, odds) - is_right * odds) + PENALTY * weights @ weights / 2
        return value, features.T @ (expit(odds) - is_right) + PENALTY * weights

    start = np.array([old[view][name] for view, name in names])
    bounds = [
        _bounds(name, weight, unit)
        for (_, name), weight, unit in zip(names, start, scale, strict=True)
    ]
    fitted = minimize(loss, start * scale, jac=True, method="L-BFGS-B", bounds=bounds).x / scale
    weights: Weights = {view: {} for view in old}
    for (view, name), weight in zip(names, fitted, strict=True):
        weights[view][name] = round(float(weight), 2)
    return weights


def _bounds(name: str, weight: float, unit: float) -> tuple[float | None, float | None]:
    if name in SET_BY_JUDGEMENT:
        return weight * unit, weight * unit
    if name == "constant":
        return None, None
    least = 0.01 * unit
    return (least, None) if weight > 0 else (None, -least)


@click.command()
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--rounds", default=2)
@click.option("--without", multiple=True, type=click.Choice(list(EPISODES)), help="Hold out a set.")
@click.option("--cache", type=click.Path(path_type=Path), help="Keep the parses here.")
def main(data: Path, rounds: int, without: tuple[str, ...], cache: Path | None) -> None:
    """Refit bootie/tasks/relations/weights.json on the train parts of the corpora in DATA."""
    logging.getLogger("bootie").setLevel(logging.ERROR)
    weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    found: list[Examples] = []
    with tempfile.TemporaryDirectory() as folder:
        corpora = Corpora(data, cache or Path(folder))
        for _ in range(rounds):
            for set_name in sorted(set(EPISODES) - set(without)):
                gold, yields = PairGold(corpora.records(set_name, "train")), []
                for seeds in episodes(gold, EPISODES[set_name]):
                    with corpora.project(set_name, seeds, "train") as project:
                        loaded = LoadedTerms(project.db)
                        loaded.refresh()
                        share, batches = practise(LoadedPairs(loaded).refreshed(), gold, weights)
                        with project.db.atomic():
                            loaded.embeddings.save()
                    yields.append(share)
                    found += batches
                click.echo(f"{set_name}: yield {mean(yields):.3f}")
            weights = {name: fit(found, old) for name, old in weights.items()}
    Path(str(WEIGHTS_FILE)).write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
