"""One adapter from what a project knows to any of the estimators in `bootie.learn`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import RidgeClassifier

from bootie.learn.base import UNLABELLED, Matrix
from bootie.learn.naive_bayes import EvenBayes
from bootie.learn.similarity import unit
from bootie.learn.yarowsky import one_sense
from bootie.tasks.classify.features import Rows
from bootie.tasks.classify.methods import ALPHA, GRAPHS, METHODS, Setup

ROUNDS = 30
ON_VECTORS = ("gmm-em", *GRAPHS)
BACKGROUND = ""  # No label of the user's is empty.
# Some examples have a keyword by chance, so this share of them may be as far off as the rest.
STRAYS = 0.25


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
    estimator = METHODS[method](_setup(examples, dimensions))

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


def _setup(examples: Examples, dimensions: int) -> Setup:
    y, views = examples.y, examples.views
    sizes, waiting = np.unique(y[y != UNLABELLED], return_counts=True)[1], (y == UNLABELLED).sum()
    # In all its rounds, a wrapper labels about half of the unlabelled items.
    batch = max(waiting // (4 * ROUNDS), 1)
    return Setup(
        items=len(y),
        dimensions=dimensions,
        batch=batch,
        per_round=max(batch * sizes.min(initial=len(y)) // max(sizes.sum(), 1), 1),
        views=[views[0], slice(views[1].start, None)] if len(views) > 1 else None,
        bayes=EvenBayes(alpha=ALPHA),
        ridge=RidgeClassifier(class_weight="balanced", tol=0.01),
    )


def with_background(labels: list[str]) -> list[str]:
    return [*labels, BACKGROUND] if len(labels) == 1 else labels


def unlike(vectors: np.ndarray, is_example: np.ndarray) -> np.ndarray:
    """Mark the items that are further from the examples than most of those are from each other.

    >>> vectors = np.array([[1, 0], [1, 0.2], [1, 0.1], [0, 1]])
    >>> unlike(vectors, np.array([True, True, False, False])).tolist()
    [False, False, False, True]
    """
    vectors = unit(vectors)
    others = vectors[is_example].sum(axis=0) - vectors * is_example[:, None]
    likeness = (vectors * unit(others)).sum(axis=1)
    return ~is_example & (likeness <= np.quantile(likeness[is_example], STRAYS))
