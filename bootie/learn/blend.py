"""EM with two models whose mistakes differ: one of words, and one of dense vectors."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from bootie.learn.base import UNLABELLED, Matrix, SemiSupervised
from bootie.learn.naive_bayes import NaiveBayes, evened


class BlendedEM(SemiSupervised):
    """Adds up naive Bayes on words and a ridge regression on the last `vectors` columns.

    The words should be TF-IDF rows of unit length, and the vectors about as long. Both models give
    each class about the same weight, which keeps a large class from swallowing the others.
    """

    def __init__(
        self,
        *,
        vectors: int = 0,
        vector_weight: float = 5.0,
        alpha: float = 0.1,
        penalty: float = 3.0,
        max_iter: int = 6,
    ) -> None:
        self.vectors = vectors
        self.vector_weight = vector_weight
        self.alpha = alpha
        self.penalty = penalty
        self.max_iter = max_iter

    def fit(self, X: Matrix, y: Any, votes: np.ndarray | None = None) -> Self:
        """`votes` is weak evidence, such as keywords: log-odds for each row and class.

        Its columns are the classes 0, 1 and so on, and `y` may then be all -1.
        """
        X, y = self._checked(X, y)
        y = self._numbered(y, () if votes is None else range(votes.shape[1]))
        (words, vectors), is_open = self._parts(X), (y == UNLABELLED)[:, None]
        votes = np.zeros((len(y), len(self.classes_))) if votes is None else votes
        # A few labels must not drown among the guesses.
        given = self._one_hot(y) * max(1, 0.1 * len(y) / max((~is_open).sum(), 1))
        guesses = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1)
        for _ in range(self.max_iter):
            self._maximise(words, vectors, np.where(is_open, guesses, given))
            guesses = softmax(self._scores(words, vectors) + votes, axis=1)
            guesses = _emphasised(guesses)
        self.n_iter_ = self.max_iter
        return self

    def _needs_counts(self) -> bool:
        return not self.vectors

    def _probabilities(self, X: Matrix) -> np.ndarray:
        return softmax(self._scores(*self._parts(X)), axis=1)

    def _parts(self, X: Matrix) -> tuple[Matrix, np.ndarray]:
        split = X.shape[1] - self.vectors
        vectors = X[:, split:].toarray() if sparse.issparse(X) else X[:, split:]
        return X[:, :split], np.c_[vectors, np.ones(X.shape[0])]

    def _maximise(self, words: Matrix, vectors: np.ndarray, weights: np.ndarray) -> None:
        weights = evened(weights, extra_rows=min(3, len(weights) / 50))
        self.words_ = NaiveBayes.fitted(words, weights, self.alpha)
        gram = (vectors.T * weights.sum(axis=1)) @ vectors + self.penalty * np.eye(vectors.shape[1])
        self.coef_ = np.linalg.solve(gram, vectors.T @ weights)

    def _scores(self, words: Matrix, vectors: np.ndarray) -> np.ndarray:
        return self.words_.joint(words) + self.vector_weight * vectors @ self.coef_


def _emphasised(guesses: np.ndarray) -> np.ndarray:
    """Sharpen each guess and weigh it by its lead, so that a doubtful row teaches little.

    >>> _emphasised(np.array([[0.75, 0.25], [0.5, 0.5]])).round(3).tolist()
    [[0.45, 0.05], [0.0, 0.0]]
    """
    second, best = np.sort(guesses, axis=1)[:, -2:].T
    return guesses**2 * ((best - second) / (guesses**2).sum(axis=1))[:, None]
