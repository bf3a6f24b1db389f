"""Abney's (2002) greedy search for two lists of rules that agree."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from bootie.learn.base import UNLABELLED, Columns, Matrix, SemiSupervised, views_of
from bootie.learn.yarowsky import strengths


class GreedyAgreement(SemiSupervised):
    """Each view has rules that say "this feature votes for that class", and abstains on a tie.

    It starts from each class's `first_rules` best on the labelled rows. Then the views take turns
    to add the rule that most lowers `cost`, until none does. `rules_` has each view's votes, as
    features by classes. A row that no rule covers gets the labels' own shares.
    """

    def __init__(
        self,
        *,
        views: Sequence[Columns] | None = None,
        first_rules: int = 3,
        max_iter: int = 200,
        random_state: Any = 0,
    ) -> None:
        self.views = views
        self.first_rules = first_rules
        self.max_iter = max_iter
        self.random_state = random_state

    def _needs_counts(self) -> bool:
        return True

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        self.views_ = views_of(self.views, X.shape[1], self.random_state)
        parts, labels = self._parts(X), self._one_hot(y)
        self.shares_ = labels.sum(axis=0) / labels.sum()
        self.rules_ = [self._first_rules(part.T @ labels) for part in parts]
        for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
            if not sum(self._add_best_rule(parts, view) for view in (0, 1)):
                break

    def _probabilities(self, X: Matrix) -> np.ndarray:
        pairs = zip(self._parts(X), self.rules_, strict=True)
        votes = sum(part @ rules for part, rules in pairs) + self.shares_
        return votes / votes.sum(axis=1, keepdims=True)

    def _parts(self, X: Matrix) -> list[sparse.csr_array]:
        return [sparse.csr_array(X[:, view] > 0, dtype=float) for view in self.views_]

    def _first_rules(self, counts: np.ndarray) -> np.ndarray:
        strength = strengths(counts, counts.sum(axis=1, keepdims=True), counts.shape[1])
        best = np.argsort(-strength, axis=0, kind="stable")[: self.first_rules]
        rules = np.zeros(counts.shape)
        np.put_along_axis(rules, best, 1, axis=0)
        return rules * (2 * counts > counts.sum(axis=1, keepdims=True))

    def _add_best_rule(self, parts: list[sparse.csr_array], view: int) -> bool:
        part, rules, classes = parts[view], self.rules_[view], len(self.classes_)
        votes, other = part @ rules, winners(parts[1 - view] @ self.rules_[1 - view])
        present = _tallies(winners(votes), other, classes)
        others, total = _tallies(other, other, classes).sum(axis=0), present.sum(axis=0)
        costs = np.empty(rules.shape)
        for label, vote in enumerate(np.eye(classes)):
            # Each tally is a sum over rows, so one product gives it for every feature's rule.
            change = sparse.csr_array(_tallies(winners(votes + vote), other, classes) - present)
            costs[:, label] = cost(total + (part.T @ change).toarray(), others, len(votes))
        best = np.unravel_index(costs.argmin(), costs.shape)
        is_better = costs[best] < cost(total, others, len(votes)) - 1e-9
        rules[best] += is_better
        return bool(is_better)


def winners(votes: np.ndarray) -> np.ndarray:
    is_best = votes == votes.max(axis=1, keepdims=True)
    return np.where(is_best.sum(axis=1) == 1, votes.argmax(axis=1), UNLABELLED)


def cost(own: np.ndarray, other: np.ndarray, rows: int) -> np.ndarray:
    """Average the two views' bounds on their errors, counting each abstention as one.

    A view's tallies are the rows that both label, those where they differ, and its rows by class.

    >>> float(cost(np.array([10, 1, 5, 5]), np.array([0, 0, 5, 5]), rows=12))  # 0.1 / 0.4 · 10 + 2
    4.5
    """
    disagreement, total = own[..., 1] / np.maximum(own[..., 0], 1), 0
    for sizes in (own[..., 2:], other[..., 2:]):
        labelled = sizes.sum(axis=-1)
        slack = sizes.min(axis=-1) / np.maximum(labelled, 1) - disagreement
        errors = np.where(slack > 0, disagreement / np.maximum(slack, 1e-12) * labelled, np.inf)
        total = total + errors + rows - labelled
    return np.asarray(total) / 2


def _tallies(own: np.ndarray, other: np.ndarray, classes: int) -> np.ndarray:
    both = (own != UNLABELLED) & (other != UNLABELLED)
    return np.c_[both, both & (own != other), own[:, None] == np.arange(classes)].astype(int)
