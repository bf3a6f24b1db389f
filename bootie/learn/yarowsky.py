"""Yarowsky's (1995) self-training of a decision list, with one sense per discourse."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from bootie.learn.base import UNLABELLED, Matrix, SemiSupervised
from bootie.learn.naive_bayes import evened

CLEAR_WINNER = 0.9
SMOOTHING = 0.1
THRESHOLD = 0.95


class Yarowsky(SemiSupervised):
    """The strongest rule that a row matches decides. Every round relabels every unlabelled row.

    Each round keeps more of each class's commonest precise rules, and the last list keeps all.
    Classes are given equal weight, or the largest would have every common feature.
    """

    def __init__(self, *, rules_per_round: int = 20, max_iter: int = 30) -> None:
        self.rules_per_round = rules_per_round
        self.max_iter = max_iter

    def fit(self, X: Matrix, y: Any, groups: Any = None) -> Self:
        """Rows with the same value in `groups`, such as one document's, tend to share a class."""
        X, y = self._checked(X, y)
        X, y = sparse.csr_array(X > 0, dtype=float), self._numbered(y)
        labels, classes = y, len(self.classes_)
        for round_ in range(1, self.max_iter + 1):
            counts = (X.T @ evened(self._one_hot(labels))).T
            totals = np.broadcast_to(counts.sum(axis=0), counts.shape)
            most = round_ * self.rules_per_round
            answers = _answers(X, cautious_rules(counts, totals, classes, most))
            if groups is not None:
                answers = one_sense(answers, np.asarray(groups), conflicts_abstain=True)
            guesses = np.where(answers.any(axis=1), answers.argmax(axis=1), UNLABELLED)
            labels = np.where(y == UNLABELLED, guesses, y)
        counts = (X.T @ evened(self._one_hot(labels))).T
        self.rules_ = strengths(counts, counts.sum(axis=0), classes) * (counts > 0)
        self.shares_, self.n_iter_ = self._one_hot(y[y != UNLABELLED]).mean(axis=0), self.max_iter
        return self

    def _needs_counts(self) -> bool:
        return True

    def _probabilities(self, X: Matrix) -> np.ndarray:
        answers = _answers(sparse.csr_array(X > 0, dtype=float), self.rules_)
        return np.where(answers.any(axis=1, keepdims=True), answers, self.shares_)


def one_sense(answers: np.ndarray, groups: np.ndarray, conflicts_abstain: bool) -> np.ndarray:
    """Pool the evidence of each group's rows, and give all of them a clear winner.

    >>> answers = np.array([[0.99, 0.01], [0.3, 0.7], [0.0, 0.0]])
    >>> one_sense(answers, np.zeros(3), conflicts_abstain=True).argmax(axis=1).tolist()
    [0, 0, 0]
    """
    group = np.unique(groups, return_inverse=True)[1]
    logs = np.log(answers + 1e-9) * answers.any(axis=1, keepdims=True)
    pooled = softmax(np.column_stack([np.bincount(group, log) for log in logs.T]), axis=1)[group]
    is_clear = pooled.max(axis=1, keepdims=True) >= CLEAR_WINNER
    is_alone = (np.bincount(group, answers.any(axis=1)) <= 1)[group, None]
    return np.where(is_clear, pooled, answers * (is_alone | (not conflicts_abstain)))


def _answers(X: sparse.csr_array, rules: np.ndarray) -> np.ndarray:
    """Give the strongest rule's class its strength, and the others equal parts of the rest."""
    matched = strongest(X, rules).T
    best, classes = matched.max(axis=1, keepdims=True), len(rules)
    is_winner = matched.argmax(axis=1)[:, None] == np.arange(classes)
    return np.where(is_winner, best, (1 - best) / (classes - 1)) * (best > 0)


def strengths(counts: np.ndarray, totals: np.ndarray, classes: int) -> np.ndarray:
    """Return each rule's smoothed precision.

    >>> strengths(np.array([1]), np.array([1]), classes=3).round(3).tolist()  # 1.1 / 1.3
    [0.846]
    """
    return (counts + SMOOTHING) / (totals + classes * SMOOTHING)


def plain_rules(counts: np.ndarray, totals: np.ndarray, classes: int) -> np.ndarray:
    strength = strengths(counts, totals, classes)
    return strength * (strength > THRESHOLD)


def cautious_rules(counts: np.ndarray, totals: np.ndarray, classes: int, most: int) -> np.ndarray:
    """Keep, for each class, the commonest few of the rules whose unsmoothed precision passes."""
    rules = np.zeros(counts.shape)
    for row, (own, total) in enumerate(zip(counts, totals, strict=True)):
        passing = np.flatnonzero(own > THRESHOLD * total)
        kept = passing[np.argsort(-own[passing], kind="stable")[:most]]
        rules[row, kept] = strengths(own[kept], total[kept], classes)
    return rules


def strongest(features: sparse.csr_array, rules: np.ndarray) -> np.ndarray:
    """Return each class's strongest rule for each item, or 0 if none matches."""
    best = np.zeros((len(rules), features.shape[0]))
    for row, strength in enumerate(rules):
        used = np.flatnonzero(strength)
        matches = features[:, used].tocoo()
        np.maximum.at(best[row], matches.row, strength[used][matches.col])
    return best
