"""How far a statement is worded as a relation's examples are."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from bootie.learn.lift import lift, shares
from bootie.patterns.contexts import NOTHING
from bootie.tasks.relations.arguments import Sort
from bootie.tasks.relations.statements import BETWEEN, NO_PATTERN, PATH, Statements
from bootie.text.hashes import HashTable, extend_hashes, word_hash

# In place of a lemmatiser: "employs" and "employed" start alike.
STEM = 5

Feature = tuple[np.ndarray, list[np.ndarray]]  # The rows that have it, and what makes its hash.


class Bag(NamedTuple):
    """Some features of each statement."""

    rows: np.ndarray
    hashes: np.ndarray
    size: int

    def matrix(self, known: np.ndarray) -> sparse.csr_array:
        """Statements by the `known` features."""
        column = HashTable(known).find(self.hashes)
        places = tuple(values[column >= 0].astype(np.int32) for values in (self.rows, column))
        ones = np.ones(len(places[0]), np.float32)
        return sparse.csr_array((ones, places), (self.size, len(known))).sign()

    def likeness(self, lifts: np.ndarray) -> np.ndarray:
        """Turn each statement's summed lifts into their mean, squeezed to lie below 1."""
        return np.tanh(lifts / (np.bincount(self.rows, minlength=self.size) + 1), dtype=np.float32)


class Bags(NamedTuple):
    patterns: Bag  # The plainest patterns, which are evidence by themselves.
    path: Bag  # The parts of a path, which a paraphrase may keep.
    surface: Bag  # The words between and beside the arguments.

    @classmethod
    def of(cls, statements: Statements) -> Self:
        stem = np.array([word_hash(word[:STEM]) for word in statements.tokens.words], np.uint64)
        stem = stem[statements.tokens.word]
        kinds = _patterns(statements, stem), _path(statements, stem), _surface(statements)
        return cls(*(_bag(features, statements.size) for features in kinds))


class Lifts(NamedTuple):
    """The features that some examples have, and how much each goes with each set of examples."""

    hashes: np.ndarray
    by_feature: np.ndarray  # Sets by features, in log-odds.

    @classmethod
    def learned(cls, bag: Bag, examples: np.ndarray, usual: np.ndarray) -> tuple[Self, np.ndarray]:
        """`examples` weighs each statement for each set, and `usual` marks the background.

        Also return sets by statements: how like the rest of a set each statement is.
        """
        hashes = np.unique(bag.hashes[examples.any(axis=0)[bag.rows]])
        features = bag.matrix(hashes)
        background = shares(features, usual[None].astype(np.float32))
        found = lift(features, examples, np.repeat(background, len(examples), axis=0))
        return cls(hashes, found.by_feature.clip(min=0)), bag.likeness(found.by_item.clip(min=0))

    def of(self, bag: Bag) -> np.ndarray:
        """Sets by statements: how like each set each statement is, from 0 to 1."""
        return bag.likeness(self.by_feature @ bag.matrix(self.hashes).T)


def _patterns(statements: Statements, stem: np.ndarray) -> Iterator[Feature]:
    rows = np.flatnonzero(statements.has_path)
    words = np.where(statements.words == NOTHING, 0, stem[statements.words])
    yield rows, [*statements.step_hashes[statements.steps[rows]].T, *words[rows].T]
    rows = np.flatnonzero(statements.is_near & ~statements.reaches_out)
    is_halved = statements.arguments.sort[statements.head[rows]] == Sort.HALF
    yield rows, [statements.patterns[rows, BETWEEN], statements.head_first[rows], is_halved]


def _path(statements: Statements, stem: np.ndarray) -> Iterator[Feature]:
    steps = statements.step_hashes[statements.steps]
    last = (statements.steps != NOTHING).sum(axis=1) - 1
    rows = np.flatnonzero(statements.has_path)
    yield rows, [statements.patterns[rows, PATH]]
    yield rows, list(steps[rows].T)
    yield rows, [steps[rows, 0]]
    yield rows, [steps[rows, last[rows]]]
    rows = np.flatnonzero(last > 0)
    yield rows, [steps[rows, 0], stem[statements.words[rows, 0]]]
    yield rows, [steps[rows, last[rows]], stem[statements.words[rows, last[rows] - 1]]]
    rows, place = np.nonzero(statements.words != NOTHING)
    yield rows, [stem[statements.words[rows, place]]]


def _surface(statements: Statements) -> Iterator[Feature]:
    order = statements.head_first
    for hashes in statements.patterns.T[BETWEEN:]:
        rows = np.flatnonzero(hashes != NO_PATTERN)
        yield rows, [hashes[rows]]
    near = np.flatnonzero(statements.is_near)
    between = statements.between.where(near)
    yield near, [order[near], np.digitize(between.length, [1, 2, 4])]
    row, at = between.positions()
    yield near[row], [order[near[row]], statements.symbol_hashes[at]]
    rows = np.flatnonzero(statements.is_near & (statements.between.length > 1))
    for at in (statements.between.start[rows], statements.between.end[rows] - 1):
        yield rows, [order[rows], statements.symbol_hashes[at]]


def _bag(features: Iterator[Feature], size: int) -> Bag:
    rows, hashes = [], []
    for number, (own, parts) in enumerate(features, 1):
        total = np.full(len(own), number, np.uint64)
        for part in parts:
            total = extend_hashes(total, part.astype(np.uint64))
        rows.append(own.astype(np.int32))
        hashes.append(total)
    return Bag(np.concatenate(rows), np.concatenate(hashes), size)
