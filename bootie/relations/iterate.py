"""The relations' part of an iteration: a method's choices as records, with their evidence."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bootie.entries import PROMOTED, WITHDRAWN
from bootie.loop.findings import Findings, Name
from bootie.loop.iterate import Turn, inherited, nothing_promoted, unprotected
from bootie.loop.method import Choice, Lexicon
from bootie.relations.choose import Chooser
from bootie.relations.workspace import Relations
from bootie.results import Stop
from bootie.seeds import identify_pair
from bootie.store import index
from bootie.store.log import Finding
from bootie.store.texts import Place


def pair_turn(relations: Relations, lexicon: Lexicon, method_name: str, quota: int) -> Turn:
    withdrawn = list(_vanished(relations, lexicon))
    if not relations.task.size:
        stop = None if withdrawn else Stop("no sentence of the corpus has two arguments", [])
        return Turn(lexicon.labels, [], [], withdrawn, [], {}, stop)
    method = relations.method(method_name)
    chooser = Chooser(relations.views, lexicon, relations.types(), method, quota)
    proposal = chooser.proposal()
    findings = PairFindings(relations, chooser, proposal.patterns)
    items = inherited(lexicon, proposal.items)
    withdrawn += [findings.withdrawn_item(c) for c in unprotected(lexicon, proposal, items)]
    if not items and not withdrawn:
        return Turn.stopped(
            lexicon.labels, nothing_promoted("pair", relations.text, lexicon, proposal)
        )
    return Turn(
        lexicon.labels,
        [findings.item(choice) for choice in items],
        [findings.pattern(choice) for choice in proposal.patterns],
        withdrawn + [findings.withdrawn_pattern(c) for c in proposal.withdrawn_patterns],
        [],
        {"pairs_per_iteration": quota, "promote_pairs_from": method.promote_from},
        None,
    )


class PairFindings(Findings):
    def __init__(self, relations: Relations, chooser: Chooser, new_patterns: list[Choice]) -> None:
        held = {item: entry for entry, item in relations.held_pairs()}
        super().__init__(chooser.lexicon, held, new_patterns)
        self.relations, self.chooser, self.task = relations, chooser, relations.task

    def item(self, choice: Choice) -> Finding:
        statements = len(self.task.statements_of(choice.index_))
        return super().item(choice._replace(detail=choice.detail | {"statements": statements}))

    def _finding(self, name: Name, choice: Choice, status: str) -> Finding:
        detail = choice.detail | {"method": self.chooser.method.name}
        return super()._finding(name, choice._replace(detail=detail), status)

    def _alike(self, choice: Choice) -> dict[str, Any]:
        """Find the member whose wording has most in common with a pair's best statement."""
        label, features = choice.label, self.relations.views.features
        members = np.flatnonzero(self.lexicon.members[label, self.task.item] & self.task.teaches)
        if not len(members):
            return {}
        best = [self.chooser.best_statement(label, choice.index_)]
        shared = sum(
            (rows[members] @ rows[best].T).toarray() for rows in (features.path, features.surface)
        )
        nearest = self._held[self.task.item[members[np.argmax(shared)]]]
        return {"through": nearest.key, "alike": True}

    def _name(self, item: int) -> Name:
        return identify_pair(*self.task.pair(item))

    def _pattern_text(self, pattern: int) -> str:
        return self.relations.pattern_text(pattern)

    def _extracted(self, pattern: int) -> np.ndarray:
        return np.unique(self.task.item[self.task.patterns.statements_of(pattern)])

    def _seen(self, item: int, pattern: int, most: int) -> tuple[int, list[Place]]:
        found = self.task.patterns.statements_of(pattern)
        found = found[(self.task.item[found] == item) & self.task.teaches[found]]
        places = self.relations.terms.tokens.places(self.task.statements.extent.where(found[:most]))
        return len(found), list(dict.fromkeys(places))


def _vanished(relations: Relations, lexicon: Lexicon) -> Iterator[Finding]:
    for entry in relations.entries:
        if entry.kind == "pair" and entry.status == PROMOTED:
            item = relations.index_of(entry)
            is_stated = item is not None and lexicon.available[item]
            if not is_stated and not index.is_outside_sample(relations.db, entry.key):
                yield Finding(
                    entry._replace(status=WITHDRAWN), 0.0, {"cause": "it is no longer stated"}
                )
