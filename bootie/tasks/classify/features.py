"""Items as matrices, and which of them the seeds reach through shared words."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.extmath import randomized_svd

from bootie.learn.similarity import unit
from bootie.tasks.classify.items import Bag, Items
from bootie.text.hashes import HashTable, among, word_hash

DIMENSIONS = 200
# With this many items, what their words show counts half as much as what the encoder knows.
FEW_ITEMS = 500
LEAST_WORDS = 10


class Rows(NamedTuple):
    """Each has a row for each item."""

    words: sparse.csr_array  # TF-IDF, with the views side by side.
    vectors: np.ndarray  # The main directions of its words and meaning, greatest first.
    document: np.ndarray

    def where(self, chosen: np.ndarray) -> Rows:
        return Rows(self.words[chosen], self.vectors[chosen], self.document[chosen])


class Space:
    def __init__(self, items: Items, meanings: np.ndarray | None, teaches: np.ndarray) -> None:
        """Only the items that `teaches` marks shape the columns."""
        self._tables, self._weighers, self.views = {}, {}, []
        width = 0
        for name, bag in items.views.items():
            features, feature = np.unique(bag.feature, return_inverse=True)
            counts = sparse.csr_array(
                (bag.weight, (bag.item, feature)), (len(items), len(features))
            )[teaches]
            # A word that only one item has teaches little, but a tiny corpus may have no other.
            is_shared = np.bincount(counts.indices, minlength=len(features)) > 1
            kept = features[is_shared | (is_shared.sum() < LEAST_WORDS)]
            self._tables[name] = HashTable(kept), max(len(kept), 2)
            self._weighers[name] = TfidfTransformer(sublinear_tf=True).fit(
                self._counts(name, items)[teaches]
            )
            self.views.append(slice(width, width := width + self._tables[name][1]))
        words = self._words(items)
        self._topics = randomized_svd(words[teaches], DIMENSIONS, n_iter=3, random_state=0)[2].T
        self._centre = 0 if meanings is None else unit(meanings[teaches]).mean(axis=0)
        self._trust = float(teaches.sum() / (teaches.sum() + FEW_ITEMS))
        joint = self._joint(words, meanings)
        with np.errstate(invalid="ignore", divide="ignore"):  # One item has no variance.
            size = min(DIMENSIONS, teaches.sum(), joint.shape[1])
            self._axes = PCA(size, svd_solver="covariance_eigh").fit(joint[teaches])
        self.own = Rows(words, self._axes.transform(joint), items.document)

    def rows(self, items: Items, meanings: np.ndarray | None) -> Rows:
        words = self._words(items)
        return Rows(words, self._axes.transform(self._joint(words, meanings)), items.document)

    def columns(self, word: int) -> list[int]:
        """Return the columns for a word's hash."""
        wanted = np.array([word], np.uint64)
        found = (table.find(wanted)[0] for table, _ in self._tables.values())
        return [view.start + at for view, at in zip(self.views, found, strict=True) if at >= 0]

    def _counts(self, name: str, items: Items) -> sparse.csr_array:
        table, width = self._tables[name]
        item, feature, weight = Bag(*items.views[name])
        column = table.find(feature)
        places = (values[column >= 0].astype(np.int32) for values in (item, column))
        return sparse.csr_array((weight[column >= 0], tuple(places)), (len(items), width))

    def _words(self, items: Items) -> sparse.csr_array:
        blocks = [w.transform(self._counts(name, items)) for name, w in self._weighers.items()]
        return sparse.csr_array(sparse.hstack(blocks, format="csr")) / np.float32(
            len(blocks) ** 0.5
        )

    def _joint(self, words: sparse.csr_array, meanings: np.ndarray | None) -> np.ndarray:
        # The first direction is only what all texts share.
        topics = unit(words @ self._topics[:, min(1, self._topics.shape[1] - 1) :])
        if meanings is None:
            return topics
        return unit(np.hstack([self._trust * topics, unit(unit(meanings) - self._centre)]))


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
