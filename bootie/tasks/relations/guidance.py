"""What the user has said of one relation, and the statements that this makes examples of."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np

from bootie.entries import GIVEN, REJECTED, Entry
from bootie.labels import Coupling
from bootie.patterns.pair_notation import parse_pair_pattern
from bootie.tasks.relations.corpus import Pair, PairCorpus, sides_of

SEED_WEIGHT, EXTRACTED_WEIGHT = 2.0, 1.0
# A relation is symmetric if this share of its seeds' statements read as "Ada and William married".
RECIPROCAL_SHARE = 0.6


class Guidance(NamedTuple):
    """One relation's seeds, with what was accepted and rejected."""

    label: str
    pairs: list[Pair]
    patterns: list[str]
    rejected_pairs: list[Pair]
    rejected_patterns: list[str]
    is_symmetric: bool

    @classmethod
    def of(cls, label: str, entries: Sequence[Entry], coupling: Coupling) -> Self:
        def texts(kind: str, statuses: Collection[str]) -> list[str]:
            own = (
                e for e in entries if (e.kind, e.label) == (kind, label) and e.status in statuses
            )
            return sorted(entry.text for entry in own)

        pairs, rejected = (list(map(sides_of, texts("pair", s))) for s in (GIVEN, [REJECTED]))
        patterns = texts("pattern", GIVEN), texts("pattern", [REJECTED])
        return cls(label, pairs, patterns[0], rejected, patterns[1], coupling.is_symmetric(label))

    def with_symmetry(self, corpus: PairCorpus) -> Guidance:
        """See whether the seeds show the relation to hold both ways."""
        statements, weights = corpus.statements, self.weights(corpus, 1)
        is_mutual = weights @ statements.is_reciprocal > RECIPROCAL_SHARE * weights.sum()
        both_ways = any(pair[::-1] in self.pairs for pair in self.pairs)
        return self._replace(is_symmetric=bool(self.is_symmetric or is_mutual or both_ways))

    def extracted(self, corpus: PairCorpus) -> np.ndarray:
        """Mark the statements that one of the user's patterns fits."""
        statements, marks = corpus.statements, _fitted(corpus, self.patterns)
        if self.is_symmetric:  # "[X] married [Y]" then also means "[X] and [Y] married".
            verb = np.r_[corpus.tokens.word, -1][statements.words[:, 0]]
            marks |= statements.is_reciprocal & np.isin(verb, verb[marks])
        return self._both_ways(corpus, marks)

    def stated(self, corpus: PairCorpus) -> np.ndarray:
        """Mark the statements of the user's pairs."""
        return self._both_ways(corpus, np.isin(corpus.item, corpus.items_for(self.pairs)))

    def rejected(self, corpus: PairCorpus) -> np.ndarray:
        has_pair = np.isin(corpus.item, corpus.items_for(self.rejected_pairs))
        return self._both_ways(corpus, has_pair | _fitted(corpus, self.rejected_patterns))

    def weights(self, corpus: PairCorpus, fit: np.ndarray | float) -> np.ndarray:
        """Weigh each statement as an example. `fit` says how well its arguments suit the slots.

        Not every sentence with a seed pair states the relation; the closest most likely do.
        """
        counts = corpus.teaches & ~self.rejected(corpus)
        extracted = self.extracted(corpus) & counts
        claim = np.maximum(np.exp(-corpus.statements.looseness), 3 * extracted) * counts
        by_seed = SEED_WEIGHT * _shared(corpus, claim * self.stated(corpus))
        return np.maximum(by_seed, EXTRACTED_WEIGHT * fit * _shared(corpus, extracted))

    def _both_ways(self, corpus: PairCorpus, marks: np.ndarray) -> np.ndarray:
        return marks | marks[corpus.statements.reverse] if self.is_symmetric else marks


def _fitted(corpus: PairCorpus, patterns: Sequence[str]) -> np.ndarray:
    marks = np.zeros(corpus.statements.size, bool)
    for pattern in patterns:
        marks[corpus.statements.matches(parse_pair_pattern(pattern))] = True
    return marks


def _shared(corpus: PairCorpus, claim: np.ndarray) -> np.ndarray:
    """Share each pair's weight among its statements. A weak claim gets at least half."""
    total = np.bincount(corpus.item, claim, corpus.size)[corpus.item]
    return (claim / (total + 1e-9) * np.minimum(0.5 + total, 1)).astype(np.float32)
