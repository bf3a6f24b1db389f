"""Fit the default method's weights, and three more sets that each leave a fold of the corpora out.

The last two networks set the probabilities, so must see the others as they are on a new field. They
are therefore fitted to the output of copies that were each trained on one fold, and run on another.
"""

import json
import logging
import pickle
import random
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from pathlib import Path
from typing import Any

import click
import loky
import numpy as np

from benchmarks import episodes
from benchmarks.corpora import FOLDS, Corpora
from benchmarks.episodes import ALSO_MULTILINGUAL, FEWER_READ_TOKENS, READ_TOKENS
from benchmarks.networks import (
    Arrays,
    Episode,
    Outcome,
    fit_first,
    fit_rows,
    fit_second,
    mention_rows,
    outcomes,
    term_rows,
)
from bootie.models.defaults import MULTILINGUAL
from bootie.models.hub import REVISIONS
from bootie.parallel.workers import ONE_THREAD
from bootie.tasks.terms import scored
from bootie.tasks.terms.lexicon import LoadedTerms
from bootie.tasks.terms.networks import WEIGHTS_FILE, read_weights

STEPS = {1: 1200, 2: 2600, 3: 3600}  # By the number of folds.
ALL = tuple(range(len(FOLDS)))


def prepare(corpora: Corpora, name: str) -> None:
    """Draw a set's episodes, and keep them in the cache."""
    if (path := corpora.folder / f"{name}.episodes").exists():
        return
    logging.getLogger("bootie").setLevel(logging.ERROR)
    readings: list[tuple[dict[str, Any], int]] = [({}, READ_TOKENS.get(name, scored.READ_TOKENS))]
    readings += [({"encoder": MULTILINGUAL}, FEWER_READ_TOKENS)] * (name in ALSO_MULTILINGUAL)
    chance, drawn = random.Random(name), []
    for options, most in readings:
        with corpora.project(name, {}, **options) as project:
            loaded = LoadedTerms(project.db)
            loaded.refresh()
            for text, number in episodes.texts(corpora, name, loaded, most):
                text.views.general  # noqa: B018
                drawn += [(text, episodes.episode(text, chance)) for _ in range(number)]
            with project.db.atomic():
                loaded.save_vectors()
    path.write_bytes(pickle.dumps([each for each in drawn if each[1]]))


def stored(cache: Path, folds: Sequence[int], half: int | None = None) -> Iterator[Episode]:
    for name in (name for fold in folds for name in FOLDS[fold]):
        with (cache / f"{name}.episodes").open("rb") as file:
            yield from pickle.load(file)[slice(None) if half is None else slice(half, None, 2)]


def token_networks(cache: Path, folds: Sequence[int]) -> Arrays:
    """They are kept in the cache, as they take most of the time."""
    if not (path := cache / f"tokens-{''.join(map(str, folds))}.npz").exists():
        steps = STEPS[len(folds)]
        weights: dict[str, Any] = fit_first(stored(cache, folds), steps)
        weights |= fit_second(stored(cache, folds, half=0), weights, steps * 2 // 3)
        np.savez(path, **weights)
    return read_weights(path)


def outcomes_of_others(cache: Path, fold: int) -> dict[int, list[Outcome]]:
    """Run networks that know only one fold on the others."""
    if not (path := cache / f"from-{fold}.outcomes").exists():
        weights = token_networks(cache, [fold])
        found = {
            other: list(outcomes(stored(cache, [other], half=(fold - other) % 3 - 1), weights))
            for other in ALL
            if other != fold
        }
        path.write_bytes(pickle.dumps(found))
    return pickle.loads(path.read_bytes())


@click.command()
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--cache", required=True, type=click.Path(path_type=Path), help="A folder to work in."
)
def main(data: Path, cache: Path) -> None:
    """Rewrite bootie/tasks/terms/weights.npz, and put the held-out weights in CACHE."""
    cache.mkdir(exist_ok=True)
    for name in (name for fold in FOLDS for name in fold):
        prepare(Corpora(data, cache), name)
    with loky.ProcessPoolExecutor(2, env=ONE_THREAD) as pool:
        runs = {fold: pool.submit(outcomes_of_others, cache, fold) for fold in ALL}
        jobs = {
            own: pool.submit(token_networks, cache, own) for own in (ALL, *combinations(ALL, 2))
        }
        for folds, job in jobs.items():
            own = [o for one, other in permutations(folds, 2) for o in runs[one].result()[other]]
            weights = job.result() | fit_rows("term", term_rows(own))
            weights |= fit_rows("mention", mention_rows(own, weights))
            origin = {
                "sets": [name for fold in folds for name in FOLDS[fold]],
                "encoders": REVISIONS,
            }
            left_out = set(ALL) - set(folds)
            path = cache / f"without-{left_out.pop()}.npz" if left_out else Path(str(WEIGHTS_FILE))
            arrays: dict[str, Any] = weights | {"origin": json.dumps(origin)}
            np.savez_compressed(path, **arrays)
            click.echo(f"Wrote {path}.")


if __name__ == "__main__":
    main()
