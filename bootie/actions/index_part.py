"""Finding mentions in one part of the corpus. It needs no project, so any worker can do it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bootie.actions.hits import Hits, hits_in
from bootie.corpus.matching import find_terms, keyword_mentions, mentions_of, which_phrase
from bootie.corpus.spans import Spans
from bootie.corpus.stored import StoredTokens
from bootie.entries import ARROW, GIVEN, HELD, Entry, is_relational
from bootie.patterns.notation import parse_pattern
from bootie.relations.mentions import pair_task_with, stated, statements_for
from bootie.store.index import Stated
from bootie.store.texts import Place
from bootie.tasks.near import near_spellings, near_words
from bootie.tasks.pairs import PairTask
from bootie.tasks.terms import TermTask

Part = list[tuple[int, bytes]]  # Stored batches, with their ids.


class Request(NamedTuple):
    has_keywords: bool  # They match wherever their words stand, unlike terms.
    entries: list[Entry]
    evidence: dict[tuple[str, str], set[str]]  # The patterns that spoke for each pair.
    keys: set[str]  # The terms and pairs whose mentions are wanted in every batch.
    fresh: set[int]  # The batches in which all mentions are wanted.
    sought: list[Entry]  # Those whose batches are wanted.


class Indexed(NamedTuple):
    sizes: dict[int, int]
    keys: list[str]
    places: list[Place]
    stated: list[Stated]
    batches: dict[str, set[int]]  # Where each key that was sought occurs.


def index_part(request: Request, part: Part) -> Indexed:
    text = _Text(request, part)
    sizes = {batch: size for batch, size in text.tokens.sizes.items() if batch in request.fresh}
    keys, spans = text.term_mentions(bool(sizes))
    batches = text.tokens.batches(spans).tolist()
    wanted = [key in request.keys or b in sizes for key, b in zip(keys, batches, strict=True)]
    statements = text.statements(bool(sizes))
    return Indexed(
        sizes,
        [key for key, is_wanted in zip(keys, wanted, strict=True) if is_wanted],
        text.tokens.places(spans.where(np.array(wanted, bool))),
        [row for row in statements if row.key in request.keys or row.head.batch in sizes],
        text.batches_with(request.sought),
    )


def near_in_part(request: Request, part: Part) -> dict[str, list[str]]:
    """List the phrases that are spelled much like each sought term, or each side of a pair."""
    text = _Text(request, part)
    terms = [term for entry in request.sought for term in entry.text.split(ARROW)]
    if request.has_keywords:
        return {term: near_words(text.tokens, term) for term in terms}
    return {term: near_spellings(text.terms, term) for term in terms}


def search_part(limit: int, request: Request, part: Part) -> Hits:
    text, (sought,) = _Text(request, part), request.sought
    return hits_in(text.terms, text.tokens, request.entries, sought, limit)


class _Text:
    def __init__(self, request: Request, part: Part) -> None:
        self.request, self.tokens = request, StoredTokens(part)

    @cached_property
    def terms(self) -> TermTask:
        given = [e for e in self.request.entries if e.status in GIVEN and not is_relational(*e[:2])]
        return TermTask.for_entries(self.tokens, sorted(given))

    def term_mentions(self, wants_all: bool) -> tuple[list[str], Spans]:
        request = self.request
        held = sorted({e.key for e in request.entries if e.kind == "term" and e.status in HELD})
        wanted = held if wants_all else [key for key in held if key in request.keys]
        if request.has_keywords:
            spelled = {e.key: e.text for e in request.entries if e.status in HELD}
            spans, index = keyword_mentions(self.tokens, [spelled[key] for key in wanted])
            return [wanted[number] for number in index.tolist()], spans
        # A glance at the words spares most of the work in a part that lacks them.
        if not mentions_of(self.tokens, wanted)[0].size:
            return [], Spans.joined()
        task = self.terms
        keys = {item: key for key in held if (item := task.find(key)) is not None}
        found = task.mentions_of(list(keys))
        return [keys[item] for item in task.item[found].tolist()], task.spans.where(found)

    def statements(self, wants_all: bool) -> list[Stated]:
        request = self.request
        pairs = [e for e in request.entries if e.kind == "pair" and e.status in HELD]
        if not any(wants_all or pair.key in request.keys for pair in pairs):
            return []
        return stated(self.pairs, self.tokens, request.entries, request.evidence)

    @cached_property
    def pairs(self) -> PairTask:
        return pair_task_with(self.terms, self.request.entries, self.request.sought)

    def batches_with(self, entries: Sequence[Entry]) -> dict[str, set[int]]:
        terms = [entry for entry in entries if entry.kind == "term"]
        keys, found = [term.key for term in terms], defaultdict(set)
        texts = [term.text for term in terms]
        if self.request.has_keywords:
            spans = keyword_mentions(self.tokens, texts)[0]
        elif (spans := mentions_of(self.tokens, keys)[0]).size:
            spans = find_terms(self.tokens, self.terms.names, texts)
        term, batch = which_phrase(self.tokens, spans, keys), self.tokens.batches(spans)
        for number, own in set(zip(term.tolist(), batch.tolist(), strict=True)):
            found[keys[number].lower()].add(own)
        found.update({key: found[key.lower()] for key in keys})
        for entry in entries:
            if entry.kind != "term":
                found[entry.key] = set(self.tokens.batches(self._matches(entry)).tolist())
        return found

    def _matches(self, entry: Entry) -> Spans:
        if not is_relational(*entry[:2]):
            return self.terms.extracted(parse_pattern(entry.key))
        statements, found = (
            self.pairs.statements,
            statements_for(self.pairs, entry.kind, entry.text),
        )
        return statements.extent.where(found[statements.is_fact[found]])
