"""Finding the sentences that show why a term or pattern was promoted."""

import numpy as np

from bootie.loop.method import Choice, Lexicon
from bootie.loop.workspace import Workspace
from bootie.store.log import Support

EXAMPLES_PER_PATTERN = 3
TERMS_PER_PATTERN = 5


class Evidence:
    def __init__(self, workspace: Workspace, lexicon: Lexicon) -> None:
        self.workspace, self.task = workspace, workspace.task
        self.members = lexicon.members
        self.held = workspace.held_terms()
        self.seniority = {item: place for place, item in enumerate(self.held)}

    def for_term(self, choice: Choice) -> list[Support]:
        support = []
        for pattern in choice.support:
            text = self.task.patterns.text(pattern)
            support.append(self._support(text, text, choice.index_, pattern, EXAMPLES_PER_PATTERN))
        return support

    def for_pattern(self, choice: Choice) -> list[Support]:
        """List the oldest terms that the pattern extracts: the shortest way back to a seed."""
        items = np.unique(self.task.item[self.task.patterns.spans_of(choice.index_)])
        known = sorted(items[self.members[choice.label, items]], key=self.seniority.__getitem__)
        return [
            self._support(self.held[item].key, self.held[item].text, item, choice.index_, 1)
            for item in known[:TERMS_PER_PATTERN]
        ]

    def _support(self, key: str, text: str, item: int, pattern: int, most: int) -> Support:
        spans = self.task.patterns.spans_of(pattern)
        spans = np.unique(spans[self.task.item[spans] == item])
        examples = self.workspace.places(self.task.spans.where(spans[:most]))
        return Support(key, text, len(spans), examples)
