"""Stretches of tokens, and arithmetic on arrays that have a value for each token."""

from typing import NamedTuple, Self

import numpy as np


def previous(values: np.ndarray) -> np.ndarray:
    """Give each token the value of the one before it."""
    return np.concatenate([np.zeros_like(values[:1]), values[:-1]])


def following(values: np.ndarray) -> np.ndarray:
    """Give each token the value of the one after it."""
    return np.concatenate([values[1:], np.zeros_like(values[:1])])


class Spans(NamedTuple):
    """Stretches of tokens. `end` is exclusive."""

    start: np.ndarray
    end: np.ndarray

    @classmethod
    def runs(cls, member: np.ndarray, breaks: np.ndarray) -> Self:
        """Find the longest stretches of members, starting afresh at each break."""
        continues = member & previous(member) & ~breaks
        return cls(
            np.flatnonzero(member & ~continues), np.flatnonzero(member & ~following(continues)) + 1
        )

    @classmethod
    def joined(cls, *groups: Spans) -> Self:
        none = np.empty(0, np.int32)
        return cls(
            np.concatenate([none, *(group.start for group in groups)], dtype=np.int32),
            np.concatenate([none, *(group.end for group in groups)], dtype=np.int32),
        )

    @property
    def size(self) -> int:
        return len(self.start)

    @property
    def length(self) -> np.ndarray:
        return self.end - self.start

    @property
    def code(self) -> np.ndarray:
        """One number for each span, which sorts in reading order."""
        return self.start.astype(np.int64) << 32 | self.end

    def where(self, chosen: np.ndarray) -> Spans:
        return Spans(self.start[chosen], self.end[chosen])

    def within(self, is_kept: np.ndarray) -> Spans:
        """Give the spans' places once only the kept tokens are left."""
        place = is_kept.cumsum() - 1
        return Spans(place[self.start], place[self.end - 1] + 1)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Count the true values within each span."""
        before = np.concatenate([np.zeros(1, np.int32), values.cumsum(dtype=np.int32)])
        return before[self.end] - before[self.start]

    def positions(self) -> tuple[np.ndarray, np.ndarray]:
        """List every token of every span: which span it is in, and where in the corpus."""
        span = np.repeat(np.arange(self.size), self.length)
        return span, np.arange(len(span)) + (self.end - self.length.cumsum())[span]

    def best_apart(self, scores: np.ndarray) -> np.ndarray:
        """Return the indices of spans that do not overlap, having taken the best first."""
        taken, chosen = bytearray(self.end.max(initial=0)), []
        order = np.argsort(-scores, kind="stable")
        for span, start, end in np.column_stack([order, *self.where(order)]).tolist():
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                chosen.append(span)
        return np.array(sorted(chosen, key=self.start.__getitem__), np.int64)

    def cover(self, size: int) -> np.ndarray:
        """Mark the tokens that lie in any span."""
        covered = np.zeros(size, bool)
        covered[self.positions()[1]] = True
        return covered


def lies_within(inner: Spans, outer: Spans) -> np.ndarray:
    """Mark the inner spans that lie inside a longer outer span."""
    size = max(inner.end.max(initial=0), outer.end.max(initial=0)) + 1
    furthest = np.zeros(size + 1, np.int32)
    np.maximum.at(furthest, outer.start + 1, outer.end.astype(np.int32))
    # How far the outer spans that start before each token reach.
    reach = np.maximum.accumulate(furthest)
    return (reach[inner.start] >= inner.end) | (reach[inner.start + 1] > inner.end)
