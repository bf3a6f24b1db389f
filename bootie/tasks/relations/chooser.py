"""Choosing the pairs and patterns to promote and to withdraw, from any method's scores."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from bootie.loop.lexicon import RIVAL_LEAD, Choice, Lexicon, Proposal, Status, best_first, holds
from bootie.loop.patterns import MOST_SUPPORT, PatternJudge
from bootie.tasks.relations.corpus import PairCorpus
from bootie.tasks.relations.types import Types
from bootie.tasks.terms.methods import STRICT

REVERSED_FROM = 0.5
# Annotators leave out so many true pairs that even a faultless pattern seldom scores more.
LEAST_PRECISION, WITHDRAW_PATTERNS_BELOW = 0.6, 0.3


class Scores(NamedTuple):
    """What a method makes of a corpus."""

    method: str
    corpus: PairCorpus
    statements: np.ndarray  # Relations by statements, with 0 for those that were not scored.
    promote_from: float
    withdraw_below: float
    is_symmetric: list[bool]
    pairs: np.ndarray | None = None  # If a pair's score is not just its best statement's.
    #: For a relation and a statement, what to record of how it got its score.
    detail: Callable[[int, int], dict[str, Any]] = lambda label, statement: {}


class PairPatternJudge(PatternJudge):
    """A pattern is as precise as its statements score, whether or not they were promoted."""

    least_precision, withdraw_below = LEAST_PRECISION, WITHDRAW_PATTERNS_BELOW

    def __init__(self, corpus: PairCorpus, lexicon: Lexicon, scores: np.ndarray) -> None:
        super().__init__(corpus, lexicon, corpus.best(scores))
        fits = corpus.patterns.fits
        self.precision = scores @ fits / ((scores > 0).astype(np.float32) @ fits + 0.5)


class Chooser:
    def __init__(self, scores: Scores, lexicon: Lexicon, types: Types, quota: int) -> None:
        self.scores, self.lexicon, self.quota = scores, lexicon, quota
        self.corpus, self._types = scores.corpus, types
        allowed = types.allows(self.corpus)
        self.allowed = self.corpus.best(allowed)
        self.by_statement = scores.statements * allowed
        self.by_pair = self.corpus.best(self.by_statement)
        if scores.pairs is not None:
            self.by_pair = scores.pairs * (self.by_pair > 0)
        barred = (lexicon.items == Status.REJECTED) | (lexicon.items == Status.WITHDRAWN)
        self._rival = lexicon.best_rival(self.by_pair * ~barred)

    def proposal(self) -> Proposal:
        lexicon, scores = self.lexicon, self.by_pair
        leads = lexicon.open & (scores >= self.scores.promote_from) & (scores > self._rival)
        chosen = [
            (label, item)
            for label, row in enumerate(scores)
            for item in self._within_cardinality(
                label, best_first(row, leads[label] & ~self._is_turned(label), 20 * self.quota)
            )
        ]
        judge = PairPatternJudge(self.corpus, lexicon, self.by_statement)
        patterns, held = judge.promotions(self.corpus.patterns.has_word), holds(lexicon.patterns)
        for choice in patterns:
            held[choice.label, choice.index_] = True
        known = self.corpus.count_extracted(lexicon.members)
        items = []
        for label, item in chosen:
            if support := self._support(label, item, held[label], known[label]):
                detail = self.scores.detail(label, self.best_statement(label, item))
                items.append(Choice(item, label, scores[label, item], support, detail))
        considered = np.where(lexicon.open & (scores > 0), scores, np.nan)
        withdrawn = list(self._withdrawals()), judge.withdrawals()
        return Proposal(considered, items, patterns, *withdrawn, obstacle=self.obstacle)

    def obstacle(self, label: int, item: int) -> str:
        """Say what keeps a pair out, unless that is only its score or its turn."""
        score = self.by_pair[label, item]
        if self.scores.method == STRICT and not score:
            return "none of your patterns extracts it"
        if score < self.scores.promote_from:
            return ""
        if score <= self._rival[label, item]:
            return f"a rival relation scores it {self._rival[label, item]:.2f}"
        if self._is_turned(label)[item]:
            if self.scores.is_symmetric[label]:
                return "the relation holds both ways, and keeps the pair the other way round"
            return f"it is a known pair turned round, which needs {REVERSED_FROM}"
        if not self._within_cardinality(label, np.array([item])):
            return "one of its terms has its only partner already"
        if not len(self.corpus.patterns.of(self.best_statement(label, item))):
            return "no pattern fits its best statement"
        return ""

    def best_statement(self, label: int, item: int) -> int:
        own = self.corpus.statements_of(item)
        return own[self.by_statement[label, own].argmax()]

    def _is_turned(self, label: int) -> np.ndarray:
        """Mark the pairs that give way to the same terms in the other order."""
        corpus, is_known = self.corpus, self.lexicon.members[label, self.corpus.reverse]
        if not self.scores.is_symmetric[label]:
            return is_known & (self.by_pair[label] < REVERSED_FROM)
        # It is kept as it is first written.
        scored = np.flatnonzero(self.by_statement[label])
        items, first = np.unique(corpus.item[scored], return_index=True)
        is_known[items] |= ~corpus.statements.head_first[scored[first]]
        return is_known

    def _within_cardinality(self, label: int, ranked: np.ndarray) -> list[int]:
        """Take the best, but give no second partner to a term that may have only one."""
        corpus = self.corpus
        chosen: list[int] = []
        sides = self.lexicon.coupling.single_partners(self.lexicon.labels[label])

        def terms(item: int) -> set[tuple[int, int]]:
            first = corpus.statements_of(item)[0]
            return {
                (side, int(corpus.arguments.hashes[corpus.sides[side][first]])) for side in sides
            }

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
        table, own = self.corpus.patterns, self.corpus.statements_of(item)
        best = table.of(self.best_statement(label, item))
        good = own[self.by_statement[label, own] >= self.scores.promote_from]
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
            (own < self.scores.withdraw_below) | (self._rival >= own + RIVAL_LEAD) | ~self.allowed
        )
        for label, item in np.argwhere(
            fails & (lexicon.items == Status.PROMOTED) & lexicon.available
        ):
            cause = f"{self.scores.method} now scores it {own[label, item]:.2f}"
            if not own[label, item]:
                cause = self.obstacle(label, item) or cause
            if not self.allowed[label, item]:
                cause = "one of its terms has a label that does not fit"
            elif (rival := self._rival[label, item]) > own[label, item]:
                cause += f", against {rival:.2f} for a rival"
            yield Choice(item, label, own[label, item], [], {"cause": cause})
