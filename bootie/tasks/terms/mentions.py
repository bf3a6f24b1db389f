"""Finding terms, patterns and pairs in one part of the corpus."""

from collections.abc import Sequence
from functools import cached_property

from bootie.entries import ARROW, GIVEN, HELD, Entry, is_relational
from bootie.index.mentions import PartSearch
from bootie.index.search import Hits, grouped_hits, phrase_hits
from bootie.store.index import Stated
from bootie.tasks.relations.corpus import PairCorpus, pair_corpus, stated, statements_for
from bootie.tasks.terms.corpus import TermCorpus, matches, near_spellings
from bootie.text.matching import find_terms, mentions_of
from bootie.text.spans import Spans
from bootie.text.tokens import StoredTokens


class TermSearch(PartSearch):
    is_sampled = True

    @cached_property
    def terms(self) -> TermCorpus:
        given = [e for e in self.request.entries if e.status in GIVEN and not is_relational(*e[:2])]
        return TermCorpus.for_entries(self.tokens, sorted(given))

    @cached_property
    def pairs(self) -> PairCorpus:
        return pair_corpus(self.terms, self.request.entries, self.request.sought)

    def mentions(self, keys: list[str]) -> tuple[list[str], Spans]:
        # A glance at the words spares most of the work in a part that lacks them.
        if not mentions_of(self.tokens, keys)[0].size:
            return [], Spans.joined()
        held = [e for e in self.request.entries if e.kind == "term" and e.status in HELD]
        return self.terms.held_mentions(held)

    def term_matches(self, terms: Sequence[Entry]) -> Spans:
        if not mentions_of(self.tokens, [term.key for term in terms])[0].size:
            return Spans.joined()
        return find_terms(self.tokens, self.terms.names, [term.text for term in terms])

    def near_spellings(self, term: str) -> list[str]:
        return near_spellings(self.terms, term)

    def other_matches(self, entry: Entry) -> Spans:
        if not is_relational(*entry[:2]):
            return self.terms.extracted(entry.key)
        statements, fitting = (
            self.pairs.statements,
            statements_for(self.pairs, entry.kind, entry.text),
        )
        return statements.extent.where(fitting[statements.is_fact[fitting]])

    def statements(self, wants_all: bool) -> list[Stated]:
        request = self.request
        pairs = [e for e in request.entries if e.kind == "pair" and e.status in HELD]
        if not any(wants_all or pair.key in request.keys for pair in pairs):
            return []
        return stated(self.pairs, self.tokens, request.entries, request.evidence)

    def hits(self, limit: int) -> Hits:
        return hits_in(self.terms, self.tokens, self.request.entries, self.request.sought[0], limit)


def hits_in(
    corpus: TermCorpus, tokens: StoredTokens, entries: Sequence[Entry], sought: Entry, limit: int
) -> Hits:
    if not is_relational(*sought[:2]):
        spans = matches(corpus, sought.text)
        near = [] if spans.size else near_spellings(corpus, sought.text)
        return phrase_hits(tokens, spans, limit)._replace(near=near)
    pairs = pair_corpus(corpus, entries, [sought])
    found = statements_for(pairs, sought.kind, sought.text)
    facts = found[pairs.statements.is_fact[found]]
    spans, items = pairs.statements.extent.where(facts), pairs.item[facts]
    hits = grouped_hits(
        tokens, spans, pairs.hashes[items], lambda n: ARROW.join(pairs.pair(items[n])), limit
    )
    return hits._replace(doubted=len(found) - len(facts))
