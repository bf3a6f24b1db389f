"""The default method for relations, and choosing what to promote from any method's scores."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, Protocol

import numpy as np
from scipy.special import expit

from bootie.entries import DEFAULT_METHOD
from bootie.learn.views import ByView, Weights, view_parts
from bootie.loop.lexicon import RIVAL_LEAD, Choice, Lexicon, Proposal, Status, best_first, holds
from bootie.loop.patterns import MOST_SUPPORT, PatternJudge
from bootie.tasks.relations.features import Rows, Views
from bootie.tasks.relations.types import Examples, Types
from bootie.tasks.relations.views import Meaning, Traits, Vectors, Wording, greatest_in_group

WEIGHTS_FILE = files(__package__) / "weights.json"
# How many of each relation's best new statements by the cheap views go on to the encoder.
SHORTLIST = 500
# In new text all go on, unless they score less than this.
HOPELESS = 0.02
# Right types alone prove nothing, so a statement must reach one of these.
LEAST_FIT, LEAST_PARAPHRASE = 0.1, 0.45
REVERSED_FROM = 0.5


@dataclass(frozen=True)
class Scores:
    statements: np.ndarray  # Relations by statements.
    pairs: np.ndarray | None = None  # If a pair's score is not just its best statement's.
    scored: np.ndarray | None = None  # The statements that every view has seen.
    features: ByView = field(default_factory=dict)  # For those.
    parts: dict[str, np.ndarray] = field(default_factory=dict)  # Each view's share of log-odds.


Judge = Callable[[Rows], Scores]


class PairMethod(Protocol):
    name: str
    promote_from: float
    withdraw_below: float

    def fit(self, lexicon: Lexicon, types: Types, quota: int) -> Judge:
        """Learn from the lexicon alone how to score the corpus's statements, or any others."""
        ...


class PairAgreement:
    name = DEFAULT_METHOD
    promote_from, withdraw_below = 0.15, 0.05

    def __init__(self, views: Views) -> None:
        self.views, self._vectors = views, Vectors(views) if views.embed else None
        self.weights: dict[str, Weights] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))

    def fit(self, lexicon: Lexicon, types: Types, quota: int) -> Judge:
        views = self.views
        examples = Examples(views, lexicon, types)
        wording, traits = Wording(views, lexicon, examples), Traits(views, examples, types)
        meaning = self._vectors and Meaning(views, self._vectors, lexicon, examples)

        def judge(rows: Rows) -> Scores:
            corpus = rows.corpus
            given = fitting(rows, views, lexicon, Status.GIVEN)
            found: ByView = {
                "wording": wording.features(rows) | {"a seed pattern": given},
                "arguments": traits.features(rows),
                "closeness": rows.closeness,
            }
            weights = self.weights["without encoder"]
            odds: Any = sum(view_parts(found, weights).values())
            is_chosen = corpus.statements.is_fact & (expit(odds) >= HOPELESS)
            if rows is views:
                is_new = lexicon.open[:, corpus.item] & corpus.teaches & types.allows(corpus)
                is_chosen = lexicon.members[:, corpus.item] & corpus.teaches
                for row, values in enumerate(odds):
                    is_chosen[row, best_first(values, is_new[row], SHORTLIST + 5 * quota)] = True
            scored = np.flatnonzero(is_chosen.any(axis=0))
            found = {
                v: {n: feature[..., scored] for n, feature in features.items()}
                for v, features in found.items()
            }
            agrees = (found["wording"]["a member's pattern"] >= LEAST_FIT) | given[:, scored]
            if meaning:
                found, weights = (
                    found | meaning.features(rows, scored),
                    self.weights["with encoder"],
                )
                agrees |= found["meaning"]["paraphrases a member"] >= LEAST_PARAPHRASE
            parts = view_parts(found, weights)
            parts = {view: np.broadcast_to(part, agrees.shape) for view, part in parts.items()}
            probability = np.zeros(odds.shape, np.float32)
            probability[:, scored] = expit(sum(parts.values())) * np.where(agrees, 1, 0.25)
            return Scores(probability, None, scored, found, parts)

        return judge


def fitting(rows: Rows, views: Views, lexicon: Lexicon, standing: Status) -> np.ndarray:
    """Relations by statements: whether one of the patterns that stand so fits the statement."""
    own, patterns = views.corpus.patterns, rows.corpus.patterns
    marks = np.zeros((len(lexicon.labels), patterns.size + 1), bool)
    label, column = np.nonzero(lexicon.patterns == standing)
    marks[label, patterns.columns_for([own.pattern(each) for each in column.tolist()])] = 1
    return patterns.fitted_by(marks[:, :-1])


def permitted(
    rows: Rows, views: Views, lexicon: Lexicon, types: Types, scores: Scores
) -> np.ndarray:
    """Zero the scores of statements that are ruled out, or have a better reading in their place."""
    statements = rows.corpus.statements
    allowed = statements.is_fact & types.allows(rows.corpus)
    found = scores.statements * (allowed & ~fitting(rows, views, lexicon, Status.REJECTED))
    return found * (found >= greatest_in_group(found, statements.place))


class Chooser:
    def __init__(
        self, views: Views, lexicon: Lexicon, types: Types, method: PairMethod, quota: int
    ) -> None:
        self.corpus, self.lexicon, self.method, self.quota = views.corpus, lexicon, method, quota
        self._types = types
        self.allowed = self.corpus.best(types.allows(self.corpus))
        self.scores = scores = method.fit(lexicon, types, quota)(views)
        self.by_statement = permitted(views, views, lexicon, types, scores) * self.corpus.teaches
        self.by_pair = self.corpus.best(self.by_statement)
        if scores.pairs is not None:
            self.by_pair = scores.pairs * (self.by_pair > 0)
        barred = (lexicon.items == Status.REJECTED) | (lexicon.items == Status.WITHDRAWN)
        self._rival = lexicon.best_rival(self.by_pair * ~barred)

    def proposal(self) -> Proposal:
        lexicon, scores = self.lexicon, self.by_pair
        leads = lexicon.open & (scores >= self.method.promote_from) & (scores > self._rival)
        # Direction matters, so a known pair turned round needs more than a fair score.
        leads &= ~lexicon.members[:, self.corpus.reverse] | (scores >= REVERSED_FROM)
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
        judge = PatternJudge(self.corpus, lexicon, belief)
        patterns, held = judge.promotions(self.corpus.patterns.has_word), holds(lexicon.patterns)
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
        if self.lexicon.members[label, self.corpus.reverse[item]] and score < REVERSED_FROM:
            return f"it is a known pair turned round, which needs {REVERSED_FROM}"
        if not self._within_cardinality(label, np.array([item])):
            return "one of its terms has its only partner already"
        if not len(self.corpus.patterns.of(self.best_statement(label, item))):
            return "no pattern fits its best statement"
        return ""

    def best_statement(self, label: int, item: int) -> int:
        own = self.corpus.statements_of(item)
        return own[self.by_statement[label, own].argmax()]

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
            fails & (lexicon.items == Status.PROMOTED) & lexicon.available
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
