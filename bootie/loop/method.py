"""What a method is given in each iteration, and what it gives back."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

import numpy as np

from bootie.tasks.terms import TermTask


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
    iteration: int  # The one about to run, counting from 1.
    items: np.ndarray
    patterns: np.ndarray
    available: np.ndarray  # Items with a mention that is not inside a longer known term.

    @property
    def members(self) -> np.ndarray:
        return holds(self.items)

    @property
    def open(self) -> np.ndarray:
        """Which items each label could still take. Labels exclude each other."""
        return (self.items == Standing.NONE) & ~known(self.items) & self.available


def holds(standing: np.ndarray) -> np.ndarray:
    return (standing == Standing.GIVEN) | (standing == Standing.PROMOTED)


def known(standing: np.ndarray) -> np.ndarray:
    """Mark what any label holds."""
    return np.asarray(holds(standing).any(axis=0))


class Choice(NamedTuple):
    """An item or pattern for a label. `support` lists the patterns or items that speak for it."""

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


class Method(Protocol):
    """A method keeps nothing from one iteration to the next, so that any run can be resumed."""

    @property
    def settings(self) -> dict[str, Any]: ...

    def propose(self, task: TermTask, lexicon: Lexicon, quota: int) -> Proposal:
        """Choose at most `quota` items for each label, and the patterns that support them."""
        ...


def best_first(scores: np.ndarray, chosen: np.ndarray, most: int) -> np.ndarray:
    """Return the indices of the best of the chosen. Equal scores keep their order."""
    indices = np.flatnonzero(chosen)
    # Rounded, so that the order in which a sum was taken cannot decide a tie.
    return indices[np.argsort(-scores[indices].round(5), kind="stable")[:most]]


def best_rival(scores: np.ndarray) -> np.ndarray:
    """For each label's row, return the highest score in the other rows, or 0 if there are none.

    >>> best_rival(np.array([[3, 1], [2, 5]])).tolist()
    [[2, 5], [3, 1]]
    """
    return np.array(
        [np.delete(scores, label, axis=0).max(axis=0, initial=0) for label in range(len(scores))]
    )
