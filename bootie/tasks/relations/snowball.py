"""Snowball (Agichtein and Gravano, 2000) and BREDS (Batista, Martins and Silva, 2015)."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from bootie.errors import BootieError
from bootie.learn.similarity import unit_rows
from bootie.loop.lexicon import Lexicon, Status, best_first
from bootie.tasks.relations.agreement import Judge, Scores, fitting
from bootie.tasks.relations.arguments import Sort
from bootie.tasks.relations.features import Rows, Views
from bootie.tasks.relations.types import Types
from bootie.tasks.relations.views import MOST_MEMBERS, Vectors
from bootie.text.hashes import HashTable
from bootie.text.spans import Spans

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

    promote_from, withdraw_below = 0.2, 0.0

    def __init__(self, name: str, views: Views) -> None:
        if name == "breds" and views.embed is None:
            raise BootieError("breds needs an encoder, and this project has none.\nUse snowball.")
        self.name, self.views, tokens = name, views, views.corpus.tokens
        self._vectors = Vectors(views) if name == "breds" else None
        self._words = HashTable(tokens.word_hashes)
        self._rarity = np.log1p(tokens.sentences.size / np.bincount(tokens.word))

    def fit(self, lexicon: Lexicon, types: Types, quota: int) -> Judge:
        views, corpus = self.views, self.views.corpus
        members = lexicon.members[:, corpus.item] | fitting(views, views, lexicon, Status.GIVEN)
        members &= corpus.teaches & corpus.statements.is_near
        against = (lexicon.items == Status.REJECTED) | lexicon.best_rival(lexicon.members)
        clusters = [self._clusters(best_first(-corpus.item, row, MOST_MEMBERS)) for row in members]
        matches = [self._matches(views, own) for own in clusters]
        confidence = []
        for label, found in enumerate(matches):
            positive, negative = members[label], against[label, corpus.item] & ~members[label]
            for side in lexicon.coupling.single_partners(lexicon.labels[label]):
                terms = corpus.arguments.hashes[corpus.sides[side]]
                negative |= np.isin(terms, terms[positive]) & ~positive
            kinds = (positive, negative, ~positive & ~negative)
            confidence.append(
                pattern_confidence(*((k & corpus.teaches) @ found.sign() for k in kinds))
            )

        def judge(rows: Rows) -> Scores:
            statements, pairs = [], []
            for label, own in enumerate(clusters):
                found = matches[label] if rows is views else self._matches(rows, own)
                evidence = (found * confidence[label]).max(axis=1).toarray()
                statements.append(evidence)
                pairs.append(
                    pair_confidence(
                        evidence * rows.corpus.teaches, rows.corpus.item, rows.corpus.size
                    )
                )
            return Scores(np.array(statements), np.array(pairs))

        return judge

    def _clusters(self, members: np.ndarray) -> list[np.ndarray]:
        """Put each member with the first cluster of which half is like it. Each is a pattern."""
        alike = self._similarity(self.views, members, members) >= LEAST_SIMILARITY
        clusters: list[list[int]] = []
        for member, row in enumerate(alike):
            if home := next((own for own in clusters if row[own].mean() >= 0.5), None):
                home.append(member)
            else:
                clusters.append([member])
        return [members[own] for own in clusters]

    def _matches(self, rows: Rows, clusters: list[np.ndarray]) -> sparse.csr_array:
        """Statements by patterns: the greatest similarity, where half of the cluster is alike."""
        size, near = rows.corpus.statements.size, np.flatnonzero(rows.corpus.statements.is_near)
        if not clusters or not len(near):
            return sparse.csr_array((size, max(len(clusters), 1)))
        sizes, blocks = np.array(list(map(len, clusters))), []
        for start in range(0, len(near), AT_ONCE):
            found = self._similarity(rows, near[start : start + AT_ONCE], np.concatenate(clusters))
            alike = np.add.reduceat(found >= LEAST_SIMILARITY, sizes.cumsum() - sizes, 1, int)
            best = np.maximum.reduceat(found, sizes.cumsum() - sizes, axis=1)
            blocks.append(sparse.csr_array(best * (2 * alike >= sizes)))
        return sparse.eye_array(size, format="csc")[:, near] @ sparse.vstack(blocks, format="csr")

    def _similarity(self, rows: Rows, chosen: np.ndarray, members: np.ndarray) -> np.ndarray:
        total = np.zeros((len(chosen), len(members)), np.float32)
        contexts = self._contexts(rows, chosen), self._contexts(self.views, members)
        for weight, own, theirs in zip(CONTEXT_WEIGHTS, *contexts, strict=True):
            cosines = own @ theirs.T
            total += weight * (cosines.toarray() if sparse.issparse(cosines) else cosines).clip(
                0, 1
            )
        return total * (_signatures(rows)[chosen, None] == _signatures(self.views)[members])

    def _contexts(self, rows: Rows, chosen: np.ndarray) -> Iterator[sparse.csr_array | np.ndarray]:
        tokens, extent = rows.corpus.tokens, rows.corpus.statements.extent.where(chosen)
        sentences = tokens.sentences_around(extent)
        for spans in (
            Spans(np.maximum(extent.start - CONTEXT_TOKENS, sentences.start), extent.start),
            rows.corpus.statements.between.where(chosen),
            Spans(extent.end, np.minimum(extent.end + CONTEXT_TOKENS, sentences.end)),
        ):
            row, at = spans.positions()
            word = self._words.find(tokens.word_hashes[tokens.word[at]])
            row, word = row[word >= 0], word[word >= 0]
            counts = sparse.csr_array(
                (self._rarity[word], (row, word)), (spans.size, len(self._rarity))
            )
            if self._vectors:
                yield self._vectors.of_words(self.views, counts.sign())
            else:
                yield unit_rows(counts)


def _signatures(rows: Rows) -> np.ndarray:
    """Only statements in one order, with the same sorts of argument, can be alike."""
    statements, sort = rows.corpus.statements, rows.corpus.arguments.sort
    return 2 * (len(Sort) * sort[statements.head] + sort[statements.tail]) + statements.head_first
