"""Fit the default method's weights: run it, label what it weighed from gold, refit, and repeat."""

import json
import logging
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import click
import loky
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.corpora import Corpora, Gold
from benchmarks.episodes import LABELS, Episode, Outcome, Run, episodes
from bootie import Project
from bootie.learn.views import Weights
from bootie.loop.lexicon import Lexicon, best_first
from bootie.parallel.workers import ONE_THREAD
from bootie.tasks.terms.agreement import WEIGHTS_FILE, Agreement, Scores
from bootie.tasks.terms.lexicon import LoadedTerms

PENALTY = 30
# For relations. No practice run has the first two, and in plainer text than theirs the last tells.
SET_BY_JUDGEMENT = ("a seed pattern", "have their slots' labels", "a member's pattern, with words")


class Examples(NamedTuple):
    features: dict[tuple[str, str], np.ndarray]  # By view and name.
    is_right: np.ndarray


def examples(run: Run, lexicon: Lexicon, scores: Scores, random: np.random.Generator) -> Examples:
    """Sample each label's newcomers, mostly near the top, where the decisions are made."""
    labels, places = [], []
    for label, row in enumerate(scores.probability[:, scores.scored]):
        ranked = best_first(row, lexicon.open[label, scores.scored] & (row > 0), 1000)
        # Larger batches promote more terms, so they count for more.
        size = lexicon.members[label].sum()
        reach, draws = 100 + size // 2, 25 + size // 5
        if len(ranked):
            drawn = [ranked[:10], random.choice(ranked[:reach], draws), random.choice(ranked, 10)]
            chosen = np.unique(np.concatenate(drawn)).tolist()
            labels += [label] * len(chosen)
            places += chosen
    shape = (len(lexicon.labels), len(scores.scored))
    features = {
        (view, name): np.broadcast_to(values, shape)[labels, places].astype(np.float32)
        for view, view_features in scores.features.items()
        for name, values in view_features.items()
    }
    return Examples(features, run.truth[labels, scores.scored[places]])


def practise(
    data: Path, folder: Path, set_name: str, weights: dict[str, Weights]
) -> list[tuple[Episode, Outcome, list[Examples]]]:
    logging.getLogger("bootie").setLevel(logging.ERROR)

    @cache
    def load(words: int | None) -> tuple[LoadedTerms, Gold, list[str]]:
        records = Corpora(data, folder).records(set_name, "train", words)
        path = folder / f"{set_name}-{words}.db"
        if not path.exists():
            text = Corpora(data, folder).write_text(path.stem, records)
            Project.init(path, corpus=text, workers=1).close()
        loaded = LoadedTerms(Project(path).db)
        loaded.refresh()
        corpus = loaded.corpus
        first = corpus.spans.where(np.unique(corpus.item, return_index=True)[1])
        return loaded, Gold(set_name, records), list(map(corpus.tokens.text, *first, strict=True))

    @cache
    def method(words: int | None, encoder: bool) -> Agreement:
        agreement = Agreement(load(words)[0].embeddings if encoder else None)
        agreement.scorer.weights = weights
        return agreement

    results, random = [], np.random.default_rng(0)
    for episode in episodes(set_name):
        loaded, gold, texts = load(episode.words)
        run = Run(episode, loaded.corpus, gold, texts)
        found = [
            examples(run, lexicon, scores, random)
            for lexicon, scores in run.iterations(method(episode.words, episode.encoder))
            if episode.until_done or episode.words or lexicon.iteration % 3 == 1
        ]
        with loaded.db.atomic():
            loaded.embeddings.save()
        results.append((episode, run.outcome(), found))
    return results


def fit(found: Sequence[Examples], old: Weights) -> Weights:
    """Fit a logistic regression in which every cue keeps the sign that it has."""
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
        _bounds(view, name, weight, unit)
        for (view, name), weight, unit in zip(names, start, scale, strict=True)
    ]
    fitted = minimize(loss, start * scale, jac=True, method="L-BFGS-B", bounds=bounds).x / scale
    weights: Weights = {view: {} for view in old}
    for (view, name), weight in zip(names, fitted, strict=True):
        weights[view][name] = round(float(weight), 2)
    return weights


def _bounds(view: str, name: str, weight: float, unit: float) -> tuple[float | None, float | None]:
    if name in SET_BY_JUDGEMENT and view != "patterns":
        return weight * unit, weight * unit
    if view == "boundaries" or name == "constant":
        return None, None
    least = 0.01 * unit
    return (least, None) if weight > 0 else (None, -least)


@click.command()
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--rounds", default=3)
@click.option("--without", multiple=True, type=click.Choice(list(LABELS)), help="Hold out a set.")
@click.option("--cache", "folder", type=click.Path(path_type=Path), help="Keep the parses here.")
def main(data: Path, rounds: int, without: tuple[str, ...], folder: Path | None) -> None:
    """Refit bootie/loop/agreement/weights.json on the train parts of the corpora in DATA."""
    weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    corpora = [set_name for set_name in LABELS if set_name not in without]
    found: list[Examples] = []
    with tempfile.TemporaryDirectory() as scratch, loky.ProcessPoolExecutor(env=ONE_THREAD) as pool:
        for _ in range(rounds):
            jobs = [
                pool.submit(practise, data, folder or Path(scratch), c, weights) for c in corpora
            ]
            for set_name, job in zip(corpora, jobs, strict=True):
                for episode, outcome, batches in job.result():
                    click.echo(
                        json.dumps({"corpus": set_name} | asdict(episode) | outcome._asdict())
                    )
                    found += batches
            weights = {name: fit(found, old) for name, old in weights.items()}
    Path(str(WEIGHTS_FILE)).write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
