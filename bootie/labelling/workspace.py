"""A project of topics or senses, in memory."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from bootie.corpus.documents import Document
from bootie.corpus.hashes import phrase_hash
from bootie.corpus.matching import mentions_of
from bootie.corpus.spans import Spans
from bootie.corpus.text import words_of
from bootie.corpus.tokens import Tokens
from bootie.entries import GIVEN, HELD, Entry, held_labels
from bootie.errors import BootieError
from bootie.labelling.learners import Examples, fitted, taught_labels
from bootie.labelling.space import Rows, Space
from bootie.learn.base import UNLABELLED
from bootie.loop.embeddings import Embeddings
from bootie.loop.loaded import Loaded
from bootie.store import connection, index, texts
from bootie.tasks.items import Items, sense_items, topic_items, views_in

# A seed keyword has one vote. Promoted ones share the classifier's mistakes, so have less.
PROMOTED_VOTE = 0.25
# In a larger corpus of topics the encoder would take most of the time, for a point of accuracy.
MOST_ENCODED_TOKENS = 1_000_000


class Model(NamedTuple):
    labels: list[str]
    keywords: list[Entry]
    weights: np.ndarray  # Keywords by labels: their votes.
    probabilities: Callable[[Rows, np.ndarray], np.ndarray]
    examples: Examples


class ItemWorkspace(Loaded):
    _fit: tuple[tuple[str, list[Entry]], Model] | None = None

    def _forget(self) -> None:
        for name in ("documents", "items", "space", "_view_names"):
            self.__dict__.pop(name, None)
        self._fit = None

    @cached_property
    def documents(self) -> dict[int, Document]:
        return {number: Document(*rest) for number, *rest in texts.by_content(self.db)}

    @cached_property
    def items(self) -> Items:
        return self.items_in(self.tokens, self.documents)

    @cached_property
    def space(self) -> Space:
        if not len(self.items):
            raise BootieError('There is nothing to label.\nAdd text with "bootie add --corpus".')
        return Space(self.items, self.meanings(self.items, self.embeddings))

    @cached_property
    def words(self) -> list[str]:
        """The word whose senses are wanted, in its forms, or none for topics."""
        return connection.settings(self.db).get("words", [])

    @property
    def labels(self) -> list[str]:
        return held_labels(self.entries)

    @property
    def keywords(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "term" and entry.status in HELD]

    def items_in(self, tokens: Tokens, documents: dict[int, Document]) -> Items:
        if self.words:
            return sense_items(tokens, documents, self.words)
        return topic_items(tokens, documents, self._view_names)

    @property
    def uses_encoder(self) -> bool:
        return bool(self.embed) and (bool(self.words) or len(self.tokens) <= MOST_ENCODED_TOKENS)

    def meanings(self, items: Items, embeddings: Embeddings) -> np.ndarray | None:
        if not self.uses_encoder:
            return None
        return embeddings.in_context(items.passages) if self.words else embeddings(items.passages)

    def model(self, method: str) -> Model:
        """Fit a method to the present seeds and keywords. Nothing else goes into it."""
        basis = (
            method,
            [entry for entry in self.entries if entry.status in HELD or entry.kind == "document"],
        )
        if self._fit is None or self._fit[0] != basis:
            weights = self._weights()
            examples = self._examples(weights)
            if len(taught := taught_labels(method, examples)) < 2:
                which = f'Only "{self.labels[taught[0]]}"' if taught else "No label"
                raise BootieError(
                    f"{which} has examples of its own, and two must.\n"
                    'Add keywords or documents for the rest, if only as "other", with "bootie add".'
                )
            probabilities = fitted(method, examples)
            self._fit = basis, Model(self.labels, self.keywords, weights, probabilities, examples)
        return self._fit[1]

    def allowed(self, items: Items, documents: dict[int, Document]) -> np.ndarray:
        """Items by labels: those that the user's own word on each item's text leaves open."""
        labels, by_key = self.labels, defaultdict(list)
        for entry in self.entries:
            if entry.kind == "document" and entry.label in labels:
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

    def probabilities(
        self, model: Model, rows: Rows, votes: np.ndarray, allowed: np.ndarray
    ) -> np.ndarray:
        """Give the user's own labels, and none where there is nothing to go on."""
        is_seen = (np.diff(rows.words.indptr) > 0) | votes.any(axis=1) | self.uses_encoder
        guesses = model.probabilities(rows, votes) * is_seen[:, None]
        left = guesses * allowed
        left = (
            left
            * guesses.sum(axis=1, keepdims=True)
            / np.maximum(left.sum(axis=1, keepdims=True), 1e-300)
        )
        return np.where(allowed.sum(axis=1, keepdims=True) == 1, allowed, left)

    def labelled(self, method: str) -> tuple[np.ndarray, list[float]]:
        """Return the number of each of the project's items' labels, or -1, and its score."""
        model = self.model(method)
        found = self.probabilities(
            model, model.examples.rows, model.examples.votes, model.examples.allowed
        )
        return np.where(found.any(axis=1), found.argmax(axis=1), UNLABELLED), found.max(
            axis=1
        ).tolist()

    def save_mentions(self) -> None:
        """Bring the mentions into line with the keywords that are now held."""
        held, written = {entry.key for entry in self.keywords}, index.mentioned(self.db)
        index.clear(self.db, written - held)
        keys = sorted(held - written)
        spans, key = mentions_of(self.tokens, keys)
        index.insert_mentions(self.db, [keys[n] for n in key.tolist()], self.tokens.places(spans))

    @cached_property
    def _view_names(self) -> list[str]:
        names = sorted({name for each in self.documents.values() for name in views_in(each)})
        return names if len(names) > 1 else []

    def _is_copy(self) -> np.ndarray:
        contents = [self.documents[number].text for number in self.items.document.tolist()]
        first: dict[tuple[str, int], int] = {}
        places = enumerate(zip(contents, self.items.start.tolist(), strict=True))
        return np.array([first.setdefault(place, item) != item for item, place in places], bool)

    def _weights(self) -> np.ndarray:
        labels, keywords = self.labels, self.keywords
        weights = np.zeros((len(keywords), len(labels)))
        for row, entry in enumerate(keywords):
            weights[row, labels.index(entry.label)] = 1 if entry.status in GIVEN else PROMOTED_VOTE
        return weights

    def _examples(self, weights: np.ndarray) -> Examples:
        labels, keywords = self.labels, self.keywords
        allowed = self.allowed(self.items, self.documents)
        votes = keywords_in(self.tokens, self.items, [entry.key for entry in keywords]) @ weights
        columns: dict[int, list[int]] = {label: [] for label in range(len(labels))}
        for entry in keywords:
            columns[labels.index(entry.label)] += self.space.columns(
                phrase_hash(words_of(entry.key))
            )
        return Examples(
            self.space.own, self.space.views, allowed, self._is_copy(), votes * allowed, columns
        )


def keywords_in(tokens: Tokens, items: Items, keys: Sequence[str]) -> sparse.csr_array:
    """Items by keywords: 1 where the item's context has the keyword."""
    distinct, column = np.unique(np.array(keys, object), return_inverse=True)
    spans, key = mentions_of(tokens, distinct.tolist())
    item, mention = Spans(*np.searchsorted(spans.start, np.array(items.context))).positions()
    found = sparse.csr_array(
        (np.ones(len(item)), (item, key[mention])), (len(items), len(distinct))
    )
    return found.sign()[:, column]
