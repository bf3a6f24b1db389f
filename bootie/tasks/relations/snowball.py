"""Snowball (Agichtein and Gravano, 2000) and BREDS (Batista, Martins and Silva, 2015)."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from bootie.errors import BootieError
from bootie.learn.similarity import unit, unit_rows
from bootie.loop.lexicon import Embed, Lexicon, Status, best_first
from bootie.tasks.relations.arguments import Sort
from bootie.tasks.relations.chooser import Scores
from bootie.tasks.relations.corpus import PairCorpus
from bootie.tasks.relations.guidance import Guidance
from bootie.text.spans import Spans

PROMOTE_FROM = 0.2
MOST_MEMBERS, COMMON_WORDS = 500, 200
# The encoder finds more synonyms for a word in a sentence than for a word alone.
IN_USE = "someone {} something"
CONTEXT_WEIGHTS, CONTEXT_TOKENS = (0.2, 0.6, 0.2), 2  # Before, between and after.
LEAST_SIMILARITY = 0.55
AT_ONCE = 10_000


def pattern_confidence(
    positive: np.ndarray, negative: np.ndarray, unknown: np.ndarray
) -> np.ndarray:
    """
    >>> pattern_confidence(np.array(4), np.array(1), np.array(20)).item()
    0.5
    """
    return positive / np.maximum(positive + 2 * negative + 0.1 * unknown, 1e-6)


def pair_confidence(evidence: np.ndarray, item: np.ndarray, size: int) -> np.ndarray:
    """Combine each item's pieces of evidence as independent chances of being right.

    >>> pair_confidence(np.array([0.5, 0.6]), np.array([0, 0]), 1).round(3).tolist()
    [0.8]
    """
    return 1 - np.exp(np.bincount(item, np.log(np.maximum(1 - evidence, 1e-9)), size))


class Snowball:
    """Contexts are TF-IDF vectors for Snowball, and sums of the encoder's for BREDS."""

    def __init__(self, name: str, corpus: PairCorpus, embed: Embed | None) -> None:
        if name == "breds" and embed is None:
            raise BootieError("breds needs an encoder, and this project has none.\nUse snowball.")
        self.name, self.corpus, self._embed = name, corpus, embed if name == "breds" else None
        self._counts = np.bincount(corpus.tokens.word)
        # Only statements in one order, with the same sorts of argument, can be alike.
        head, tail = corpus.arguments.sort[corpus.statements.sides]
        self._signatures = 2 * (len(Sort) * head + tail) + corpus.statements.head_first

    def scores(self, lexicon: Lexicon, guidance: Sequence[Guidance]) -> Scores:
        corpus, statements, pairs = self.corpus, [], []
        against = (lexicon.items == Status.REJECTED) | lexicon.best_rival(lexicon.members)
        for label, own in enumerate(guidance):
            positive = lexicon.members[label, corpus.item] | own.extracted(corpus)
            positive &= corpus.teaches & corpus.statements.is_near
            negative = against[label, corpus.item] & ~positive
            for side in lexicon.coupling.single_partners(own.label):
                terms = corpus.arguments.hashes[corpus.sides[side]]
                negative |= np.isin(terms, terms[positive]) & ~positive
            found = self._matches(self._clusters(best_first(-corpus.item, positive, MOST_MEMBERS)))
            kinds = (positive, negative, ~positive & ~negative)
            confidence = pattern_confidence(*((k & corpus.teaches) @ found.sign() for k in kinds))
            evidence = (found * confidence).max(axis=1).toarray()
            evidence *= corpus.teaches & ~own.rejected(corpus)
            statements.append(evidence * (evidence >= evidence[corpus.statements.reverse]))
            pairs.append(pair_confidence(evidence, corpus.item, corpus.size))
        is_symmetric = [False] * len(guidance)
        return Scores(
            self.name, corpus, np.array(statements), PROMOTE_FROM, 0, is_symmetric, np.array(pairs)
        )

    def _clusters(self, members: np.ndarray) -> list[np.ndarray]:
        """Put each member with the first cluster of which half is like it. Each is a pattern."""
        alike = self._similarity(members, members) >= LEAST_SIMILARITY
        clusters: list[list[int]] = []
        for member, row in enumerate(alike):
            if home := next((own for own in clusters if row[own].mean() >= 0.5), None):
                home.append(member)
            else:
                clusters.append([member])
        return [members[own] for own in clusters]

    def _matches(self, clusters: list[np.ndarray]) -> sparse.csr_array:
        """Statements by patterns: the greatest similarity, where half of the cluster is alike."""
        size, near = self.corpus.statements.size, np.flatnonzero(self.corpus.statements.is_near)
        if not clusters or not len(near):
            return sparse.csr_array((size, max(len(clusters), 1)))
        sizes, blocks = np.array(list(map(len, clusters))), []
        for start in range(0, len(near), AT_ONCE):
            found = self._similarity(near[start : start + AT_ONCE], np.concatenate(clusters))
            alike = np.add.reduceat(found >= LEAST_SIMILARITY, sizes.cumsum() - sizes, 1, int)
            best = np.maximum.reduceat(found, sizes.cumsum() - sizes, axis=1)
            blocks.append(sparse.csr_array(best * (2 * alike >= sizes)))
        return sparse.eye_array(size, format="csc")[:, near] @ sparse.vstack(blocks, format="csr")

    def _similarity(self, chosen: np.ndarray, members: np.ndarray) -> np.ndarray:
        total = np.zeros((len(chosen), len(members)), np.float32)
        contexts = self._contexts(chosen), self._contexts(members)
        for weight, own, theirs in zip(CONTEXT_WEIGHTS, *contexts, strict=True):
            cosines = own @ theirs.T
            total += weight * (cosines.toarray() if sparse.issparse(cosines) else cosines).clip(
                0, 1
            )
        return total * (self._signatures[chosen, None] == self._signatures[members])

    def _contexts(self, chosen: np.ndarray) -> Iterator[sparse.csr_array | np.ndarray]:
        tokens, extent = self.corpus.tokens, self.corpus.statements.extent.where(chosen)
        sentences = tokens.sentences_around(extent)
        for spans in (
            Spans(np.maximum(extent.start - CONTEXT_TOKENS, sentences.start), extent.start),
            self.corpus.statements.between.where(chosen),
            Spans(extent.end, np.minimum(extent.end + CONTEXT_TOKENS, sentences.end)),
        ):
            row, at = spans.positions()
            rarity = np.log1p(tokens.sentences.size / self._counts[tokens.word[at]])
            counts = sparse.csr_array(
                (rarity, (row, tokens.word[at])), (spans.size, len(self._counts))
            )
            yield self._summed(counts.sign(), self._embed) if self._embed else unit_rows(counts)

    def _summed(self, counts: sparse.csr_array, embed: Embed) -> np.ndarray:
        """Sum the vectors of each row's words, less what the commonest words have in common."""
        used, common = (
            np.unique(counts.indices),
            np.argsort(-self._counts, kind="stable")[:COMMON_WORDS],
        )
        words = (self.corpus.tokens.words[word] for word in np.r_[used, common])
        vectors = unit(embed([IN_USE.format(word) for word in words]))
        return unit(
            counts[:, used] @ unit(vectors[: len(used)] - vectors[len(used) :].mean(axis=0))
        )
