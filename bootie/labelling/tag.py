"""Labelling new documents, or the occurrences of a word in them."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from bootie.corpus.documents import Document
from bootie.corpus.text import TOKEN
from bootie.corpus.tokenise import plain_tokens
from bootie.corpus.workers import in_batches
from bootie.errors import quoted
from bootie.labelling.reader import Model, allowed_labels
from bootie.labelling.space import Space
from bootie.labelling.workspace import keywords_in
from bootie.learn.base import UNLABELLED
from bootie.loop.embeddings import Embeddings
from bootie.results import Labelled, Span

AT_ONCE = 2_000_000  # Characters.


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
