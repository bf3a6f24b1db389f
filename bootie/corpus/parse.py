"""Parsing documents in batches, on every core or on a cluster."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import sha256
from itertools import chain
from typing import NamedTuple, Self

from bootie.corpus.installed import Versions, installed
from bootie.corpus.passages import Passage, numbered_passages
from bootie.corpus.workers import Workers, in_batches, in_workers
from bootie.store.unfinished import Unfinished

BATCH_CHARACTERS = 60_000

Batch = list[tuple[int, Passage]]


class ParsedBatch(NamedTuple):
    blob: bytes
    characters: int
    versions: dict[str, str]
    is_resumed: bool = False  # An earlier run parsed it.

    def to_bytes(self) -> bytes:
        return json.dumps([self.characters, self.versions]).encode() + b"\n" + self.blob

    @classmethod
    def resumed(cls, content: bytes) -> Self:
        header, blob = content.split(b"\n", 1)
        characters, versions = json.loads(header)
        return cls(blob, characters, versions, is_resumed=True)


def parse(
    documents: Iterable[tuple[int, str]],
    model: str,
    workers: Workers,
    unfinished: Unfinished | None = None,
) -> Iterator[ParsedBatch]:
    """Parse numbered texts, and yield the batches in order.

    The batches depend on neither the workers nor any interruption, so the result does not.
    """
    passages = numbered_passages(documents)
    batches = in_batches(passages, lambda numbered: len(numbered[1].text), BATCH_CHARACTERS)
    # If the model's files cannot be found, there is no telling whether they have changed.
    if unfinished and all((versions := installed(model)).values()):
        return _resuming(batches, model, versions, workers, unfinished)
    return _parse_batches(batches, model, workers)


def _resuming(
    batches: Iterator[Batch],
    model: str,
    versions: Versions,
    workers: Workers,
    unfinished: Unfinished,
) -> Iterator[ParsedBatch]:
    """Take what an earlier run left, up to the first batch that it lacks. Keep the rest."""
    keys: deque[str] = deque()

    def key(batch: Batch) -> str:
        return sha256(json.dumps([model, versions, batch]).encode()).hexdigest()

    def noted(batch: Batch) -> Batch:
        keys.append(key(batch))
        return batch

    for batch in batches:
        if content := unfinished.get(key(batch)):
            yield ParsedBatch.resumed(content)
            continue
        for parsed in _parse_batches(map(noted, chain([batch], batches)), model, workers):
            unfinished.put(keys.popleft(), parsed.to_bytes())
            yield parsed


def _parse_batches(batches: Iterable[Batch], model: str, workers: Workers) -> Iterator[ParsedBatch]:
    return in_workers(partial(_parse_batch, model), batches, workers, model)


def _parse_batch(model: str, batch: Batch) -> ParsedBatch:
    # spaCy takes a second to import, and only the processes that parse need it.
    from bootie.corpus.annotate import annotate, model_versions

    characters = sum(len(passage.text) for _, passage in batch)
    return ParsedBatch(annotate(model, batch).to_bytes(), characters, model_versions(model))
