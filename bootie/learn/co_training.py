"""Classifiers that label rows for themselves, or for a partner with another view of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from bootie.learn.base import (
    UNLABELLED,
    Columns,
    Matrix,
    Wrapper,
    has_features,
    log_probabilities,
    views_of,
)


class SelfTraining(Wrapper):
    """Fit, label the surest rows, and fit again.

    Each class has a quota, in proportion to its labels, so that none can take everything: the
    rarest gets `per_round` rows. `transduction_` holds the labels that it ended with.
    """

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        threshold: float = 0.75,
        per_round: int = 10,
        max_iter: int = 10,
    ) -> None:
        self.estimator = estimator
        self.threshold = threshold
        self.per_round = per_round
        self.max_iter = max_iter

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        quotas = _quotas(y, self.per_round)
        self.estimator_ = self._taught(X, y)
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            pool = np.flatnonzero(y == UNLABELLED)
            rows, labels = _surest(self.estimator_, X, pool, quotas, self.threshold)
            if not len(rows):
                break
            y[rows] = labels
            self.estimator_ = self._taught(X, y)
        self.transduction_ = self._named(self._one_hot(y))

    def _probabilities(self, X: Matrix) -> np.ndarray:
        return softmax(log_probabilities(self.estimator_, X), axis=1)


class _TwoViews(Wrapper):
    """`views` is two sets of columns. Without it, the columns are halved at random.

    `transductions_` holds the labels that each view ended with.
    """

    views: Sequence[Columns] | None
    max_iter: int
    random_state: Any

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        self.views_ = views_of(self.views, X.shape[1], self.random_state)
        parts, labels = [X[:, view] for view in self.views_], np.array([y, y])
        waiting = check_random_state(self.random_state).permutation(np.flatnonzero(y == UNLABELLED))
        self._teach(parts, labels, waiting)
        self.estimators_ = list(map(self._taught, parts, labels, strict=True))
        self.transductions_ = [self._named(self._one_hot(own)) for own in labels]
        self.n_iter_ = self.max_iter

    def _teach(self, parts: list[Matrix], labels: np.ndarray, waiting: np.ndarray) -> None:
        """Fill in some of `labels`, which has a row for each view, from the waiting rows."""
        raise NotImplementedError

    def _probabilities(self, X: Matrix) -> np.ndarray:
        """Multiply the views' answers. One in which a row is empty has none."""
        votes = (
            log_probabilities(model, X[:, view]) * has_features(X[:, view])[:, None]
            for model, view in zip(self.estimators_, self.views_, strict=True)
        )
        return softmax(sum(votes), axis=1)


class CoTraining(_TwoViews):
    """Each view labels its surest rows from a small pool (Blum and Mitchell, 1998).

    Quotas are as for `SelfTraining`. The second view chooses from what the first has left. With
    `separate`, a view's choices go only to the other, so that neither learns its own mistakes.
    """

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        views: Sequence[Columns] | None = None,
        pool_size: int | None = 75,
        per_round: int = 1,
        separate: bool = False,
        max_iter: int = 30,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.pool_size = pool_size
        self.per_round = per_round
        self.separate = separate
        self.max_iter = max_iter
        self.random_state = random_state

    def _teach(self, parts: list[Matrix], labels: np.ndarray, waiting: np.ndarray) -> None:
        quotas, is_seen = _quotas(labels[0], self.per_round), list(map(has_features, parts))
        for _ in range(self.max_iter):
            pool = waiting[: self.pool_size]
            if not len(pool):
                break
            for view, model in enumerate(list(map(self._taught, parts, labels, strict=True))):
                is_free = is_seen[view] & (labels == UNLABELLED).all(axis=0)
                rows, chosen = _surest(model, parts[view], pool[is_free[pool]], quotas)
                labels[1 - view if self.separate else slice(None), rows] = chosen
            waiting = waiting[(labels[:, waiting] == UNLABELLED).all(axis=0)]


class NaiveCoTraining(_TwoViews):
    """The views take turns to label a whole cache of rows for each other (Clark et al., 2003)."""

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        views: Sequence[Columns] | None = None,
        cache_size: int = 50,
        max_iter: int = 30,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.cache_size = cache_size
        self.max_iter = max_iter
        self.random_state = random_state

    def _teach(self, parts: list[Matrix], labels: np.ndarray, waiting: np.ndarray) -> None:
        for turn, cache in enumerate(_caches(waiting, self.cache_size, self.max_iter)):
            teacher = turn % 2
            model = self._taught(parts[teacher], labels[teacher])
            labels[1 - teacher] = _with_guesses(labels[1 - teacher], model, parts[teacher], cache)


class AgreementCoTraining(_TwoViews):
    """As `NaiveCoTraining`, but keeping only the part of a cache that most raises agreement.

    It tries `subsets` random parts, and measures agreement on a quarter of the unlabelled rows,
    which are never labelled. `agreements_` holds that before and after each turn.
    """

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        views: Sequence[Columns] | None = None,
        cache_size: int = 50,
        subsets: int = 10,
        max_iter: int = 30,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.views = views
        self.cache_size = cache_size
        self.subsets = subsets
        self.max_iter = max_iter
        self.random_state = random_state

    def _teach(self, parts: list[Matrix], labels: np.ndarray, waiting: np.ndarray) -> None:
        chance = check_random_state(self.random_state)
        held_out, waiting = np.split(waiting, [-(-len(waiting) // 4)])
        self.agreements_: list[tuple[float, float]] = []
        for turn, cache in enumerate(_caches(waiting, self.cache_size, self.max_iter)):
            teacher, pupil = turn % 2, 1 - turn % 2
            model = self._taught(parts[teacher], labels[teacher])
            wanted, tested = model.predict(parts[teacher][held_out]), parts[pupil][held_out]
            sizes = chance.randint(1, len(cache) + 1, self.subsets)
            subsets = [cache[:0], *(chance.choice(cache, size, replace=False) for size in sizes)]
            options = [_with_guesses(labels[pupil], model, parts[teacher], s) for s in subsets]
            answers = (self._taught(parts[pupil], option).predict(tested) for option in options)
            agreements = [float(np.mean(answer == wanted)) for answer in answers]
            labels[pupil] = options[np.argmax(agreements)]
            self.agreements_.append((agreements[0], max(agreements)))


def _quotas(y: np.ndarray, least: int) -> np.ndarray:
    """
    >>> _quotas(np.array([0, 0, 0, 1, -1]), least=1).tolist()
    [3, 1]
    """
    sizes = np.bincount(y[y != UNLABELLED])
    return np.rint(least * sizes / sizes.min()).astype(int)


def _surest(
    model: Any, X: Matrix, pool: np.ndarray, quotas: np.ndarray, threshold: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Choose each class's quota of the pool, by its lead over the next class."""
    if not len(pool):
        return pool, pool
    scores, labels = log_probabilities(model, X[pool]), np.full(len(pool), UNLABELLED)
    for label in np.argsort(quotas, kind="stable"):
        lead = scores[:, label] - np.delete(scores, label, axis=1).max(axis=1)
        order = np.argsort(-lead, kind="stable")
        is_free = (labels == UNLABELLED) & (np.exp(scores[:, label]) >= threshold)
        labels[order[is_free[order]][: quotas[label]]] = label
    return pool[labels != UNLABELLED], labels[labels != UNLABELLED]


def _caches(waiting: np.ndarray, size: int, rounds: int) -> list[np.ndarray]:
    starts = range(0, len(waiting), size)[: 2 * rounds]
    return [waiting[start : start + size] for start in starts]


def _with_guesses(labels: np.ndarray, model: Any, X: Matrix, rows: np.ndarray) -> np.ndarray:
    labels, rows = labels.copy(), rows[has_features(X[rows])]
    if len(rows):
        labels[rows] = model.predict(X[rows])
    return labels
