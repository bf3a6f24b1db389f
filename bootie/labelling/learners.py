"""One adapter from what a project knows to any of the estimators in `bootie.learn`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import RidgeClassifier

from bootie import learn
from bootie.labelling.background import unlike
from bootie.labelling.space import Rows
from bootie.learn.base import UNLABELLED, Matrix
from bootie.learn.naive_bayes import EvenBayes
from bootie.learn.similarity import unit
from bootie.learn.yarowsky import one_sense
from bootie.loop.methods import GRAPHS

ALPHA = 0.1  # TF-IDF rows are short, so the usual pseudo-count of 1 would drown them.
ROUNDS = 30
UNLABELLED_WEIGHT = 0.3
ON_VECTORS = ("gmm-em", *GRAPHS)


@dataclass(frozen=True)
class Examples:
    rows: Rows
    views: list[slice]
    allowed: np.ndarray  # Items by labels: those that the user has not ruled out.
    votes: np.ndarray  # Items by labels: the weight of its keywords.
    keywords: dict[int, list[int]]  # The columns of each label's keywords.
    has_background: bool  # As the second label of two.

    @cached_property
    def given(self) -> np.ndarray:
        """The one label that the user has left each item, or the background, or -1."""
        given = np.where(self.allowed.sum(axis=1) == 1, self.allowed.argmax(axis=1), UNLABELLED)
        if self.has_background and (is_example := (given == 0) | (self.votes[:, 0] >= 1)).any():
            given[unlike(self.rows.vectors, is_example)] = 1
        return given

    @cached_property
    def y(self) -> np.ndarray:
        """The given labels, and those for which the keywords' lead is worth a whole seed."""
        return np.where(self.given == UNLABELLED, by_keywords(self.votes), self.given)

    def where(self, chosen: np.ndarray) -> Examples:
        rows, allowed, votes = self.rows.where(chosen), self.allowed[chosen], self.votes[chosen]
        return replace(self, rows=rows, allowed=allowed, votes=votes)


def by_keywords(votes: np.ndarray) -> np.ndarray:
    second, best = np.sort(np.pad(votes, ((0, 0), (1, 0))), axis=1)[:, -2:].T
    return np.where(best - second >= 1 - 1e-6, votes.argmax(axis=1), UNLABELLED)


def taught_labels(method: str, examples: Examples) -> list[int]:
    """List the labels that a method has something to learn from. Only one can use tied votes."""
    voted = np.flatnonzero(examples.votes.any(axis=0)).tolist() if method == "blend" else []
    return sorted({*voted, *examples.y.tolist()} - {UNLABELLED})


def fitted(method: str, examples: Examples) -> Callable[[Rows, np.ndarray], np.ndarray]:
    """Return a function from rows and their votes to probabilities, with zeros for no answer."""
    y, labels = examples.y, examples.votes.shape[1]
    dimensions = min(20 + 5 * labels, max(len(y) // 5, labels), examples.rows.vectors.shape[1])
    estimator = _learner(method, examples, dimensions)

    def matrix(rows: Rows) -> Matrix:
        vectors = rows.vectors[:, :dimensions]
        if method == "blend":
            return sparse.hstack([rows.words, sparse.csr_array(vectors)], format="csr")
        return unit(vectors) if method in ON_VECTORS else rows.words

    arguments: dict[str, dict[str, Any]] = {
        "blend": {"y": examples.given, "votes": examples.votes},
        "dualist": {"y": y, "words": {label: c for label, c in examples.keywords.items() if c}},
        "yarowsky": {"y": y, "groups": examples.rows.document},
    }
    estimator.fit(matrix(examples.rows), **arguments.get(method, {"y": y}))

    def probabilities(rows: Rows, votes: np.ndarray) -> np.ndarray:
        found = np.zeros((len(rows.document), labels))
        found[:, estimator.classes_] = estimator.predict_proba(matrix(rows))
        if method == "blend":
            found = softmax(np.log(found + 1e-12) + votes, axis=1)
        if method in GRAPHS:
            # A node that its keywords label is a seed, and is not averaged with its neighbours.
            seeds = by_keywords(votes)[:, None]
            found = np.where(seeds == UNLABELLED, found, seeds == np.arange(labels))
        if method == "yarowsky":
            found = one_sense(found, rows.document, conflicts_abstain=False)
        return found

    return probabilities


def _learner(method: str, examples: Examples, dimensions: int) -> Any:
    """Return an estimator, with settings that suit TF-IDF and the size of the corpus."""
    y, views, bayes = examples.y, examples.views, EvenBayes(alpha=ALPHA)
    sizes, waiting = np.unique(y[y != UNLABELLED], return_counts=True)[1], (y == UNLABELLED).sum()
    # In all its rounds, a wrapper labels about half of the unlabelled items.
    batch = max(waiting // (4 * ROUNDS), 1)
    per_round = max(batch * sizes.min(initial=len(y)) // max(sizes.sum(), 1), 1)
    natural = [views[0], slice(views[1].start, None)] if len(views) > 1 else None
    pooled = partial(learn.CoTraining, bayes, per_round=per_round, pool_size=max(75, 10 * batch))
    cached = {"views": natural, "cache_size": 12 * batch, "max_iter": 5}
    em = {"unlabelled_weight": UNLABELLED_WEIGHT, "max_iter": 5}
    ridge = RidgeClassifier(class_weight="balanced", tol=0.01)
    nearest = min(7, 1 + len(y) // 10)
    return {
        # A few items' words say little, so they are smoothed more.
        "blend": learn.BlendedEM(vectors=dimensions, alpha=ALPHA + 20 / len(y)),
        "self-training": learn.SelfTraining(bayes, threshold=0, per_round=6 * per_round),
        "nb-em": learn.NaiveBayesEM(alpha=ALPHA, balanced=True, **em),
        "gmm-em": learn.GaussianMixtureEM(ridge=0.01, **em),
        "s3vm": learn.S3VM(C=10, stages=3, max_iter=15),
        "dualist": learn.Dualist(alpha=ALPHA, boost=50 * ALPHA, balanced=True),
        "yarowsky": learn.Yarowsky(),
        "co-training": pooled(views=natural),
        "co-training-separate": pooled(views=natural, separate=True),
        "co-training-random": pooled(),
        "co-training-naive": learn.NaiveCoTraining(bayes, **cached),
        "co-training-agreement": learn.AgreementCoTraining(bayes, subsets=5, **cached),
        "greedy-agreement": learn.GreedyAgreement(views=natural, first_rules=10, max_iter=20),
        "co-em": learn.CoEM(views=natural, alpha=ALPHA, balanced=True, **em),
        "goldman-zhou": learn.GoldmanZhou(bayes, ridge, folds=3, max_iter=2),
        "tri-training": learn.TriTraining(bayes),
        "lp-zgl": learn.HarmonicPropagation(n_neighbors=nearest),
        "adsorption": learn.Adsorption(n_neighbors=nearest),
        "mad": learn.ModifiedAdsorption(n_neighbors=nearest),
    }[method]
