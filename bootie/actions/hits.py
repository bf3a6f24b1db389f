"""What a search finds in some text, in a form that can be added to what it finds in more."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bootie.corpus.matching import find_terms
from bootie.corpus.spans import Spans
from bootie.corpus.stored import StoredTokens
from bootie.entries import ARROW, Entry, is_relational
from bootie.patterns.notation import is_pattern, parse_pattern
from bootie.relations.mentions import pair_task_with, statements_for
from bootie.store.texts import Place
from bootie.tasks.near import near_spellings
from bootie.tasks.terms import TermTask


class Hits(NamedTuple):
    counts: list[tuple[int, str, int]]  # Each term's or pair's hash, text and count.
    places: list[tuple[int, Place]]  # Those to show, each with its hash.
    near: Sequence[str] = ()
    doubted: int = 0  # Statements that were left out.


def hits_in(
    task: TermTask, tokens: StoredTokens, entries: Sequence[Entry], sought: Entry, limit: int
) -> Hits:
    if not is_relational(*sought[:2]):
        spans = matches(task, sought.text)
        near = [] if spans.size else near_spellings(task, sought.text)
        return phrase_hits(tokens, spans, limit)._replace(near=near)
    pairs = pair_task_with(task, entries, [sought])
    found = statements_for(pairs, sought.kind, sought.text)
    facts = found[pairs.statements.is_fact[found]]
    spans, items = pairs.statements.extent.where(facts), pairs.item[facts]
    hits = _hits(
        tokens, spans, pairs.hashes[items], lambda n: ARROW.join(pairs.pair(items[n])), limit
    )
    return hits._replace(doubted=len(found) - len(facts))


def matches(task: TermTask, text: str) -> Spans:
    """Find where a term occurs, or what a pattern extracts."""
    if is_pattern(text):
        return task.extracted(parse_pattern(text))
    return find_terms(task.tokens, task.names, [text])


def phrase_hits(tokens: StoredTokens, spans: Spans, limit: int) -> Hits:
    hashes = tokens.hashes(spans)
    return _hits(tokens, spans, hashes, lambda n: tokens.text(spans.start[n], spans.end[n]), limit)


def _hits(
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
