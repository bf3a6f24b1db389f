"""How a project of topics or senses reads any text. It holds no corpus, so it can be sent away."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bootie.corpus.documents import Document
from bootie.corpus.tokens import Tokens
from bootie.entries import GIVEN, Entry
from bootie.labelling.background import BACKGROUND
from bootie.labelling.reach import has_any
from bootie.labelling.space import Rows
from bootie.learn.base import UNLABELLED
from bootie.loop.embeddings import Embeddings
from bootie.tasks.items import Items, sense_items, topic_items


class Reader(NamedTuple):
    words: list[str]  # The word whose senses are wanted, in its forms, or none for topics.
    view_names: list[str]
    uses_encoder: bool
    stop_words: list[str]

    def items(self, tokens: Tokens, documents: dict[int, Document]) -> Items:
        if self.words:
            return sense_items(tokens, documents, self.words)
        return topic_items(tokens, documents, self.view_names)

    def meanings(self, items: Items, embeddings: Embeddings) -> np.ndarray | None:
        if not self.uses_encoder:
            return None
        return embeddings.in_context(items.passages) if self.words else embeddings(items.passages)


class Model(NamedTuple):
    reader: Reader
    classes: list[str]  # The labels, and perhaps a background.
    keywords: list[Entry]
    weights: np.ndarray  # Keywords by labels: their votes.
    decisions: list[Entry]  # The user's, on documents.
    guess: Callable[[Rows, np.ndarray], np.ndarray]
    words: np.ndarray | None  # For topics, the hashes of the words that the seeds reach.

    def knows(self, items: Items, rows: Rows) -> np.ndarray:
        """Mark the items whose words give something to go on."""
        if self.words is not None:
            return has_any(items, self.words)
        return (np.diff(rows.words.indptr) > 0) | self.reader.uses_encoder

    def probabilities(
        self, rows: Rows, votes: np.ndarray, allowed: np.ndarray, is_known: np.ndarray
    ) -> np.ndarray:
        """Give the user's own labels, and none where there is nothing to go on."""
        guesses = self.guess(rows, votes) * (is_known | votes.any(axis=1))[:, None]
        left = guesses * allowed
        left *= guesses.sum(axis=1, keepdims=True) / left.sum(axis=1, keepdims=True).clip(1e-300)
        return np.where(allowed.sum(axis=1, keepdims=True) == 1, allowed, left)

    def best(self, probabilities: np.ndarray) -> np.ndarray:
        """Return the number of each item's label, or -1."""
        best = probabilities.argmax(axis=1)
        has_label = probabilities.any(axis=1) & (np.array(self.classes)[best] != BACKGROUND)
        return np.where(has_label, best, UNLABELLED)


def allowed_labels(
    labels: list[str], decisions: list[Entry], items: Items, documents: dict[int, Document]
) -> np.ndarray:
    """Items by labels: those that the user's own word on each item's text leaves open."""
    by_key = defaultdict(list)
    for entry in decisions:
        if entry.label in labels:
            by_key[entry.key].append(entry)
    allowed = np.ones((len(items), len(labels)), bool)
    digests = {number: each.digest for number, each in documents.items()} if by_key else {}
    places = zip(map(digests.get, items.document.tolist()), items.start.tolist(), strict=True)
    for row, (digest, start) in zip(allowed, places, strict=True):
        own = by_key.get(f"{digest}:{start}") or by_key.get(f"{digest}:", [])
        given = [entry.label for entry in own if entry.status in GIVEN]
        if own:
            rejected = [entry.label for entry in own]
            row[:] = np.isin(labels, given) if given else ~np.isin(labels, rejected)
    return allowed
