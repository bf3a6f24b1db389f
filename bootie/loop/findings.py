"""Turning a method's choices into records: words in place of indices, with their evidence."""

from functools import cache

import numpy as np

from bootie.corpus.text import term_key
from bootie.entries import PROMOTED, WITHDRAWN, Entry, Kind
from bootie.loop.method import Choice, Lexicon, Standing, holds
from bootie.loop.workspace import Workspace
from bootie.store.log import Finding, Support

EXAMPLES_PER_PATTERN = 3
TERMS_PER_PATTERN = 5


def resting_on(choice: Choice, keys: list[str]) -> Choice:
    """Note the members that all of a choice's patterns depend on, if they are few."""
    if not 0 < len(keys) < TERMS_PER_PATTERN:
        return choice
    return choice._replace(detail=choice.detail | {"rests_on": sorted(keys)})


class Findings:
    def __init__(self, workspace: Workspace, lexicon: Lexicon, new_patterns: list[Choice]) -> None:
        self.workspace, self.task, self.lexicon = workspace, workspace.task, lexicon
        self._held = workspace.held_terms()
        self._seniority = {item: place for place, item in enumerate(self._held)}
        self._new_patterns = {(choice.label, choice.index_) for choice in new_patterns}
        self._pattern_text = cache(self.task.patterns.text)
        self._known_terms = cache(self._oldest_terms)

    def term(self, choice: Choice) -> Finding:
        item, label, support = choice.index_, choice.label, []
        for pattern in choice.support:
            text = self._pattern_text(pattern)
            support.append(self._support(text, text, item, pattern, EXAMPLES_PER_PATTERN))
        # A pattern that is not promoted has no record, so the way back to a seed is kept here.
        best = choice.support[0]
        is_held = holds(self.lexicon.patterns[label, best]) or (label, best) in self._new_patterns
        if not is_held and (terms := self._known_terms(label, best)):
            choice = choice._replace(detail=choice.detail | {"through": self._held[terms[0]].key})
        behind = {term for pattern in choice.support for term in self._known_terms(label, pattern)}
        has_given = (self.lexicon.patterns[label, choice.support] == Standing.GIVEN).any()
        choice = resting_on(choice, [] if has_given else [self._held[term].key for term in behind])
        return self._finding("term", choice, PROMOTED)._replace(support=support)

    def pattern(self, choice: Choice) -> Finding:
        support = [
            self._support(self._held[item].key, self._held[item].text, item, choice.index_, 1)
            for item in self._known_terms(choice.label, choice.index_)
        ]
        return self._finding("pattern", choice, PROMOTED)._replace(support=support)

    def withdrawal(self, kind: Kind, choice: Choice) -> Finding:
        return self._finding(kind, choice, WITHDRAWN)

    def _finding(self, kind: Kind, choice: Choice, status: str) -> Finding:
        if kind == "term":
            text = self.task.text(choice.index_)
            key = term_key(text)
        else:
            text = key = self._pattern_text(choice.index_)
        entry = Entry(kind, key, text, self.lexicon.labels[choice.label], status)
        return Finding(entry, round(float(choice.score), 4), choice.detail)

    def _oldest_terms(self, label: int, pattern: int) -> list[int]:
        """List the first members that a pattern extracts: the shortest way back to a seed."""
        counts = self.task.patterns.by_pattern
        items = counts.indices[counts.indptr[pattern] : counts.indptr[pattern + 1]]
        members = items[self.lexicon.members[label, items]].tolist()
        return sorted(members, key=self._seniority.__getitem__)[:TERMS_PER_PATTERN]

    def _support(self, key: str, text: str, item: int, pattern: int, most: int) -> Support:
        spans = self.task.patterns.spans_of(pattern)
        spans = np.unique(spans[self.task.item[spans] == item])
        examples = self.workspace.tokens.places(self.task.spans.where(spans[:most]))
        return Support(key, text, len(spans), examples)
