"""Looking things up in the corpus, whether or not they are seeds."""

import logging
from collections import Counter
from collections.abc import Iterable

from sqlite_utils import Database

from bootie.actions.hits import Hits
from bootie.corpus.parsed import Parsed
from bootie.entries import Entry, is_relational
from bootie.errors import count
from bootie.patterns.notation import DependencyPattern, parse_pattern
from bootie.patterns.pair_notation import PathPattern, parse_pair_pattern
from bootie.results import Search
from bootie.store import texts
from bootie.tasks.near import nearest

logger = logging.getLogger(__name__)


def summed_up(db: Database, text: str, found: Iterable[Hits], limit: int) -> Search:
    counts: Counter[int] = Counter()
    spelling: dict[int, str] = {}
    first: dict[int, texts.Place] = {}
    others: list[texts.Place] = []
    near: list[str] = []
    doubted = 0
    for hits in found:
        for key, written, times in hits.counts:
            counts[key] += times
            spelling.setdefault(key, written)
        others += [place for key, place in hits.places if first.setdefault(key, place) != place]
        del others[limit:]
        near += hits.near
        doubted += hits.doubted
    if doubted:
        logger.warning(f"Left out {count(doubted, 'statement')}: denied, asked or only supposed.")
    # One mention of each term comes before a second of any.
    shown = [first[key] for key, _ in counts.most_common() if key in first] + others
    terms = [(spelling[key], times) for key, times in counts.most_common()]
    near = [] if counts else nearest(text, near)
    return Search(counts.total(), terms, texts.mentions_at(db, shown[:limit]), near)


def note_if_no_parser(db: Database, sought: Entry) -> None:
    if sought.kind != "pattern":
        return
    read = parse_pair_pattern if is_relational(*sought[:2]) else parse_pattern
    if isinstance(read(sought.text), DependencyPattern | PathPattern):
        first = texts.read_parses(db, texts.parse_ids(db)[:1])
        if not any(any(Parsed.from_bytes(blob).relations) for _, blob in first):
            logger.warning(f'"{sought.text}" needs a parser, and this project\'s --model has none.')
