"""A fitted classifier, and labelling new text with it. It holds no corpus."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from bootie.entries import GIVEN, Entry
from bootie.errors import quoted
from bootie.learn.base import UNLABELLED
from bootie.models.embeddings import Embeddings
from bootie.parallel.workers import in_batches
from bootie.readers.documents import Document
from bootie.results import Labelled, Span
from bootie.tasks.classify.features import Rows, Space, has_any
from bootie.tasks.classify.items import Items, keywords_in, sense_items, topic_items
from bootie.tasks.classify.learners import BACKGROUND
from bootie.text.sentences import plain_tokens
from bootie.text.tokens import Tokens
from bootie.text.words import TOKEN

AT_ONCE = 2_000_000  # Characters.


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


def batches_of(documents: Iterable[Document]) -> Iterator[list[Document]]:
    return in_batches(documents, lambda document: len(document.text) + 500, AT_ONCE)


def tag_batch(
    model: Model, space: Space, embeddings: Callable[[], Embeddings], batch: list[Document]
) -> list[Labelled]:
    spans: list[list[Span]] = [[] for _ in batch]
    for number, span in _spans(model, space, batch, embeddings()):
        spans[number].append(span)
    return [
        _summed_up(document, found, has_spans=bool(model.reader.words))
        for document, found in zip(batch, spans, strict=True)
    ]


def _spans(
    model: Model, space: Space, batch: list[Document], embeddings: Embeddings
) -> Iterator[tuple[int, Span]]:
    documents = {number: each for number, each in enumerate(batch) if TOKEN.search(each.text)}
    tokens = plain_tokens((number, document.text) for number, document in documents.items())
    items = model.reader.items(tokens, documents)
    if not len(items):
        return
    rows = space.rows(items, model.reader.meanings(items, embeddings))
    has_keyword = keywords_in(tokens, items, model.keywords, model.reader.stop_words)
    allowed = allowed_labels(model.classes, model.decisions, items, documents)
    votes = has_keyword @ model.weights
    probabilities = model.probabilities(rows, votes, allowed, model.knows(items, rows))
    best = model.best(probabilities)
    for item in np.flatnonzero(best != UNLABELLED).tolist():
        label = model.classes[best[item]]
        present = sorted(
            has_keyword.indices[has_keyword.indptr[item] : has_keyword.indptr[item + 1]]
        )
        words = [model.keywords[n].text for n in present if model.keywords[n].label == label]
        reason = f"it has {quoted(words)}" if words else "its words as a whole"
        reason = reason if allowed[item].sum() > 1 else "you labelled this text"
        number, start, end = (
            int(values[item]) for values in (items.document, items.start, items.end)
        )
        score = round(float(probabilities[item].max()), 3)
        yield number, Span(start, end, label, batch[number].text[start:end], score, reason)


def _summed_up(document: Document, spans: list[Span], has_spans: bool) -> Labelled:
    """Give a document the label that its items' scores add up to the most for."""
    if not spans:
        return Labelled(
            document.id, document.text, None, 0.0, "nothing in it speaks for a label", []
        )
    labels = sorted({span.label for span in spans})
    label = max(labels, key=lambda label: sum(s.score for s in spans if s.label == label))
    best = max((span for span in spans if span.label == label), key=lambda span: span.score)
    return Labelled(document.id, document.text, label, best.score, best.reason, spans * has_spans)
