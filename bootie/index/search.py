"""What a search finds in each part of the corpus, its sum, and near spellings."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA
from sqlite_utils import Database

from bootie.errors import count
from bootie.results import Search
from bootie.store import texts
from bootie.store.texts import Place
from bootie.text.spans import Spans
from bootie.text.tokens import StoredTokens, Tokens

LEAST_LIKENESS = 0.75  # One slip in four letters.

logger = logging.getLogger(__name__)


class Hits(NamedTuple):
    counts: list[tuple[int, str, int]]  # Each term's or pair's hash, text and count.
    places: list[tuple[int, Place]]  # Those to show, each with its hash.
    near: Sequence[str] = ()
    doubted: int = 0  # Statements that were left out.


def phrase_hits(tokens: StoredTokens, spans: Spans, limit: int) -> Hits:
    hashes = tokens.hashes(spans)
    return grouped_hits(
        tokens, spans, hashes, lambda n: tokens.text(spans.start[n], spans.end[n]), limit
    )


def grouped_hits(
    tokens: StoredTokens, spans: Spans, hashes: np.ndarray, text: Callable[[int], str], limit: int
) -> Hits:
    _, first, counts = np.unique(hashes, return_index=True, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")
    first, counts = first[commonest], counts[commonest]
    shown = np.r_[first, np.setdiff1d(np.arange(spans.size), first)][:limit]
    return Hits(
        list(zip(hashes[first].tolist(), map(text, first), counts.tolist(), strict=True)),
        list(zip(hashes[shown].tolist(), tokens.places(spans.where(shown)), strict=True)),
    )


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


def nearest(text: str, choices: Iterable[str], limit: int = 3) -> list[str]:
    """
    >>> nearest("jon smith", ["Joan Smythe", "John Smith", "Ada", "John Smith"])
    ['John Smith']
    >>> nearest("Oracle", ["race", "miracle", "Orcale"])
    ['Orcale']
    """
    found = process.extract(
        text,
        list(dict.fromkeys(choices)),
        scorer=OSA.normalized_similarity,
        processor=str.lower,
        score_cutoff=LEAST_LIKENESS,
        limit=limit,
    )
    return [match for match, _, _ in found]


def near_words(tokens: Tokens, text: str) -> list[str]:
    return nearest(text, tokens.words)
