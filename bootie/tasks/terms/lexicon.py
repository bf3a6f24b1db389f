"""A project's terms in memory, and their part of an iteration."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from sqlite_utils import Database

from bootie.entries import (
    GIVEN,
    HELD,
    PROMOTED,
    SEED,
    WITHDRAWN,
    Entry,
    is_relational,
)
from bootie.loop.findings import Findings, Name
from bootie.loop.iteration import Quota, Step, nothing_promoted, permitted
from bootie.loop.lexicon import Choice, Lexicon, Method, read_lexicon
from bootie.loop.loaded import Loaded
from bootie.patterns.notation import parse_pattern
from bootie.results import Stop
from bootie.store import index
from bootie.store.log import Finding
from bootie.store.texts import Place
from bootie.tasks.terms.corpus import TermCorpus
from bootie.tasks.terms.methods import load_method
from bootie.text.words import term_key


class LoadedTerms(Loaded):
    corpus: TermCorpus
    relational: list[Entry]  # The pairs and their patterns, which are not among `entries`.
    _find_item: Callable[[str], int | None]
    _find_pattern: Callable[[str], int | None]

    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self._methods: dict[str, Method[TermCorpus]] = {}
        self._given: list[Entry] | None = None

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
            self._find_item = cache(corpus.find)
            self._find_pattern = cache(lambda key: corpus.patterns.find(parse_pattern(key)))
            self._given = given

    def method(self, name: str) -> Method[TermCorpus]:
        if name not in self._methods:
            self._methods[name] = load_method(name, self.embed)
        return self._methods[name]

    def index_of(self, entry: Entry) -> int | None:
        """Return the item or pattern that an entry names, if the corpus has it."""
        return (self._find_item if entry.kind == "term" else self._find_pattern)(entry.key)

    def lexicon(self) -> Lexicon:
        return read_lexicon(self.db, self.corpus, self.entries, self.index_of)

    def held_terms(self) -> dict[int, Entry]:
        """Return the terms that some label holds, by item."""
        held = (entry for entry in self.entries if entry.kind == "term" and entry.status in HELD)
        return {item: entry for entry in held if (item := self.index_of(entry)) is not None}

    def _forget(self) -> None:
        self._given, self._methods = None, {}


def term_step(loaded: LoadedTerms, lexicon: Lexicon, method_name: str, quota: Quota) -> Step:
    corpus, method = loaded.corpus, loaded.method(method_name)
    if not corpus.size:
        return Step(lexicon.labels, stop=Stop("the corpus has no candidate", []))
    most = quota.given(lexicon.most_promoted)
    proposal = method.propose(corpus, lexicon, most)
    kept, has_mention = permitted(corpus, lexicon, proposal)

    findings = TermFindings(loaded, lexicon, kept.patterns)
    withdrawn = [findings.withdrawn_item(choice) for choice in kept.withdrawn_items]
    withdrawn += _vanished(loaded, has_mention)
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


def _vanished(loaded: LoadedTerms, has_mention: np.ndarray) -> Iterator[Finding]:
    for entry in loaded.entries:
        if entry.kind == "term" and entry.status == PROMOTED:
            item = loaded.index_of(entry)
            if item is None and index.is_outside_sample(loaded.db, entry.key):
                continue
            if item is None or not has_mention[item]:
                cause = "no longer occurs" if item is None else "only occurs inside longer terms"
                yield Finding(entry._replace(status=WITHDRAWN), 0.0, {"cause": f"it {cause}"})


class TermFindings(Findings):
    def __init__(self, loaded: LoadedTerms, lexicon: Lexicon, new_patterns: list[Choice]) -> None:
        super().__init__(lexicon, loaded.held_terms(), new_patterns)
        self.tokens, self.corpus = loaded.tokens, loaded.corpus
        self._texts = cache(self.corpus.patterns.text)

    def _name(self, item: int) -> Name:
        text = self.corpus.text(item)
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
