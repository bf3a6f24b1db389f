"""Turning a method's choices into records: words in place of indices, with their evidence."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any

import numpy as np

from bootie.entries import PROMOTED, WITHDRAWN, Entry, Kind
from bootie.loop.lexicon import Choice, Lexicon, Status, holds
from bootie.store.log import Finding, Support
from bootie.store.texts import Place

EXAMPLES_PER_PATTERN = 3
TERMS_PER_PATTERN = 5

Name = tuple[Kind, str, str]  # With its key and its text.


class Findings(ABC):
    """The same for terms and for pairs, but for how each is named and where it is seen."""

    def __init__(
        self, lexicon: Lexicon, held: dict[int, Entry], new_patterns: list[Choice]
    ) -> None:
        self.lexicon, self._held = lexicon, held
        self._seniority = {item: place for place, item in enumerate(held)}
        self._new_patterns = {(choice.label, choice.index_) for choice in new_patterns}
        self._known = cache(self._oldest_members)

    def item(self, choice: Choice) -> Finding:
        item, support = choice.index_, []
        for pattern in choice.support:
            text = self._pattern_text(pattern)
            support.append(Support(text, text, *self._seen(item, pattern, EXAMPLES_PER_PATTERN)))
        detail = dict(choice.detail)
        if (nearest := detail.pop("nearest", None)) is not None:
            # It rests on the seeds alone, and on no other find.
            detail |= {"through": self._held[nearest].key, "alike": True}
        elif choice.support:
            detail |= self._grounds(choice)
        support = support or self._own_context(choice)
        finding = self._finding(self._name(item), choice._replace(detail=detail), PROMOTED)
        return finding._replace(support=support)

    def _grounds(self, choice: Choice) -> dict[str, Any]:
        """Name the known items that an item's patterns lead back to."""
        label, best = choice.label, choice.support[0]
        grounds: dict[str, Any] = {}
        # A pattern that is not promoted has no record, so the way back to a seed is kept here.
        if not (holds(self.lexicon.patterns[label, best]) or (label, best) in self._new_patterns):
            terms = self._known(label, best)
            grounds = {"through": self._held[terms[0]].key} if terms else self._alike(choice)
        behind = {term for pattern in choice.support for term in self._known(label, pattern)}
        has_given = (self.lexicon.patterns[label, choice.support] == Status.GIVEN).any()
        if not has_given and 0 < len(behind) < TERMS_PER_PATTERN:
            return grounds | {"rests_on": sorted(self._held[term].key for term in behind)}
        return grounds

    def _own_context(self, choice: Choice) -> list[Support]:
        """Give evidence for an item that has no pattern in common with a member."""
        return []

    def pattern(self, choice: Choice) -> Finding:
        support = [
            Support(
                self._held[item].key, self._held[item].text, *self._seen(item, choice.index_, 1)
            )
            for item in self._known(choice.label, choice.index_)
        ]
        text = self._pattern_text(choice.index_)
        return self._finding(("pattern", text, text), choice, PROMOTED)._replace(support=support)

    def withdrawn_item(self, choice: Choice) -> Finding:
        return self._finding(self._name(choice.index_), choice, WITHDRAWN)

    def withdrawn_pattern(self, choice: Choice) -> Finding:
        text = self._pattern_text(choice.index_)
        return self._finding(("pattern", text, text), choice, WITHDRAWN)

    def _finding(self, name: Name, choice: Choice, status: str) -> Finding:
        entry = Entry(*name, self.lexicon.labels[choice.label], status)
        return Finding(entry, round(float(choice.score), 4), choice.detail)

    def _oldest_members(self, label: int, pattern: int) -> list[int]:
        """List the first members that a pattern extracts: the shortest way back to a seed."""
        items = self._extracted(pattern)
        members = items[self.lexicon.members[label, items]].tolist()
        return sorted(members, key=self._seniority.__getitem__)[:TERMS_PER_PATTERN]

    def _alike(self, choice: Choice) -> dict[str, Any]:
        """Give another way back to a seed, for an item whose best pattern extracts no member."""
        return {}

    @abstractmethod
    def _name(self, item: int) -> Name: ...

    @abstractmethod
    def _pattern_text(self, pattern: int) -> str: ...

    @abstractmethod
    def _extracted(self, pattern: int) -> np.ndarray:
        """Return a pattern's items, each once."""

    @abstractmethod
    def _seen(self, item: int, pattern: int, most: int) -> tuple[int, list[Place]]:
        """Count the times that a pattern extracts an item, and give the first few places."""
