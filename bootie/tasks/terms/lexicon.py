"""A project's terms in memory, and their part of an iteration."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from sqlite_utils import Database

from bootie.entries import (
    GIVEN,
    HELD,
    PROMOTED,
    SEED,
    WITHDRAWN,
    Entry,
    held_labels,
    is_expression,
    is_relational,
)
from bootie.loop.findings import EXAMPLES_PER_PATTERN, Findings, Name
from bootie.loop.iteration import Quota, Step, nothing_promoted, permitted
from bootie.loop.lexicon import Choice, Lexicon, Method, read_lexicon
from bootie.loop.loaded import Loaded
from bootie.models.states import States
from bootie.patterns.notation import parse_pattern
from bootie.results import Stop
from bootie.store import connection, index
from bootie.store.log import Finding, Support
from bootie.store.texts import Place
from bootie.tasks.terms.corpus import TermCorpus
from bootie.tasks.terms.methods import is_default, load_method
from bootie.tasks.terms.scored import READ_TOKENS, ScoredTerms
from bootie.text.hashes import among
from bootie.text.words import term_key


class LoadedTerms(Loaded):
    corpus: TermCorpus
    relational: list[Entry]  # The pairs and their patterns, which are not among `entries`.

    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self._given: list[Entry] | None = None
        self._methods: dict[str, Method[Any]] = {}
        self._scored: ScoredTerms | None = None
        self._basis: object = None  # The labels and rivals that `_scored` is for.
        self.states = States(self.embeddings)

    def refresh(self, *, exactly: bool = True) -> None:
        """Unless `exactly`, a decision on a term does not make the corpus be built again."""
        super().refresh()
        self.relational = [entry for entry in self.entries if is_relational(*entry[:2])]
        self.entries = [entry for entry in self.entries if not is_relational(*entry[:2])]
        given = sorted(entry for entry in self.entries if entry.status in GIVEN)
        changed = set(given) ^ set(self._given or ())
        if self._given is None or any(exactly or entry.status == SEED for entry in changed):
            earlier = None if self._given is None else self.corpus
            corpus = self.corpus = TermCorpus.for_entries(self.tokens, given, earlier)
            self._find_pattern = cache(lambda key: corpus.patterns.find(parse_pattern(key)))
            self._given, self._scored = given, None

    @property
    def held(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "term" and entry.status in HELD]

    def method(self, name: str) -> Method[Any]:
        if name not in self._methods:
            self._methods[name] = load_method(name)
        return self._methods[name]

    def items(self, method: str) -> TermCorpus | ScoredTerms:
        """Return what a method chooses from. The default finds its own candidates."""
        return self.scored() if is_default(method) and len(self.tokens) else self.corpus

    def scored(self) -> ScoredTerms:
        labels, rivals = self._labels()
        if self._scored is None or self._basis != (labels, rivals.tolist()):
            self._scored, self._basis = self.score(READ_TOKENS), (labels, rivals.tolist())
        self._scored.include(self.entries)
        return self._scored

    def score(self, read_tokens: int) -> ScoredTerms:
        """Score the terms afresh, having read about so much of the text."""
        self._scored, states = None, self.states if self.embed else None
        scored = ScoredTerms(self.corpus, self.entries, *self._labels(), states, read_tokens)
        scored.include(self.entries)
        return scored

    def lexicon(self, method: str) -> Lexicon:
        return self.lexicon_of(self.items(method))

    def lexicon_of(self, items: TermCorpus | ScoredTerms) -> Lexicon:
        def index_of(entry: Entry) -> int | None:
            if entry.kind == "term":
                return items.find(entry.key)
            return None if is_expression(entry) else self._find_pattern(entry.key)

        return read_lexicon(self.db, items, self.entries, index_of)

    def save_vectors(self) -> None:
        self.embeddings.save()
        self.states.save()

    def _labels(self) -> tuple[list[str], np.ndarray]:
        """Return the labels, and which are rivals."""
        labels, coupling = held_labels(self.entries), connection.coupling(self.db)
        return labels, np.array([[coupling.excludes(a, b) for b in labels] for a in labels])

    def _forget(self) -> None:
        self._given, self._methods, self.states = None, {}, States(self.embeddings)


def term_step(loaded: LoadedTerms, lexicon: Lexicon, method_name: str, quota: Quota) -> Step:
    corpus, method = loaded.items(method_name), loaded.method(method_name)
    if not corpus.size:
        vanished = list(_vanished(loaded, corpus, np.zeros(0, bool)))
        stop = None if vanished else Stop("the corpus has no candidate", [])
        return Step(lexicon.labels, withdrawn=vanished, stop=stop)
    most = quota.given(lexicon.most_promoted)
    proposal = method.propose(corpus, lexicon, most)
    kept, has_mention = permitted(corpus, lexicon, proposal)

    findings = TermFindings(loaded, corpus, lexicon, kept.patterns)
    withdrawn = [findings.withdrawn_item(choice) for choice in kept.withdrawn_items]
    withdrawn += _vanished(loaded, corpus, has_mention)
    if not kept.items and not withdrawn:
        return Step(lexicon.labels, stop=nothing_promoted("term", corpus.text, lexicon, proposal))
    return Step(
        lexicon.labels,
        [findings.item(choice) for choice in kept.items],
        [findings.pattern(choice) for choice in kept.patterns],
        withdrawn + [findings.withdrawn_pattern(choice) for choice in kept.withdrawn_patterns],
        [findings.withdrawn_item(choice) for choice in kept.doubted_seeds],
        method.settings | {"per_iteration": most},
    )


def _vanished(
    loaded: LoadedTerms, corpus: TermCorpus | ScoredTerms, has_mention: np.ndarray
) -> Iterator[Finding]:
    mentioned = cache(lambda: set(loaded.corpus.held_mentions(loaded.held)[0]))
    for entry in loaded.held:
        if entry.status == PROMOTED:
            item = corpus.find(entry.key)
            if item is None and (
                entry.key in mentioned() or index.is_outside_sample(loaded.db, entry.key)
            ):
                continue
            if item is None or not has_mention[item]:
                cause = "no longer occurs" if item is None else "only occurs inside longer terms"
                yield Finding(entry._replace(status=WITHDRAWN), 0.0, {"cause": f"it {cause}"})


class TermFindings(Findings):
    def __init__(
        self,
        loaded: LoadedTerms,
        items: TermCorpus | ScoredTerms,
        lexicon: Lexicon,
        new_patterns: list[Choice],
    ) -> None:
        held = {item: entry for entry in loaded.held if (item := items.find(entry.key)) is not None}
        super().__init__(lexicon, held, new_patterns)
        self.tokens, self.corpus, self._items = loaded.tokens, loaded.corpus, items
        self._texts = cache(self.corpus.patterns.text)
        self._expressions = [e for e in loaded.entries if is_expression(e) and e.status in GIVEN]
        self._matches = cache(self.corpus.extracted)

    def _own_context(self, choice: Choice) -> list[Support]:
        """Give the regex seed that it matches, or else the words around its best mention."""
        assert isinstance(self._items, ScoredTerms)
        spans = self._items.best_mentions(choice.label, choice.index_)[0]
        for entry in self._expressions:
            own = spans.where(among(spans.code, self._matches(entry.key).code))
            if own.size and entry.label == self.lexicon.labels[choice.label]:
                shown = self.tokens.places(own.where(np.arange(own.size)[:EXAMPLES_PER_PATTERN]))
                return [Support(entry.key, entry.text, own.size, shown)]
        best = spans.where(np.arange(1))
        text = str(self.corpus.contexts.around(best.start[0], best.end[0]))
        return [Support(text, text, 1, self.tokens.places(best))]

    def _name(self, item: int) -> Name:
        text = self._items.text(item)
        return "term", term_key(text), text

    def _pattern_text(self, pattern: int) -> str:
        return self._texts(pattern)

    def _extracted(self, pattern: int) -> np.ndarray:
        counts = self.corpus.patterns.by_pattern
        return counts.indices[counts.indptr[pattern] : counts.indptr[pattern + 1]]

    def _seen(self, item: int, pattern: int, most: int) -> tuple[int, list[Place]]:
        spans = self.corpus.patterns.spans_of(pattern)
        spans = np.unique(spans[self.corpus.item[spans] == item])
        return len(spans), self.tokens.places(self.corpus.spans.where(spans[:most]))
