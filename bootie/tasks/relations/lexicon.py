"""A project's pairs in memory, and their part of an iteration."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any, Self

import numpy as np

from bootie.entries import (
    ARROW,
    DEFAULT_METHOD,
    GIVEN,
    HELD,
    PROMOTED,
    REJECTED,
    WITHDRAWN,
    Entry,
    held_labels,
)
from bootie.loop.findings import Findings, Name
from bootie.loop.iteration import Quota, Step, inherited, nothing_promoted, unprotected
from bootie.loop.lexicon import Choice, Lexicon, read_lexicon
from bootie.models.defaults import ENTAILMENT, language_of
from bootie.models.embeddings import NO_ENCODER
from bootie.patterns.pair_notation import parse_pair_pattern
from bootie.results import Stop
from bootie.seeds import identify_pair
from bootie.store import connection, index, log
from bootie.store.log import Finding
from bootie.store.texts import Place
from bootie.tasks.relations.chooser import Chooser, Scores
from bootie.tasks.relations.corpus import PairCorpus, pair_corpus, sides_of
from bootie.tasks.relations.guidance import Guidance
from bootie.tasks.relations.hypotheses import Infer
from bootie.tasks.relations.scored import ScoredPairs
from bootie.tasks.relations.snowball import Snowball
from bootie.tasks.relations.types import Types
from bootie.tasks.terms.agreement import PROMOTE_FROM, WITHDRAW_BELOW
from bootie.tasks.terms.corpus import TermCorpus
from bootie.tasks.terms.lexicon import LoadedTerms
from bootie.tasks.terms.methods import SNOWBALLS, STRICT
from bootie.tasks.terms.scored import ScoredTerms


class LoadedPairs:
    def __init__(self, terms: LoadedTerms) -> None:
        self.terms, self.db = terms, terms.db
        self._basis: object = None
        self._plain: PairCorpus | None = None
        self._scored: ScoredPairs | None = None

    def refreshed(self) -> Self:
        """Catch up with the workspace for terms, which has caught up with the store."""
        self.entries, self.labels = self.terms.relational, held_labels(self.terms.relational)
        self.coupling = connection.coupling(self.db)
        self.guidance = [Guidance.of(label, self.entries, self.coupling) for label in self.labels]
        given, slots = [e for e in self.terms.entries if e.status in GIVEN], self.types().labels
        self._labelled = [
            sorted(e.text for e in given if (e.kind, e.label) == ("term", label)) for label in slots
        ]
        if (basis := (self.terms.tokens, self.guidance, self._labelled)) != self._basis:
            self._basis, self._plain, self._scored = basis, None, None
        return self

    @property
    def plain(self) -> PairCorpus:
        """The corpus with the arguments that rules find, and the user's own."""
        if self._plain is None:
            own = [entry for entry in self.entries if entry.status in (*GIVEN, REJECTED)]
            self._plain = pair_corpus(self.terms.corpus, own)
        return self._plain

    @property
    def scored(self) -> ScoredPairs:
        if self._scored is None:
            terms = self.terms
            states = terms.states if terms.embed else None
            self._scored = ScoredPairs(
                terms.corpus, self.plain, self.guidance, self._labelled, states, self.infer
            )
            self._plain = None  # It is large, and seldom wanted again.
        return self._scored

    @property
    def infer(self) -> Infer | None:
        """The entailment model is English. A project with no encoder must work offline."""
        from bootie.models.entailment import load_entailment

        embeddings = self.terms.embeddings
        if not self.terms.embed or language_of(embeddings.settings["model"]) != "en":
            return None
        model = load_entailment()
        return partial(model, kept=embeddings) if model else None

    def chooser(self, method: str, quota: Quota, also: Entry | None = None) -> Chooser:
        """Score the pairs by a method. One that is only for terms leaves them to the default."""
        corpus = self.plain if method in SNOWBALLS else self.scored.corpus
        lexicon = read_lexicon(self.db, corpus, self.entries, partial(index_in, corpus))
        most = quota.given(lexicon.most_promoted)
        if method in SNOWBALLS:
            scores = Snowball(method, corpus, self.terms.embed).scores(lexicon, self.guidance)
        else:
            item = also and index_in(corpus, also)
            scores = self._by_default(lexicon, most, method, -1 if item is None else item)
        return Chooser(scores, lexicon, self.types(), most)

    def types(self) -> Types:
        return Types(self.labels, self.terms.entries + self.entries, self.coupling)

    def _by_default(self, lexicon: Lexicon, quota: int, method: str, also: int) -> Scores:
        scored, is_strict = self.scored, method == STRICT
        return Scores(
            STRICT if is_strict else DEFAULT_METHOD,
            scored.corpus,
            scored.scores(lexicon, quota, is_strict, also),
            PROMOTE_FROM,
            WITHDRAW_BELOW,
            [judge.profile.guidance.is_symmetric for judge in scored.judges],
            detail=lambda label, statement: scored.judges[label].detail(statement),
        )

    def vouching(self, term_labels: list[str], terms: TermCorpus | ScoredTerms) -> np.ndarray:
        """Labels by terms: the score of the best pair that has the term in a slot of that label."""
        slots, scores = self.types().labels, log.promotion_scores(self.db, DEFAULT_METHOD)
        found = np.zeros((len(term_labels), terms.size), np.float32)
        for entry in (e for e in self.entries if e.kind == "pair" and e.status in HELD):
            score = 1 if entry.status in GIVEN else scores.get(("pair", entry.key, entry.label), 0)
            own = slots[2 * self.labels.index(entry.label) :]
            for label, key in zip(own, entry.key.split("\t"), strict=False):
                if label in term_labels and (term := terms.find(key)) is not None:
                    place = term_labels.index(label), term
                    found[place] = max(found[place], score)
        return found


def index_in(corpus: PairCorpus, entry: Entry) -> int | None:
    """Return the item or pattern that an entry names, if the corpus has it."""
    if entry.kind == "pair":
        (number,) = corpus.items_for([sides_of(entry.key, "\t")])
    else:
        (number,) = corpus.patterns.columns_for([parse_pair_pattern(entry.key)])
    return None if number < 0 else int(number)


def pair_step(relations: LoadedPairs, method: str, quota: Quota) -> Step:
    chooser = relations.chooser(method, quota)
    corpus, lexicon, proposal = chooser.corpus, chooser.lexicon, chooser.proposal()
    findings = PairFindings(relations, chooser, proposal.patterns)
    items, withdrawn = inherited(lexicon, proposal.items), list(_vanished(relations, chooser))
    withdrawn += [findings.withdrawn_item(c) for c in unprotected(lexicon, proposal, items)]
    if not items and not withdrawn:
        stop = nothing_promoted("pair", lambda n: ARROW.join(corpus.pair(n)), lexicon, proposal)
        if not corpus.size:
            stop = Stop("no sentence of the corpus has two arguments", [])
        return Step(lexicon.labels, stop=stop)
    return Step(
        lexicon.labels,
        [findings.item(choice) for choice in items],
        [findings.pattern(choice) for choice in proposal.patterns],
        withdrawn + [findings.withdrawn_pattern(c) for c in proposal.withdrawn_patterns],
        [],
        {
            "pairs_per_iteration": chooser.quota,
            "promote_pairs_from": chooser.scores.promote_from,
            "entailment": ENTAILMENT if method not in SNOWBALLS and relations.infer else NO_ENCODER,
        },
    )


class PairFindings(Findings):
    def __init__(
        self, relations: LoadedPairs, chooser: Chooser, new_patterns: list[Choice]
    ) -> None:
        pairs = (e for e in relations.entries if e.kind == "pair" and e.status in HELD)
        held = {n: entry for entry in pairs if (n := index_in(chooser.corpus, entry)) is not None}
        super().__init__(chooser.lexicon, held, new_patterns)
        self.relations, self.chooser, self.corpus = relations, chooser, chooser.corpus
        self._texts = cache(lambda pattern: str(self.corpus.patterns.pattern(pattern)))

    def item(self, choice: Choice) -> Finding:
        statements = len(self.corpus.statements_of(choice.index_))
        return super().item(choice._replace(detail=choice.detail | {"statements": statements}))

    def _finding(self, name: Name, choice: Choice, status: str) -> Finding:
        detail = choice.detail | {"method": self.chooser.scores.method}
        return super()._finding(name, choice._replace(detail=detail), status)

    def _alike(self, choice: Choice) -> dict[str, Any]:
        """Find the member that has most words in common with a pair's best statement."""
        corpus, label = self.corpus, choice.label
        members = np.flatnonzero(self.lexicon.members[label, corpus.item] & corpus.teaches)
        if not len(members):
            return {}
        best, between = self.chooser.best_statement(label, choice.index_), corpus.statements.between
        is_shared = np.isin(
            corpus.tokens.word, corpus.tokens.word[between.start[best] : between.end[best]]
        )
        likeness = between.where(members).total(is_shared) - corpus.statements.looseness[members]
        return {"through": self._held[corpus.item[members[likeness.argmax()]]].key, "alike": True}

    def _name(self, item: int) -> Name:
        return identify_pair(*self.corpus.pair(item))

    def _pattern_text(self, pattern: int) -> str:
        return self._texts(pattern)

    def _extracted(self, pattern: int) -> np.ndarray:
        return np.unique(self.corpus.item[self.corpus.patterns.statements_of(pattern)])

    def _seen(self, item: int, pattern: int, most: int) -> tuple[int, list[Place]]:
        found = self.corpus.patterns.statements_of(pattern)
        found = found[(self.corpus.item[found] == item) & self.corpus.teaches[found]]
        places = self.relations.terms.tokens.places(
            self.corpus.statements.extent.where(found[:most])
        )
        return len(found), list(dict.fromkeys(places))


def _vanished(relations: LoadedPairs, chooser: Chooser) -> Iterator[Finding]:
    for entry in relations.entries:
        if entry.kind == "pair" and entry.status == PROMOTED:
            item = index_in(chooser.corpus, entry)
            is_stated = item is not None and chooser.lexicon.available[item]
            if not is_stated and not index.is_outside_sample(relations.db, entry.key):
                cause = "it is no longer stated, or its terms are no longer taken for whole"
                yield Finding(entry._replace(status=WITHDRAWN), 0.0, {"cause": cause})
