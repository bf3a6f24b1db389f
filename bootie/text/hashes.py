"""Hashes, which stand for words, terms and patterns wherever speed matters."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np

MULTIPLIER = 0x9E3779B97F4A7C15
LARGE_TABLE = 50_000


def word_hash(word: str) -> int:
    return int.from_bytes(blake2b(word.encode(), digest_size=8).digest())


def phrase_hash(words: Iterable[str]) -> int:
    """Hash folded words.

    Hashes depend on spelling alone, so ordering by hash breaks ties the same way in any corpus.
    """
    total = 0
    for word in words:
        total = (total * MULTIPLIER + word_hash(word)) % 2**64
    return total


def extend_hashes(hashes: np.ndarray, next_words: np.ndarray | np.uint64) -> np.ndarray:
    """Take one step of `phrase_hash` for many phrases at once."""
    return hashes * np.uint64(MULTIPLIER) + next_words


def among(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Do as `np.isin` does, which for millions of distinct integers is several times slower."""
    ordered = np.sort(others)
    if not len(ordered):
        return np.zeros(len(values), bool)
    return ordered.take(np.searchsorted(ordered, values), mode="clip") == values


class HashTable:
    """The places of some hashes in a list, to be looked up many at a time."""

    def __init__(self, hashes: Sequence[int] | np.ndarray) -> None:
        self._sorted, self._places = np.unique(np.array(hashes, np.uint64), return_index=True)

    def find(self, hashes: np.ndarray) -> np.ndarray:
        """Return where each hash first stands in the list, or -1."""
        if not len(self._sorted):
            return np.full(len(hashes), -1)
        # A large table is searched several times faster in order, as it then stays in the cache.
        order = np.argsort(hashes) if len(self._sorted) > LARGE_TABLE else slice(None)
        wanted, found = hashes[order], np.empty(len(hashes), np.int64)
        place = np.searchsorted(self._sorted, wanted).clip(max=len(self._sorted) - 1)
        found[order] = np.where(self._sorted[place] == wanted, self._places[place], -1)
        return found
