"""What a method is given in each iteration, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from sqlite_utils import Database

from bootie.entries import (
    ACCEPTED,
    DEFAULT_METHOD,
    PROMOTED,
    REJECTED,
    SEED,
    WITHDRAWN,
    Entry,
    held_labels,
)
from bootie.labels import Coupling
from bootie.store import connection, log

Embed = Callable[[Sequence[str]], np.ndarray]
# A term changes sides only for a clear lead, or it would swing to and fro.
RIVAL_LEAD = 0.2


class Status(IntEnum):
    NONE = 0
    GIVEN = 1  # A seed, or accepted by the user.
    PROMOTED = 2
    REJECTED = 3
    WITHDRAWN = 4


STATUSES = {
    SEED: Status.GIVEN,
    ACCEPTED: Status.GIVEN,
    PROMOTED: Status.PROMOTED,
    REJECTED: Status.REJECTED,
    WITHDRAWN: Status.WITHDRAWN,
}


class Corpus(Protocol):
    """A corpus as items (terms or pairs) and the patterns that extract them."""

    size: int

    @property
    def patterns(self) -> Any: ...

    def has_mention(self, known: np.ndarray) -> np.ndarray:
        """Mark the items that have a mention which no known item hides."""
        ...

    def count_extracted(self, items: np.ndarray) -> np.ndarray:
        """Count, for each row of marked items, how many of them each pattern extracts."""
        ...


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
    by_pairs: np.ndarray | None = None  # For terms, the best score of a pair that vouches for each.

    @cached_property
    def members(self) -> np.ndarray:
        return holds(self.items)

    @property
    def most_promoted(self) -> int:
        return int((self.items == Status.PROMOTED).sum(axis=1).max())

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
        barred = self.best_rival(self.members) | self.contains.T @ (self.items == Status.REJECTED)
        return (self.items == Status.NONE) & ~barred & self.available

    def best_rival(self, scores: np.ndarray) -> np.ndarray:
        """For each label's row, return the highest score among its rivals, and at least 0."""
        best = np.zeros_like(scores)
        for label, rival in np.argwhere(self.rivals).tolist():
            np.maximum(best[label], scores[rival], out=best[label])
        return best

    def after(self, corpus: Corpus, proposal: Proposal) -> Lexicon:
        """Return the lexicon that a proposal would lead to, with nothing stored."""
        items, patterns, confidence = (
            self.items.copy(),
            self.patterns.copy(),
            self.confidence.copy(),
        )
        for choice in proposal.items:
            confidence[choice.label, choice.index_] = choice.score
        for standing, choices, status in (
            (items, proposal.items, Status.PROMOTED),
            (items, proposal.withdrawn_items, Status.WITHDRAWN),
            (patterns, proposal.patterns, Status.PROMOTED),
            (patterns, proposal.withdrawn_patterns, Status.WITHDRAWN),
        ):
            for choice in choices:
                standing[choice.label, choice.index_] = status
        available = corpus.has_mention(known(items))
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
    return (standing == Status.GIVEN) | (standing == Status.PROMOTED)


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
    promote_from: np.ndarray | None = None  # For each label.
    #: For a label and an item: what keeps it out, unless that is only its score or its turn.
    obstacle: Callable[[int, int], str] = lambda label, item: ""


class Method[Text: Corpus](Protocol):
    """A proposal depends on nothing but its arguments, so that any run can be resumed."""

    @property
    def settings(self) -> dict[str, Any]: ...

    def propose(self, corpus: Text, lexicon: Lexicon, quota: int) -> Proposal:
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


def read_lexicon(
    db: Database, corpus: Corpus, entries: list[Entry], index_of: Callable[[Entry], int | None]
) -> Lexicon:
    """Set out where the terms, or the pairs, and their patterns stand."""
    labels = held_labels(entries)
    items = np.zeros((len(labels), corpus.size), np.int8)
    patterns = np.zeros((len(labels), corpus.patterns.size), np.int8)
    confidence, scores = np.zeros(items.shape, np.float32), log.promotion_scores(db, DEFAULT_METHOD)
    # What was withdrawn once may come back. Twice is final, so that the loop must end.
    final = log.withdrawn_twice(db)
    for entry in entries:
        name = entry.kind, entry.key, entry.label
        if entry.label not in labels or (entry.status == WITHDRAWN and name not in final):
            continue
        if (number := index_of(entry)) is not None:
            place = labels.index(entry.label), number
            (patterns if entry.kind == "pattern" else items)[place] = STATUSES[entry.status]
            if entry.kind != "pattern":
                confidence[place] = scores.get(name, 0)
    iteration, available = log.last_iteration(db) + 1, corpus.has_mention(known(items))
    return Lexicon(
        labels, connection.coupling(db), iteration, items, patterns, available, confidence
    )
