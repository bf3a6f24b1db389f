"""Co-training without views: classifiers that differ in their samples, or in their kind."""

from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn.base import BaseEstimator, clone
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state, get_tags, resample

from bootie.learn.base import UNLABELLED, Matrix, Wrapper, log_probabilities


class TriTraining(Wrapper):
    """Three classifiers, each taught what the other two agree on (Zhou and Li, 2005).

    A lesson is taken only if its estimated errors are fewer than the last one's. `updates_` lists
    each classifier's lessons, as their error rates and sizes.
    """

    def __init__(
        self, estimator: BaseEstimator | None = None, *, max_iter: int = 20, random_state: Any = 0
    ) -> None:
        self.estimator = estimator
        self.max_iter = max_iter
        self.random_state = random_state

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        chance, known = check_random_state(self.random_state), np.flatnonzero(y != UNLABELLED)
        samples = [resample(known, stratify=y[known], random_state=chance) for _ in range(3)]
        self.estimators_ = [self._taught(X[rows], y[rows]) for rows in samples]
        self.updates_: list[list[tuple[float, int]]] = [[], [], []]
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            answers, before = [model.predict(X) for model in self.estimators_], self._lessons()
            for pupil, updates in enumerate(self.updates_):
                first, second = answers[pupil - 1], answers[pupil - 2]
                checked = known[first[known] == second[known]]
                error = float(np.mean(first[checked] != y[checked])) if len(checked) else 0.5
                agreed = np.flatnonzero((first == second) & (y == UNLABELLED))
                if size := lesson_size(error, len(agreed), *(updates or [(0.5, 0)])[-1]):
                    labels, rows = y.copy(), chance.choice(agreed, size, replace=False)
                    labels[rows] = first[rows]
                    self.estimators_[pupil] = self._taught(X, labels)
                    updates.append((error, size))
            if self._lessons() == before:
                break

    def _lessons(self) -> int:
        return sum(map(len, self.updates_))

    def _probabilities(self, X: Matrix) -> np.ndarray:
        """Share out the votes. The classifiers' own probabilities only break ties."""
        answers = [softmax(log_probabilities(model, X), axis=1) for model in self.estimators_]
        votes = sum(self._one_hot(answer.argmax(axis=1)) for answer in answers)
        return (votes + np.mean(answers, axis=0) / 2) / 3.5


def lesson_size(error: float, size: int, last_error: float, last_size: int) -> int:
    """Return how many of the rows that two agree on the third may take.

    >>> lesson_size(0.1, 500, last_error=0.2, last_size=100)  # 0.1 · 199 < 0.2 · 100
    199
    """
    if error >= last_error:
        return 0
    last_size = last_size or floor(error / (last_error - error) + 1)
    if size <= last_size:
        return 0
    if error * size < last_error * last_size:
        return size
    can_grow = last_size > error / (last_error - error)
    return ceil(round(last_error * last_size / error, 9) - 1) if can_grow else 0


class _Judged(NamedTuple):
    """A fitted classifier, with the 95% intervals of its accuracy."""

    model: Any
    least: float
    by_region: dict[int, tuple[float, float]]

    def regions(self, X: Matrix) -> np.ndarray:
        return _regions(self.model, X)

    def reliability(self, X: Matrix) -> np.ndarray:
        return np.array([np.mean(self.by_region.get(zone, (0, 1))) for zone in self.regions(X)])


class GoldmanZhou(Wrapper):
    """Two kinds of classifier that label regions for each other (Goldman and Zhou, 2000).

    A region is a tree's leaf, or else a predicted class. It is handed over if its accuracy may be
    better than the other's, and the other's `worth` rises; `worths_` lists each one's values.
    `second` is by default a decision tree.
    """

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        second: BaseEstimator | None = None,
        *,
        folds: int = 10,
        max_iter: int = 10,
    ) -> None:
        self.estimator = estimator
        self.second = second
        self.folds = folds
        self.max_iter = max_iter

    def _needs_counts(self) -> bool:
        return any(get_tags(kind).input_tags.positive_only for kind in self._kinds())

    def _kinds(self) -> list[BaseEstimator]:
        tree = DecisionTreeClassifier(min_samples_leaf=3, random_state=0)
        return [self._base(), tree if self.second is None else self.second]

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        labels, wrong, known = np.array([y, y]), [0.0, 0.0], np.flatnonzero(y != UNLABELLED)
        self.worths_ = [[float(len(known))], [float(len(known))]]
        judged = [self._judged(kind, X, y, known) for kind in self._kinds()]
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            before = labels.copy()
            for teacher, pupil in ((judged[0], 1), (judged[1], 0)):
                regions, answers = teacher.regions(X), teacher.model.predict(X)
                for region, (least, most) in teacher.by_region.items():
                    rows = (regions == region) & (labels[pupil] == UNLABELLED)
                    size = np.sum(rows | (labels[pupil] != UNLABELLED))
                    errors = wrong[pupil] + (1 - least) * rows.sum()
                    if most > judged[pupil].least and worth(size, errors) > self.worths_[pupil][-1]:
                        labels[pupil, rows], wrong[pupil] = answers[rows], errors
                        self.worths_[pupil].append(worth(size, errors))
            if (labels == before).all():
                break
            pairs = zip(self._kinds(), labels, strict=True)
            judged = [self._judged(kind, X, own, known) for kind, own in pairs]
        self.judged_ = judged

    def _judged(self, kind: BaseEstimator, X: Matrix, y: np.ndarray, known: np.ndarray) -> _Judged:
        """Cross-validate on the rows that came with labels. The handed-over ones always teach."""
        rows, is_right = np.flatnonzero(y != UNLABELLED), np.zeros(len(y), bool)
        by_class = known[np.argsort(y[known], kind="stable")]
        for fold in range(min(self.folds, len(known))):
            rest = np.setdiff1d(rows, tested := by_class[fold :: self.folds])
            if len(set(y[rest])) > 1:
                is_right[tested] = clone(kind).fit(X[rest], y[rest]).predict(X[tested]) == y[tested]
        model = clone(kind).fit(X[rows], y[rows])
        regions = _regions(model, X[known])
        intervals = {int(zone): wilson(is_right[known[regions == zone]]) for zone in set(regions)}
        surest_first = dict(sorted(intervals.items(), key=lambda pair: (-pair[1][0], pair[0])))
        return _Judged(model, wilson(is_right[known])[0], surest_first)

    def _probabilities(self, X: Matrix) -> np.ndarray:
        first, second = (softmax(log_probabilities(j.model, X), axis=1) for j in self.judged_)
        is_first = self.judged_[0].reliability(X) >= self.judged_[1].reliability(X)
        return np.where(is_first[:, None], first, second)


def worth(size: float, wrong: float) -> float:
    """Return how many right labels some noisy ones are worth (Angluin and Laird, 1988).

    >>> worth(size=100, wrong=25)
    25.0
    """
    return float(size * max(1 - 2 * wrong / size, 0) ** 2)


def wilson(is_right: np.ndarray) -> tuple[float, float]:
    """Return the 95% interval of an accuracy. Unlike the usual one, it holds for a few rows.

    >>> np.round(wilson(np.ones(10)), 3).tolist()
    [0.722, 1.0]
    """
    interval = binomtest(int(is_right.sum()), len(is_right)).proportion_ci(method="wilson")
    return interval.low, interval.high


def _regions(model: Any, X: Matrix) -> np.ndarray:
    return model.apply(X) if isinstance(model, DecisionTreeClassifier) else model.predict(X)
