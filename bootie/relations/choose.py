"""What to promote and withdraw, whichever method gave the scores."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bootie.loop.agreement.method import RIVAL_LEAD
from bootie.loop.agreement.patterns import MOST_SUPPORT, PatternJudge
from bootie.loop.method import Choice, Lexicon, Proposal, Standing, best_first, holds
from bootie.relations.cues import greatest_in_group
from bootie.relations.scoring import PairMethod, Scores, fitting
from bootie.relations.types import Types
from bootie.relations.views import Rows, Views

REVERSED_FROM = 0.5


def permitted(
    rows: Rows, views: Views, lexicon: Lexicon, types: Types, scores: Scores
) -> np.ndarray:
    """Zero the scores of statements that are ruled out, or have a better reading in their place."""
    statements = rows.task.statements
    allowed = statements.is_fact & types.allows(rows.task)
    found = scores.statements * (allowed & ~fitting(rows, views, lexicon, Standing.REJECTED))
    return found * (found >= greatest_in_group(found, statements.place))


class Chooser:
    def __init__(
        self, views: Views, lexicon: Lexicon, types: Types, method: PairMethod, quota: int
    ) -> None:
        self.task, self.lexicon, self.method, self.quota = views.task, lexicon, method, quota
        self._types = types
        self.allowed = self.task.best(types.allows(self.task))
        self.scores = scores = method.fit(lexicon, types, quota)(views)
        self.by_statement = permitted(views, views, lexicon, types, scores) * self.task.teaches
        self.by_pair = self.task.best(self.by_statement)
        if scores.pairs is not None:
            self.by_pair = scores.pairs * (self.by_pair > 0)
        barred = (lexicon.items == Standing.REJECTED) | (lexicon.items == Standing.WITHDRAWN)
        self._rival = lexicon.best_rival(self.by_pair * ~barred)

    def proposal(self) -> Proposal:
        lexicon, scores = self.lexicon, self.by_pair
        leads = lexicon.open & (scores >= self.method.promote_from) & (scores > self._rival)
        # Direction matters, so a known pair turned round needs more than a fair score.
        leads &= ~lexicon.members[:, self.task.reverse] | (scores >= REVERSED_FROM)
        chosen = [
            (label, item)
            for label, row in enumerate(scores)
            for item in self._within_cardinality(
                label, best_first(row, leads[label], 20 * self.quota)
            )
        ]
        belief = scores.copy()
        for place in chosen:
            belief[place] = 1
        judge = PatternJudge(self.task, lexicon, belief)
        patterns, held = judge.promotions(), holds(lexicon.patterns)
        for choice in patterns:
            held[choice.label, choice.index_] = True
        items = [
            Choice(item, label, scores[label, item], support, self._detail(label, item))
            for label, item in chosen
            if (support := self._support(label, item, held[label], judge.known[label]))
        ]
        considered = np.where(lexicon.open & (scores > 0), scores, np.nan)
        withdrawn = list(self._withdrawals()), judge.withdrawals()
        return Proposal(considered, items, patterns, *withdrawn, obstacle=self.obstacle)

    def obstacle(self, label: int, item: int) -> str:
        """Say what keeps a pair out, unless that is only its score or its turn."""
        score = self.by_pair[label, item]
        if score < self.method.promote_from:
            return ""
        if score <= self._rival[label, item]:
            return f"a rival relation scores it {self._rival[label, item]:.2f}"
        if self.lexicon.members[label, self.task.reverse[item]] and score < REVERSED_FROM:
            return f"it is a known pair turned round, which needs {REVERSED_FROM}"
        if not self._within_cardinality(label, np.array([item])):
            return "one of its terms has its only partner already"
        if not len(self.task.patterns.of(self.best_statement(label, item))):
            return "no pattern fits its best statement"
        return ""

    def best_statement(self, label: int, item: int) -> int:
        own = self.task.statements_of(item)
        return own[self.by_statement[label, own].argmax()]

    def _within_cardinality(self, label: int, ranked: np.ndarray) -> list[int]:
        """Take the best, but give no second partner to a term that may have only one."""
        task = self.task
        chosen: list[int] = []
        sides = self.lexicon.coupling.single_partners(self.lexicon.labels[label])

        def terms(item: int) -> set[tuple[int, int]]:
            first = task.statements_of(item)[0]
            return {(side, int(task.arguments.hashes[task.sides[side][first]])) for side in sides}

        members = np.flatnonzero(self.lexicon.members[label]).tolist() if sides else []
        taken = {(side, pair[side]) for pair in self._types.pairs[label] for side in sides}
        taken.update(*map(terms, members))
        for item in ranked.tolist():
            if len(chosen) < self.quota and taken.isdisjoint(own := terms(item)):
                taken |= own
                chosen.append(item)
        return chosen

    def _support(self, label: int, item: int, held: np.ndarray, known: np.ndarray) -> list[int]:
        """List the held or known patterns of the pair's good statements, and the plainest."""
        table, own = self.task.patterns, self.task.statements_of(item)
        best = table.of(self.best_statement(label, item))
        good = own[self.by_statement[label, own] >= self.method.promote_from]
        patterns = np.unique(np.concatenate([best, *map(table.of, good)]))
        is_plain = table.has_word[patterns] | ~table.has_word[best].any()
        speaks = held[patterns] | (known[patterns] > 0) & is_plain
        speaks |= np.isin(patterns, best) & table.has_word[patterns]
        speaks |= patterns == (best[table.shape[best].argmin()] if len(best) else -1)
        rank = 100 * held[patterns] + np.log1p(known[patterns]) - table.shape[patterns] / 10
        return patterns[best_first(rank, speaks, MOST_SUPPORT)].tolist()

    def _withdrawals(self) -> Iterator[Choice]:
        lexicon, own = self.lexicon, self.by_pair
        fails = (
            (own < self.method.withdraw_below) | (self._rival >= own + RIVAL_LEAD) | ~self.allowed
        )
        for label, item in np.argwhere(
            fails & (lexicon.items == Standing.PROMOTED) & lexicon.available
        ):
            cause = f"the other pairs give it a score of {own[label, item]:.2f}"
            if not self.allowed[label, item]:
                cause = "one of its terms has a label that does not fit"
            elif (rival := self._rival[label, item]) > own[label, item]:
                cause += f", against {rival:.2f} for a rival"
            yield Choice(item, label, own[label, item], [], {"cause": cause})

    def _detail(self, label: int, item: int) -> dict[str, Any]:
        if self.scores.scored is None:
            return {}
        place = np.searchsorted(self.scores.scored, self.best_statement(label, item))
        parts = self.scores.parts.items()
        return {"views": {view: round(float(part[label, place]), 2) for view, part in parts}}
