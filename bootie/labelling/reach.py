"""Which documents are joined to the seeds by a chain of shared words. No other gets a topic."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bootie.corpus.hashes import among, word_hash
from bootie.tasks.items import Items


class Reach:
    def __init__(self, items: Items, stop_words: list[str]) -> None:
        item, word = _words(items)
        self._words, column = np.unique(word, return_inverse=True)
        is_stop_word = among(self._words, np.array(list(map(word_hash, stop_words)), np.uint64))
        kept, size = ~is_stop_word[column], len(items) + len(self._words)
        links = item[kept], len(items) + column[kept]
        graph = sparse.csr_array((np.ones(kept.sum(), bool), links), (size, size))
        _, group = connected_components(graph, directed=False)
        self._item_group, self._word_group = np.split(group, [len(items)])

    def of(self, is_example: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mark the items that some examples reach, and list the hashes of those items' words."""
        groups = self._item_group[is_example]
        return np.isin(self._item_group, groups), self._words[np.isin(self._word_group, groups)]


def has_any(items: Items, words: np.ndarray) -> np.ndarray:
    item, word = _words(items)
    return np.bincount(item[among(word, words)], minlength=len(items)) > 0


def _words(items: Items) -> tuple[np.ndarray, np.ndarray]:
    bags = items.views.values()
    return np.concatenate([b.item for b in bags]), np.concatenate([b.feature for b in bags])
