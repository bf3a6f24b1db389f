"""Which patterns extract which items, as sparse matrices."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from bootie.patterns.contexts import MOST_SYMBOLS, NOTHING, Contexts, pattern_hash
from bootie.patterns.notation import Pattern
from bootie.text.hashes import HashTable


class PatternTable:
    """The user's patterns, and every other that extracts two or more items.

    A pattern that extracts just one item says nothing about any other, and most patterns are so.
    """

    def __init__(
        self, contexts: Contexts, item: np.ndarray, teaches: np.ndarray, given: Sequence[Pattern]
    ) -> None:
        self._contexts = contexts
        self._given = sorted(set(given), key=str)
        given_hashes = np.array([pattern_hash(pattern) for pattern in self._given], np.uint64)
        given_spans = [span[teaches[span]] for span in map(contexts.extracted_by, self._given)]

        hashes = [given_hashes]
        symbols = [np.zeros((len(self._given), MOST_SYMBOLS), np.int32)]
        spans = [span.astype(np.int32) for span in given_spans]
        sizes = [np.array([len(span) for span in given_spans], np.int64)]
        for fits in contexts.all_fits():
            fit_hashes = contexts.hashes(fits.symbols)
            order = np.flatnonzero(teaches[fits.span] & ~np.isin(fit_hashes, given_hashes))
            order = order[np.argsort(fit_hashes[order])]
            span, fit_hashes = fits.span[order], fit_hashes[order]
            first = np.flatnonzero(np.diff(fit_hashes, prepend=fit_hashes[:1] + np.uint64(1)))
            size = np.diff(first, append=len(span))
            items = item[span]
            shared = np.minimum.reduceat(items, first) != np.maximum.reduceat(items, first)
            hashes.append(fit_hashes[first[shared]])
            symbols.append(fits.symbols[order[first[shared]]])
            spans.append(span[np.repeat(shared, size)].astype(np.int32))
            sizes.append(size[shared])

        self._hashes, self._symbols = np.concatenate(hashes), np.concatenate(symbols)
        self._columns = HashTable(self._hashes)
        self.size, self.full_reach = len(self._hashes), len(item)
        self._spans = np.concatenate(spans)
        self._bounds = np.concatenate([[0], *sizes]).cumsum().astype(np.int32)
        #: Items by patterns: how often the pattern extracts the item.
        self.counts = self.grouped(item, item.max(initial=-1) + 1)
        self.mention_counts = np.diff(self._bounds)
        self.item_counts = np.bincount(self.counts.indices, minlength=self.size)

    def grouped(self, group: np.ndarray, groups: int) -> sparse.csr_array:
        """Count each pattern's extractions in each group, given the group of every span."""
        ones = np.ones(len(self._spans), np.float32)
        rows = group.astype(np.int32)[self._spans]
        counts = sparse.csc_array((ones, rows, self._bounds), (groups, self.size)).tocsr()
        counts.sum_duplicates()
        return counts

    def weighted(self, weigh: Callable[[np.ndarray], np.ndarray]) -> sparse.csr_array:
        """Return a function of the `counts` that shares their layout, to save memory."""
        counts = self.counts
        return sparse.csr_array((weigh(counts.data), counts.indices, counts.indptr), counts.shape)

    @cached_property
    def by_pattern(self) -> sparse.csc_array:
        """The `counts`, laid out so that a few patterns can be picked from them quickly."""
        return self.counts.tocsc()

    @cached_property
    def has_word(self) -> np.ndarray:
        """Mark the patterns that are more than punctuation, and so worth reading."""
        is_word = np.array([any(map(str.isalpha, w)) for w in self._contexts.tokens.words], bool)
        return self.with_any(is_word) | (np.arange(self.size) < len(self._given))

    def with_any(self, words: np.ndarray) -> np.ndarray:
        """Mark the patterns that have any of some marked words of the corpus."""
        marks = np.pad(words, (0, len(self._contexts.names) - len(words)))
        return (marks[self._symbols] & (self._symbols != NOTHING)).any(axis=1)

    def find(self, pattern: Pattern) -> int | None:
        (column,) = self._columns.find(np.array([pattern_hash(pattern)], np.uint64))
        return None if column < 0 else int(column)

    def spans_of(self, column: int) -> np.ndarray:
        return self._spans[self._bounds[column] : self._bounds[column + 1]]

    reach = spans_of

    def text(self, column: int) -> str:
        if column < len(self._given):
            return str(self._given[column])
        return str(self._contexts.pattern(self._symbols[column]))
