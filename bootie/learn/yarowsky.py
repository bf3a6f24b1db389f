"""Yarowsky's (1995) self-training of a decision list, with one sense per discourse."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from bootie.learn import decision_list
from bootie.learn.base import UNLABELLED, Matrix, SemiSupervised
from bootie.learn.naive_bayes import evened

CLEAR_WINNER = 0.9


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
            answers = _answers(X, decision_list.cautious_rules(counts, totals, classes, most))
            if groups is not None:
                answers = one_sense(answers, np.asarray(groups), conflicts_abstain=True)
            guesses = np.where(answers.any(axis=1), answers.argmax(axis=1), UNLABELLED)
            labels = np.where(y == UNLABELLED, guesses, y)
        counts = (X.T @ evened(self._one_hot(labels))).T
        self.rules_ = decision_list.strengths(counts, counts.sum(axis=0), classes) * (counts > 0)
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
    strongest = decision_list.strongest(X, rules).T
    best, classes = strongest.max(axis=1, keepdims=True), len(rules)
    is_winner = strongest.argmax(axis=1)[:, None] == np.arange(classes)
    return np.where(is_winner, best, (1 - best) / (classes - 1)) * (best > 0)
