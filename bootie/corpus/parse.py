"""Parsing documents in batches, on every core."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from bootie.corpus.passages import Passage, numbered_passages
from bootie.corpus.workers import in_batches, in_workers

BATCH_CHARACTERS = 60_000


class ParsedBatch(NamedTuple):
    blob: bytes
    characters: int
    versions: dict[str, str]


def parse(
    documents: Iterable[tuple[int, str]], model: str, workers: int | None
) -> Iterator[ParsedBatch]:
    """Parse numbered texts, and yield the batches in order.

    The batches do not depend on the number of workers, so neither does the result.
    """
    passages = numbered_passages(documents)
    batches = in_batches(passages, lambda numbered: len(numbered[1].text), BATCH_CHARACTERS)
    return in_workers(partial(_parse_batch, model), batches, workers)


def _parse_batch(model: str, batch: list[tuple[int, Passage]]) -> ParsedBatch:
    # spaCy takes a second to import, and only the processes that parse need it.
    from bootie.corpus.annotate import annotate, model_versions

    characters = sum(len(passage.text) for _, passage in batch)
    return ParsedBatch(annotate(model, batch).to_bytes(), characters, model_versions(model))
