"""Tagging any amount of text, a batch at a time."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from sqlite_utils import Database

from bootie.actions.lexicon_tagger import rejections, rule_tagger
from bootie.corpus.workers import Workers, here_or_cluster, in_batches, in_workers
from bootie.store import tagger as stored
from bootie.tagging.dictionary import Dictionary
from bootie.tagging.rules import RuleTagger
from bootie.tagging.tagger import Tagger, Tagging, from_bytes

# The lexicon's tagger parses, and so is worth a process for each core. A trained one is not.
PARSED_AT_ONCE, TAGGED_AT_ONCE = 60_000, 300_000

logger = logging.getLogger(__name__)


def current_tagger(db: Database, untrained: bool) -> Tagger:
    """Return the trained tagger if there is one, or else the lexicon and patterns."""
    if untrained or (blob := stored.read(db)) is None:
        return rule_tagger(db)
    tagger = from_bytes(blob)
    if stored.state(db) == "outdated":
        gold = ", with the same --gold" * stored.used_gold(db)
        logger.warning(
            "The tagger is older than the lexicon, and of the changes since it heeds only your "
            f'rejections. Run "bootie train" again{gold}, or use the lexicon with --untrained.'
        )
        tagger.dictionary = Dictionary(tagger.dictionary.terms, rejections(db))
    return tagger


def tagged(
    tagger: Tagger, documents: Iterable[tuple[str, str]], workers: Workers = None
) -> Iterator[tuple[str, str, Tagging]]:
    """Yield each id and text with its tagging, in order."""
    if isinstance(tagger, RuleTagger):
        most, model = PARSED_AT_ONCE, tagger.model
    else:
        most, model = TAGGED_AT_ONCE, None
        workers = here_or_cluster(workers)
    for batch, taggings in by_batch(tagger.tag, documents, most, workers, model):
        for document, tagging in zip(batch, taggings, strict=True):
            yield *document, tagging


def by_batch[Result](
    function: Callable[[list[str]], Result],
    documents: Iterable[tuple[str, str]],
    most: int,
    workers: Workers,
    model: str | None,
) -> Iterator[tuple[list[tuple[str, str]], Result]]:
    """Yield batches of ids and texts, each with what the function made of its texts."""
    waiting: deque[list[tuple[str, str]]] = deque()

    def texts() -> Iterator[list[str]]:
        for batch in in_batches(documents, lambda document: len(document[1]) + 1, most):
            waiting.append(batch)
            yield [text for _, text in batch]

    for result in in_workers(function, texts(), workers, model):
        yield waiting.popleft(), result
