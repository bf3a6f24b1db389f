"""The relations' part of an iteration: a method's choices as records, with their evidence."""

from collections.abc import Iterator

import numpy as np

from bootie.entries import PROMOTED, WITHDRAWN, Entry
from bootie.loop.findings import EXAMPLES_PER_PATTERN, TERMS_PER_PATTERN, resting_on
from bootie.loop.iterate import Turn, inherited, nothing_promoted, unprotected
from bootie.loop.method import Choice, Lexicon, Standing, holds
from bootie.relations.choose import Chooser
from bootie.relations.workspace import Relations
from bootie.results import Stop
from bootie.seeds import identify_pair
from bootie.store import index
from bootie.store.log import Finding, Support


def pair_turn(relations: Relations, lexicon: Lexicon, method_name: str, quota: int) -> Turn:
    withdrawn = list(_vanished(relations, lexicon))
    if not relations.task.size:
        stop = None if withdrawn else Stop("no sentence of the corpus has two arguments", [])
        return Turn(lexicon.labels, [], [], withdrawn, [], {}, stop)
    method = relations.method(method_name)
    chooser = Chooser(relations.views, lexicon, relations.types(), method, quota)
    proposal = chooser.proposal()
    findings = _Findings(relations, chooser, proposal.patterns)
    items = inherited(lexicon, proposal.items)
    withdrawn += [findings.of_pair(c, WITHDRAWN) for c in unprotected(lexicon, proposal, items)]
    if not items and not withdrawn:
        return Turn.stopped(
            lexicon.labels, nothing_promoted("pair", relations.text, lexicon, proposal)
        )
    return Turn(
        lexicon.labels,
        [findings.promoted_pair(choice) for choice in items],
        [findings.promoted_pattern(choice) for choice in proposal.patterns],
        withdrawn + [findings.of_pattern(c, WITHDRAWN) for c in proposal.withdrawn_patterns],
        [],
        {"pairs_per_iteration": quota, "promote_pairs_from": method.promote_from},
        None,
    )


class _Findings:
    def __init__(self, relations: Relations, chooser: Chooser, new_patterns: list[Choice]) -> None:
        self.relations, self.chooser = relations, chooser
        self.task, self.lexicon = relations.task, chooser.lexicon
        self._held = {item: entry for entry, item in relations.held_pairs()}
        self._new_patterns = {(choice.label, choice.index_) for choice in new_patterns}

    def promoted_pair(self, choice: Choice) -> Finding:
        item, label, best = choice.index_, choice.label, choice.support[0]
        texts = map(self.relations.pattern_text, choice.support)
        support = [
            self._support(text, text, item, pattern, EXAMPLES_PER_PATTERN)
            for text, pattern in zip(texts, choice.support, strict=True)
        ]
        # A pattern that is not promoted has no record, so the way back to a seed is kept here.
        if not (holds(self.lexicon.patterns[label, best]) or (label, best) in self._new_patterns):
            if sharing := self._oldest_pairs(label, best):
                choice = choice._replace(detail=choice.detail | {"through": sharing[0][1].key})
            elif nearest := self._nearest_pair(label, item):
                choice = choice._replace(
                    detail=choice.detail | {"through": nearest.key, "alike": True}
                )
        choice = choice._replace(
            detail=choice.detail | {"statements": len(self.task.statements_of(item))}
        )
        behind = {
            e.key for pattern in choice.support for _, e in self._oldest_pairs(label, pattern)
        }
        has_given = (self.lexicon.patterns[label, choice.support] == Standing.GIVEN).any()
        choice = resting_on(choice, [] if has_given else list(behind))
        return self.of_pair(choice, PROMOTED)._replace(support=support)

    def promoted_pattern(self, choice: Choice) -> Finding:
        support = [
            self._support(entry.key, entry.text, item, choice.index_, 1)
            for item, entry in self._oldest_pairs(choice.label, choice.index_)
        ]
        return self.of_pattern(choice, PROMOTED)._replace(support=support)

    def of_pair(self, choice: Choice, status: str) -> Finding:
        return self._finding(identify_pair(*self.task.pair(choice.index_)), choice, status)

    def of_pattern(self, choice: Choice, status: str) -> Finding:
        text = self.relations.pattern_text(choice.index_)
        return self._finding(("pattern", text, text), choice, status)

    def _finding(self, name: tuple, choice: Choice, status: str) -> Finding:
        entry = Entry._make((*name, self.lexicon.labels[choice.label], status, ""))
        detail = choice.detail | {"method": self.chooser.method.name}
        return Finding(entry, round(float(choice.score), 4), detail)

    def _oldest_pairs(self, label: int, pattern: int) -> list[tuple[int, Entry]]:
        extracted = set(self.task.item[self.task.patterns.statements_of(pattern)].tolist())
        found = [
            (i, e)
            for i, e in self._held.items()
            if i in extracted and self.lexicon.members[label, i]
        ]
        return found[:TERMS_PER_PATTERN]

    def _nearest_pair(self, label: int, item: int) -> Entry | None:
        """Find the member whose wording has most in common with a pair's best statement."""
        members = np.flatnonzero(self.lexicon.members[label, self.task.item] & self.task.teaches)
        best, features = [self.chooser.best_statement(label, item)], self.relations.views.features
        shared = sum(
            (rows[members] @ rows[best].T).toarray() for rows in (features.path, features.surface)
        )
        return self._held[self.task.item[members[np.argmax(shared)]]] if len(members) else None

    def _support(self, key: str, text: str, item: int, pattern: int, most: int) -> Support:
        found = self.task.patterns.statements_of(pattern)
        found = found[(self.task.item[found] == item) & self.task.teaches[found]]
        examples = self.relations.terms.tokens.places(
            self.task.statements.extent.where(found[:most])
        )
        return Support(key, text, len(found), list(dict.fromkeys(examples)))


def _vanished(relations: Relations, lexicon: Lexicon) -> Iterator[Finding]:
    if index.left_out(relations.db):  # The rest of the corpus may state what the sample does not.
        return
    for entry in relations.entries:
        if entry.kind == "pair" and entry.status == PROMOTED:
            item = relations.index_of(entry)
            if item is None or not lexicon.available[item]:
                yield Finding(
                    entry._replace(status=WITHDRAWN), 0.0, {"cause": "it is no longer stated"}
                )
