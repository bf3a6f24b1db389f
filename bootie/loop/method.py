"""What a method is given in each iteration, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from bootie.coupling import Coupling
from bootie.tasks.pairs import PairTask
from bootie.tasks.terms import TermTask

Task = TermTask | PairTask
Embed = Callable[[Sequence[str]], np.ndarray]


class Standing(IntEnum):
    NONE = 0
    GIVEN = 1  # A seed, or accepted by the user.
    PROMOTED = 2
    REJECTED = 3
    WITHDRAWN = 4


@dataclass(frozen=True)
class Lexicon:
    """Where each item and pattern stands, with a row for each label."""

    labels: list[str]
    coupling: Coupling
    iteration: int  # The one about to run, counting from 1.
    items: np.ndarray
    patterns: np.ndarray
    available: np.ndarray  # Items with a mention that is not inside a longer known term.
    confidence: np.ndarray  # The probability that each item was promoted with, if it had one.
    accepted: np.ndarray | bool = False  # Which of the given items are no seeds.
    by_pairs: np.ndarray | None = None  # For terms, the best score of a pair that vouches for each.

    @cached_property
    def members(self) -> np.ndarray:
        return holds(self.items)

    @cached_property
    def rivals(self) -> np.ndarray:
        """Labels by labels: whether the two exclude each other."""
        return self._pairs(self.coupling.excludes)

    @cached_property
    def contains(self) -> np.ndarray:
        return self._pairs(lambda outer, inner: inner in self.coupling.within(outer))

    @cached_property
    def open(self) -> np.ndarray:
        """Which items each label could still take."""
        barred = self.best_rival(self.members) | self.contains.T @ (self.items == Standing.REJECTED)
        return (self.items == Standing.NONE) & ~barred & self.available

    def best_rival(self, scores: np.ndarray) -> np.ndarray:
        """For each label's row, return the highest score among its rivals, and at least 0."""
        best = np.zeros_like(scores)
        for label, rival in np.argwhere(self.rivals).tolist():
            np.maximum(best[label], scores[rival], out=best[label])
        return best

    def after(self, task: Task, proposal: Proposal) -> Lexicon:
        """Return the lexicon that a proposal would lead to, with nothing stored."""
        items, patterns, confidence = (
            self.items.copy(),
            self.patterns.copy(),
            self.confidence.copy(),
        )
        for choice in proposal.items:
            confidence[choice.label, choice.index_] = choice.score
        for standing, choices, status in (
            (items, proposal.items, Standing.PROMOTED),
            (items, proposal.withdrawn_items, Standing.WITHDRAWN),
            (patterns, proposal.patterns, Standing.PROMOTED),
            (patterns, proposal.withdrawn_patterns, Standing.WITHDRAWN),
        ):
            for choice in choices:
                standing[choice.label, choice.index_] = status
        available = task.has_mention(known(items))
        return replace(
            self,
            iteration=self.iteration + 1,
            items=items,
            patterns=patterns,
            available=available,
            confidence=confidence,
        )

    def _pairs(self, test: Callable[[str, str], bool]) -> np.ndarray:
        return np.array([[test(first, second) for second in self.labels] for first in self.labels])


def holds(standing: np.ndarray) -> np.ndarray:
    return (standing == Standing.GIVEN) | (standing == Standing.PROMOTED)


def known(standing: np.ndarray) -> np.ndarray:
    """Mark what any label holds."""
    return np.asarray(holds(standing).any(axis=0))


class Choice(NamedTuple):
    """An item or pattern for a label. `support` lists the patterns that speak for an item."""

    index_: int
    label: int
    score: float
    support: list[int]
    detail: dict[str, Any]


@dataclass(frozen=True)
class Proposal:
    scores: np.ndarray  # Labels by items; NaN for those that were not considered.
    items: list[Choice]
    patterns: list[Choice] = field(default_factory=list)
    # Each of these has a "cause" in its detail.
    withdrawn_items: list[Choice] = field(default_factory=list)
    withdrawn_patterns: list[Choice] = field(default_factory=list)
    doubted_seeds: list[Choice] = field(default_factory=list)
    promote_from: float | None = None
    #: For a label and an item: what keeps it out, unless that is only its score or its turn.
    obstacle: Callable[[int, int], str] = lambda label, item: ""


class Method(Protocol):
    """A proposal depends on nothing but its arguments, so that any run can be resumed."""

    @property
    def settings(self) -> dict[str, Any]: ...

    def propose(self, task: TermTask, lexicon: Lexicon, quota: int) -> Proposal:
        """Choose at most `quota` items for each label, and the patterns that support them."""
        ...


def best_first(scores: np.ndarray, chosen: np.ndarray, most: int) -> np.ndarray:
    """Return the indices of the best of the chosen. Equal scores keep their order."""
    indices = np.flatnonzero(chosen)
    # Rounded, so that the order in which a sum was taken cannot decide a tie.
    rounded = scores[indices].round(4)
    if 0 < most < len(indices):
        in_reach = rounded >= np.partition(rounded, -most)[-most]
        indices, rounded = indices[in_reach], rounded[in_reach]
    return indices[np.argsort(-rounded, kind="stable")[:most]]
