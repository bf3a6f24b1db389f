"""Naive Bayes with unlabelled documents: EM, co-EM and DUALIST."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import entr, logsumexp, rel_entr, softmax
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted

from bootie.learn.base import UNLABELLED, Columns, Matrix, SemiSupervised, views_of


class NaiveBayes(NamedTuple):
    """scikit-learn's own takes neither soft labels nor a pseudo-count for each word and class."""

    log_prior: np.ndarray
    log_words: np.ndarray  # Words by classes.

    @classmethod
    def fitted(cls, X: Matrix, weights: np.ndarray, pseudo_counts: Any) -> Self:
        """`weights` says how much each row counts in each class."""
        words, sizes = X.T @ weights + pseudo_counts, weights.sum(axis=0) + 1
        return cls(np.log(sizes / sizes.sum()), np.log(words / words.sum(axis=0)))

    def joint(self, X: Matrix) -> np.ndarray:
        return X @ self.log_words + self.log_prior


def evened(weights: np.ndarray, extra_rows: float = 1e-9) -> np.ndarray:
    """Give each class the same weight in all.

    Where pseudo-counts outweigh the counts, the class with the most rows wins every word.
    `extra_rows` are counted into each class, so that a tiny one is not blown up as far.

    >>> evened(np.array([[1.0, 0], [1, 0], [1, 0], [0, 1]])).sum(axis=0).round(3).tolist()
    [2.0, 2.0]
    """
    sizes = weights.sum(axis=0) + extra_rows
    return weights * sizes.mean() / sizes


class EvenBayes(MultinomialNB):
    """Supervised naive Bayes with classes of equal weight, for the wrappers."""

    def fit(self, X: Matrix, y: Any) -> Self:
        return super().fit(X, y, compute_sample_weight("balanced", y))


class _Counts(SemiSupervised):
    """With `balanced`, each class has the same weight in all, as few labels or short rows need."""

    balanced: bool
    model_: NaiveBayes
    unlabelled_weight: float

    def _needs_counts(self) -> bool:
        return True

    def _probabilities(self, X: Matrix) -> np.ndarray:
        return softmax(self.model_.joint(X), axis=1)

    def _maximised(self, X: Matrix, weights: np.ndarray, pseudo_counts: Any) -> NaiveBayes:
        return NaiveBayes.fitted(X, evened(weights) if self.balanced else weights, pseudo_counts)

    def _clamped(self, joint: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The E-step: labelled rows keep their labels, and the others get lighter, soft ones."""
        guesses = self.unlabelled_weight * softmax(joint, axis=1)
        return np.where((y == UNLABELLED)[:, None], guesses, self._one_hot(y))


class NaiveBayesEM(_Counts):
    """Expectation maximisation from the labelled rows (Nigam et al., 2000).

    `objectives_` holds the log-posterior after each step, which never falls. Accuracy may.
    """

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        unlabelled_weight: float = 1.0,
        balanced: bool = False,
        max_iter: int = 10,
    ) -> None:
        self.alpha = alpha
        self.unlabelled_weight = unlabelled_weight
        self.balanced = balanced
        self.max_iter = max_iter

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        weights, known = self._one_hot(y), y != UNLABELLED
        self.objectives_: list[float] = []
        for _ in range(self.max_iter + 1):
            model = self.model_ = self._maximised(X, weights, self.alpha)
            joint = model.joint(X)
            weights = self._clamped(joint, y)
            unlabelled = self.unlabelled_weight * logsumexp(joint[~known], axis=1).sum()
            prior = self.alpha * model.log_words.sum() + model.log_prior.sum()
            self.objectives_.append(joint[known, y[known]].sum() + unlabelled + prior)
        self.n_iter_ = self.max_iter


class CoEM(_Counts):
    """EM in which each view learns from the other's soft labels (Nigam and Ghani, 2000).

    `views` is two sets of columns. Without it, the columns are halved at random.
    """

    def __init__(
        self,
        *,
        views: Sequence[Columns] | None = None,
        alpha: float = 1.0,
        unlabelled_weight: float = 1.0,
        balanced: bool = False,
        max_iter: int = 10,
        random_state: Any = 0,
    ) -> None:
        self.views = views
        self.alpha = alpha
        self.unlabelled_weight = unlabelled_weight
        self.balanced = balanced
        self.max_iter = max_iter
        self.random_state = random_state

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        self.views_ = views_of(self.views, X.shape[1], self.random_state)
        parts = [X[:, view] for view in self.views_]
        self.models_ = [self._maximised(part, self._one_hot(y), self.alpha) for part in parts]
        for teacher, pupil in [(0, 1), (1, 0)] * self.max_iter:
            weights = self._clamped(self.models_[teacher].joint(parts[teacher]), y)
            self.models_[pupil] = self._maximised(parts[pupil], weights, self.alpha)
        self.n_iter_ = self.max_iter

    def _probabilities(self, X: Matrix) -> np.ndarray:
        pairs = zip(self.models_, self.views_, strict=True)
        joint = sum(model.joint(X[:, view]) for model, view in pairs)
        return softmax(joint - self.models_[0].log_prior, axis=1)


class Queries(NamedTuple):
    """What to ask about next, most informative first."""

    rows: np.ndarray
    words: dict[Any, np.ndarray]  # The columns to offer under each class.


class Dualist(_Counts):
    """Labelled words and labelled documents together, in one step of EM (Settles, 2011)."""

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        boost: float = 50.0,
        unlabelled_weight: float = 0.1,
        balanced: bool = False,
    ) -> None:
        self.alpha = alpha
        self.boost = boost
        self.unlabelled_weight = unlabelled_weight
        self.balanced = balanced

    def fit(self, X: Matrix, y: Any, words: Mapping[Any, Sequence[int]] | None = None) -> Self:
        """`words` gives the columns that are labelled with each class. `y` may then be all -1."""
        (X, y), words = self._checked(X, y), words or {}
        y = self._numbered(y, list(words))
        self.labelled_words_ = np.zeros((X.shape[1], len(self.classes_)), bool)
        for number, label in enumerate(self.classes_):
            self.labelled_words_[list(words.get(label, ())), number] = True
        pseudo_counts = self.alpha + self.boost * self.labelled_words_
        from_words = self._maximised(X, 0 * self._one_hot(y), pseudo_counts)
        self.model_ = self._maximised(X, self._clamped(from_words.joint(X), y), pseudo_counts)
        return self

    def queries(self, X: Matrix, y: Any, most: int = 10) -> Queries:
        """Choose unlabelled rows by their entropy, and unlabelled words by information gain."""
        check_is_fitted(self)
        X, known = self._checked(X, reset=False), np.asarray(y, object)[:, None] == self.classes_
        is_open, guesses = ~known.any(axis=1), self._probabilities(X)
        labels = np.where(is_open[:, None], guesses, known)
        rows = np.flatnonzero(is_open)[np.argsort(-entr(guesses[is_open]).sum(1), kind="stable")]

        shares, present = labels.mean(axis=0), (X > 0).T @ labels / len(labels)
        gain = sum(
            rel_entr(joint, joint.sum(axis=1, keepdims=True) * shares).sum(axis=1)
            for joint in (present, np.maximum(shares - present, 0))
        )
        best = np.argsort(-np.asarray(gain), kind="stable")
        mean = X.T @ labels / np.maximum(labels.sum(axis=0), 1e-12)
        offered = mean > 0.75 * mean.max(axis=1, keepdims=True)
        offered &= ~self.labelled_words_.any(axis=1, keepdims=True)
        words = {label: best[offered[best, n]][:most] for n, label in enumerate(self.classes_)}
        return Queries(rows[:most], words)
