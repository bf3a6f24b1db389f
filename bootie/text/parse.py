"""Parsing documents in batches, on every core or on a cluster."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import sha256
from itertools import chain
from typing import NamedTuple, Self

from bootie.parallel.installed import installed
from bootie.parallel.workers import Workers, in_batches, in_workers
from bootie.store.unfinished import Unfinished
from bootie.text.passages import Passage, numbered_passages
from bootie.text.sentences import likely_sentences

BATCH_CHARACTERS = 60_000
CUT_CHARACTERS = 1_000_000


class ParsedBatch(NamedTuple):
    blob: bytes
    characters: int
    versions: dict[str, str]
    key: str | None = None  # It stands for the text, and for all else that the result depends on.
    is_resumed: bool = False  # An earlier run parsed it.

    @property
    def header(self) -> bytes:
        return json.dumps([self.characters, self.versions]).encode()

    @classmethod
    def resumed(cls, key: str, content: bytes) -> Self:
        header, blob = content.split(b"\n", 1)
        characters, versions = json.loads(header)
        return cls(blob, characters, versions, key, is_resumed=True)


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
    return resumable(partial(_parse_batch, model), batches, model, workers, unfinished)


def resumable[Work](
    function: Callable[[Work], ParsedBatch],
    batches: Iterator[Work],
    model: str | None,
    workers: Workers,
    unfinished: Unfinished | None,
) -> Iterator[ParsedBatch]:
    """Take what an earlier run left, up to the first batch that it lacks. Keep the rest."""
    # If the model's files cannot be found, there is no telling whether they have changed.
    if not unfinished or not all((versions := installed(model)).values()):
        yield from in_workers(function, batches, workers, model)
        return
    keys: deque[str] = deque()

    def key(batch: Work) -> str:
        return sha256(json.dumps([model, versions, batch]).encode()).hexdigest()

    def noted(batch: Work) -> Work:
        keys.append(key(batch))
        return batch

    for batch in batches:
        if content := unfinished.get(own := key(batch)):
            yield ParsedBatch.resumed(own, content)
            continue
        for parsed in in_workers(function, map(noted, chain([batch], batches)), workers, model):
            unfinished.put(own := keys.popleft(), parsed.header + b"\n" + parsed.blob)
            yield parsed._replace(key=own)


def _parse_batch(model: str, batch: list[tuple[int, Passage]]) -> ParsedBatch:
    # spaCy takes a second to import, and only the processes that parse need it.
    from bootie.text.annotate import annotate, model_versions

    characters = sum(len(passage.text) for _, passage in batch)
    return ParsedBatch(annotate(model, batch).to_bytes(), characters, model_versions(model))


def cut_in_batches(
    documents: Iterable[tuple[int, str]], workers: Workers, unfinished: Unfinished | None
) -> Iterator[ParsedBatch]:
    """Stand in for `parse`."""
    batches = in_batches(documents, lambda document: len(document[1]), CUT_CHARACTERS)
    return resumable(_cut_batch, batches, None, workers, unfinished)


def _cut_batch(batch: list[tuple[int, str]]) -> ParsedBatch:
    return ParsedBatch(likely_sentences(batch).to_bytes(), sum(len(text) for _, text in batch), {})
