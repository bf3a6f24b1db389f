"""A project's pairs in memory, and their part of an iteration."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from bootie.entries import ARROW, HELD, PROMOTED, WITHDRAWN, Entry, held_labels
from bootie.loop.findings import Findings, Name
from bootie.loop.iteration import Quota, Step, inherited, nothing_promoted, unprotected
from bootie.loop.lexicon import Choice, Lexicon, Status, read_lexicon
from bootie.patterns.pair_notation import parse_pair_pattern
from bootie.results import Stop
from bootie.seeds import identify_pair
from bootie.store import connection, index
from bootie.store.log import Finding
from bootie.store.texts import Place
from bootie.tasks.relations.agreement import Chooser, PairAgreement, PairMethod
from bootie.tasks.relations.corpus import PairCorpus, given_of, pair_corpus, sides_of
from bootie.tasks.relations.features import Views
from bootie.tasks.relations.snowball import Snowball
from bootie.tasks.relations.types import Types
from bootie.tasks.terms.corpus import TermCorpus
from bootie.tasks.terms.lexicon import LoadedTerms
from bootie.tasks.terms.methods import SNOWBALLS
from bootie.tasks.terms.scored import ScoredTerms


class LoadedPairs:
    corpus: PairCorpus
    index_of: Callable[[Entry], int | None]  # The item or pattern that an entry names, if any.
    pattern_text: Callable[[int], str]

    def __init__(self, terms: LoadedTerms) -> None:
        self.terms, self.db = terms, terms.db
        self._basis: tuple[object, list[Entry]] | None = None

    def refreshed(self) -> Self:
        """Catch up with the workspace for terms, which has caught up with the store."""
        self.entries, self.labels = self.terms.relational, held_labels(self.terms.relational)
        given = given_of(self.entries)
        if self.labels and (self.terms.tokens, given) != self._basis:
            self.corpus, self._basis = (
                pair_corpus(self.terms.corpus, given),
                (self.terms.tokens, given),
            )
            self._methods: dict[str, PairMethod] = {}
            self.__dict__.pop("views", None)
            find = cache(self._find)
            self.index_of = lambda entry: find(entry.kind, entry.key)
            self.pattern_text = cache(lambda column: str(self.corpus.patterns.pattern(column)))
        return self

    @cached_property
    def views(self) -> Views:
        return Views(self.corpus, self.terms.embed)

    def method(self, name: str) -> PairMethod:
        """Return a method for relations. One that is only for terms leaves them to the default."""
        name = name if name in SNOWBALLS else ""
        if name not in self._methods:
            self._methods[name] = Snowball(name, self.views) if name else PairAgreement(self.views)
        return self._methods[name]

    def lexicon(self) -> Lexicon:
        return read_lexicon(self.db, self.corpus, self.entries, self.index_of)

    def types(self) -> Types:
        return Types(self.labels, self.terms.entries + self.entries, connection.coupling(self.db))

    def text(self, item: int) -> str:
        return ARROW.join(self.corpus.pair(item))

    def held_pairs(self) -> Iterator[tuple[Entry, int]]:
        """Yield the pairs that some relation holds and the corpus has, oldest first."""
        for entry in self.entries:
            is_held = entry.kind == "pair" and entry.status in HELD
            if is_held and (item := self.index_of(entry)) is not None:
                yield entry, item

    def vouching(self, term_labels: list[str], terms: TermCorpus | ScoredTerms) -> np.ndarray:
        """Labels by terms: the score of the best pair that has the term in a slot of that label."""
        lexicon, slots = self.lexicon(), self.types().labels
        found = np.zeros((len(term_labels), terms.size), np.float32)
        for entry, item in self.held_pairs():
            row = self.labels.index(entry.label)
            score = 1 if lexicon.items[row, item] == Status.GIVEN else lexicon.confidence[row, item]
            for label, key in zip(slots[2 * row :], entry.key.split("\t"), strict=False):
                if label in term_labels and (term := terms.find(key)) is not None:
                    place = term_labels.index(label), term
                    found[place] = max(found[place], score)
        return found

    def _find(self, kind: str, key: str) -> int | None:
        if kind == "pair":
            (number,) = self.corpus.items_for([sides_of(key, "\t")])
        else:
            (number,) = self.corpus.patterns.columns_for([parse_pair_pattern(key)])
        return None if number < 0 else int(number)


def pair_step(relations: LoadedPairs, lexicon: Lexicon, method_name: str, quota: Quota) -> Step:
    most = quota.given(lexicon.most_promoted)
    withdrawn = list(_vanished(relations, lexicon))
    if not relations.corpus.size:
        stop = None if withdrawn else Stop("no sentence of the corpus has two arguments", [])
        return Step(lexicon.labels, withdrawn=withdrawn, stop=stop)
    method = relations.method(method_name)
    chooser = Chooser(relations.views, lexicon, relations.types(), method, most)
    proposal = chooser.proposal()
    findings = PairFindings(relations, chooser, proposal.patterns)
    items = inherited(lexicon, proposal.items)
    withdrawn += [findings.withdrawn_item(c) for c in unprotected(lexicon, proposal, items)]
    if not items and not withdrawn:
        return Step(
            lexicon.labels, stop=nothing_promoted("pair", relations.text, lexicon, proposal)
        )
    return Step(
        lexicon.labels,
        [findings.item(choice) for choice in items],
        [findings.pattern(choice) for choice in proposal.patterns],
        withdrawn + [findings.withdrawn_pattern(c) for c in proposal.withdrawn_patterns],
        [],
        {"pairs_per_iteration": most, "promote_pairs_from": method.promote_from},
    )


class PairFindings(Findings):
    def __init__(
        self, relations: LoadedPairs, chooser: Chooser, new_patterns: list[Choice]
    ) -> None:
        held = {item: entry for entry, item in relations.held_pairs()}
        super().__init__(chooser.lexicon, held, new_patterns)
        self.relations, self.chooser, self.corpus = relations, chooser, relations.corpus

    def item(self, choice: Choice) -> Finding:
        statements = len(self.corpus.statements_of(choice.index_))
        return super().item(choice._replace(detail=choice.detail | {"statements": statements}))

    def _finding(self, name: Name, choice: Choice, status: str) -> Finding:
        detail = choice.detail | {"method": self.chooser.method.name}
        return super()._finding(name, choice._replace(detail=detail), status)

    def _alike(self, choice: Choice) -> dict[str, Any]:
        """Find the member whose wording has most in common with a pair's best statement."""
        label, features = choice.label, self.relations.views.features
        members = np.flatnonzero(
            self.lexicon.members[label, self.corpus.item] & self.corpus.teaches
        )
        if not len(members):
            return {}
        best = [self.chooser.best_statement(label, choice.index_)]
        shared = sum(
            (rows[members] @ rows[best].T).toarray() for rows in (features.path, features.surface)
        )
        nearest = self._held[self.corpus.item[members[np.argmax(shared)]]]
        return {"through": nearest.key, "alike": True}

    def _name(self, item: int) -> Name:
        return identify_pair(*self.corpus.pair(item))

    def _pattern_text(self, pattern: int) -> str:
        return self.relations.pattern_text(pattern)

    def _extracted(self, pattern: int) -> np.ndarray:
        return np.unique(self.corpus.item[self.corpus.patterns.statements_of(pattern)])

    def _seen(self, item: int, pattern: int, most: int) -> tuple[int, list[Place]]:
        found = self.corpus.patterns.statements_of(pattern)
        found = found[(self.corpus.item[found] == item) & self.corpus.teaches[found]]
        places = self.relations.terms.tokens.places(
            self.corpus.statements.extent.where(found[:most])
        )
        return len(found), list(dict.fromkeys(places))


def _vanished(relations: LoadedPairs, lexicon: Lexicon) -> Iterator[Finding]:
    for entry in relations.entries:
        if entry.kind == "pair" and entry.status == PROMOTED:
            item = relations.index_of(entry)
            is_stated = item is not None and lexicon.available[item]
            if not is_stated and not index.is_outside_sample(relations.db, entry.key):
                yield Finding(
                    entry._replace(status=WITHDRAWN), 0.0, {"cause": "it is no longer stated"}
                )
