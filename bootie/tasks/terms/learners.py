"""The semi-supervised learners as methods for terms."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from bootie import learn
from bootie.learn.base import UNLABELLED
from bootie.learn.naive_bayes import EvenBayes
from bootie.loop.lexicon import Choice, Lexicon, Proposal, best_first
from bootie.tasks.terms.classical import Counts
from bootie.tasks.terms.corpus import TermCorpus
from bootie.tasks.terms.spelling import Forms, letters

# Candidates drawn at random stand for "none of the labels". There are this many for each member.
BACKGROUND = 2
ALPHA, GRAPH_ROUNDS = 0.1, 10
PATTERNS_PER_ITERATION = 5


class _Learner:
    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def settings(self) -> dict[str, Any]:
        return {"background": BACKGROUND}

    def propose(self, corpus: TermCorpus, lexicon: Lexicon, quota: int) -> Proposal:
        counts = Counts(corpus, lexicon)
        pool = np.flatnonzero((counts.open | counts.members).any(axis=0))
        y = _examples(corpus, lexicon, counts, pool)
        scores = np.zeros((len(lexicon.labels) + 1, corpus.size))
        if len(classes := np.unique(y[y != UNLABELLED])) > 1:
            scores[np.ix_(classes, pool)] = self._scores(corpus, pool, y).T
        lead = scores[:-1] - np.maximum(lexicon.best_rival(scores[:-1]), scores[-1])

        items, patterns = [], []
        for label, row in enumerate(lead):
            usable, known = counts.usable[label], counts.known[label]
            ranked = counts.best_patterns(known, usable, int(usable.sum()))
            wins = counts.open[label] & (row > 0) & (corpus.extracts @ usable > 0)
            chosen = best_first(np.log(row + 1e-300, where=wins, out=0 * row), wins, quota)
            found = [Choice(n, label, row[n], counts.patterns_of(n, ranked), {}) for n in chosen]
            used = np.isin(ranked, [choice.support[0] for choice in found])
            best = ranked[used & (lexicon.patterns[label, ranked] == 0)][:PATTERNS_PER_ITERATION]
            items += found
            patterns += [counts.pattern_choice(label, pattern, known[pattern]) for pattern in best]
        return Proposal(np.where(counts.open & (lead > 0), lead, np.nan), items, patterns)

    def _scores(self, corpus: TermCorpus, pool: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return a score of 0 or more for each item of the pool and each class in `y`."""
        raise NotImplementedError


class TwoViews(_Learner):
    """Co-training or co-EM, on an item's patterns and its spelling."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._letters = lru_cache(maxsize=1)(lambda corpus: letters(Forms(corpus)))

    def _scores(self, corpus: TermCorpus, pool: np.ndarray, y: np.ndarray) -> np.ndarray:
        parts = [_shared(view[pool]) for view in (corpus.extracts, self._letters(corpus))]
        views = [slice(parts[0].shape[1]), slice(parts[0].shape[1], None)]
        X = sparse.hstack([normalize(part) for part in parts], format="csr")
        learner = learn.CoEM(
            views=views, alpha=ALPHA, unlabelled_weight=0.01, balanced=True, max_iter=2
        )
        if self.name == "co-training":
            bayes = EvenBayes(alpha=ALPHA)
            learner = learn.CoTraining(bayes, views=views, pool_size=None, max_iter=3)
        return learner.fit(X, y).predict_proba(X)


class Graph(_Learner):
    """Propagation on the graph that joins each item to the patterns that extract it."""

    def _scores(self, corpus: TermCorpus, pool: np.ndarray, y: np.ndarray) -> np.ndarray:
        links = _shared(corpus.extracts[pool][:, np.flatnonzero(corpus.patterns.has_word)])
        # A pattern that extracts everything says little about anything.
        links = sparse.csr_array(links / np.sqrt(np.maximum(links.sum(axis=0), 1)))
        graph = sparse.block_array([[None, links], [links.T, None]], format="csr")
        learner = getattr(learn, self.name)(metric="precomputed", rounds=GRAPH_ROUNDS)
        scores = learner.fit(graph, np.r_[y, np.full(links.shape[1], UNLABELLED)]).scores_
        scores = scores[: len(pool)]
        # Each class gets the same mass, however well its seeds are linked.
        scores /= np.maximum((y == UNLABELLED) @ scores / len(pool), 1e-12)
        # A score is an average over an item's links, so one lucky link would rank it first.
        scores *= links.sum(axis=1)[:, None]
        return scores / (scores.sum(axis=1, keepdims=True) + np.quantile(scores, 0.99) + 1e-12)


def _examples(corpus: TermCorpus, lexicon: Lexicon, counts: Counts, pool: np.ndarray) -> np.ndarray:
    """Give each member its innermost label, and the background the number after the last."""
    members = counts.members[:, pool] * (1 + lexicon.contains.sum(axis=0))[:, None]
    y = np.where(members.any(axis=0), members.argmax(axis=0), UNLABELLED)
    free = np.flatnonzero(y == UNLABELLED)
    draws = np.argsort(corpus.hashes[pool[free]] % np.uint64(1_000_003), kind="stable")
    size = min(BACKGROUND * counts.members.sum(axis=1).max(), -(-len(free) // 4))
    y[free[draws[:size]]] = len(lexicon.labels)
    return y


def _shared(features: sparse.csr_array) -> sparse.csr_array:
    """Keep the columns that two rows have, and an empty one so that there is always some."""
    kept = features[:, np.flatnonzero(features.sum(axis=0) > 1)]
    return sparse.hstack([kept, sparse.csr_array((kept.shape[0], 1))], format="csr")
