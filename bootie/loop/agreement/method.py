"""What to promote, withdraw and doubt, given the scores."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from bootie.loop.agreement.patterns import PatternJudge
from bootie.loop.agreement.scoring import Scorer, Scores
from bootie.loop.method import Choice, Embed, Lexicon, Proposal, Standing, best_first
from bootie.loop.methods import DEFAULT_METHOD
from bootie.tasks.terms import TermTask

PROMOTE_FROM, WITHDRAW_BELOW = 0.5, 0.25
# A term changes sides only for a clear lead, or it would swing to and fro.
RIVAL_LEAD = 0.2
# How far, in log-odds, a seed must fall behind its fellows to be doubted.
SEED_GAP = 3.0


class Agreement:
    def __init__(self, embed: Embed | None = None) -> None:
        self.scorer = Scorer(embed)

    @property
    def settings(self) -> dict[str, Any]:
        return {"promote_from": PROMOTE_FROM, "withdraw_below": WITHDRAW_BELOW}

    def propose(self, task: TermTask, lexicon: Lexicon, quota: int) -> Proposal:
        return self.choose(task, lexicon, self.scorer.score(task, lexicon, quota), quota)

    def choose(self, task: TermTask, lexicon: Lexicon, scores: Scores, quota: int) -> Proposal:
        probability = scores.probability
        is_scored = np.zeros(task.size, bool)
        is_scored[scores.scored] = True
        barred = (lexicon.items == Standing.REJECTED) | (lexicon.items == Standing.WITHDRAWN)
        rival = lexicon.best_rival(probability * ~barred)
        leads = lexicon.open & is_scored & (probability >= PROMOTE_FROM) & (probability > rival)

        judge = PatternJudge(task, lexicon, probability)
        patterns = judge.promotions()

        def support(label: int, item: int) -> list[int]:
            own = task.patterns_of(item)
            return judge.support(label, own, scores.patterns.by_feature[label, own], patterns)

        def obstacle(label: int, item: int) -> str:
            if probability[label, item] < PROMOTE_FROM:
                return ""
            if not is_scored[item]:
                return "that is a first estimate, and too many are ahead for it to be confirmed"
            if not leads[label, item]:
                return f"a rival label scores it {rival[label, item]:.2f}"
            return "" if support(label, item) else "it shares no telling pattern with a known term"

        items: list[Choice] = []
        for label, row in enumerate(probability):
            supported = (
                Choice(item, label, row[item], own, _detail(scores, label, item))
                for item in best_first(row, leads[label], task.size)
                if (own := support(label, item))
            )
            items += islice(supported, quota)
        return Proposal(
            np.where(lexicon.open & (probability > 0), probability, np.nan),
            items,
            patterns,
            list(_withdrawals(lexicon, scores, rival)),
            judge.withdrawals(),
            list(_doubts(lexicon, scores, rival)),
            PROMOTE_FROM,
            obstacle,
        )


def _withdrawals(lexicon: Lexicon, scores: Scores, rival: np.ndarray) -> Iterator[Choice]:
    own = scores.probability
    fails = (own < WITHDRAW_BELOW) | (rival >= np.maximum(own + RIVAL_LEAD, PROMOTE_FROM))
    for label, item in np.argwhere(fails & (lexicon.items == Standing.PROMOTED)):
        yield _against(lexicon, scores, label, item)


def _doubts(lexicon: Lexicon, scores: Scores, rival: np.ndarray) -> Iterator[Choice]:
    """Find the seeds that the rest of their label would not have chosen."""
    # The user has vouched for a seed's boundaries, so those do not count.
    odds = sum(part for view, part in scores.parts.items() if view != "boundaries")
    for label, row in enumerate(np.asarray(odds)):
        seeds = np.flatnonzero(lexicon.items[label, scores.scored] == Standing.GIVEN)
        if len(seeds) < 3:
            continue
        for item in scores.scored[seeds[row[seeds] < np.median(row[seeds]) - SEED_GAP]]:
            if scores.probability[label, item] < max(PROMOTE_FROM, rival[label, item]):
                yield _against(lexicon, scores, label, item)


def _against(lexicon: Lexicon, scores: Scores, label: int, item: int) -> Choice:
    own = scores.probability[label, item]
    rivals = scores.probability[:, item] * lexicon.rivals[label]
    cause = f"the other terms give it a score of {own:.2f}"
    if rivals.max() > max(own, PROMOTE_FROM):
        cause += f", against {rivals.max():.2f} for {lexicon.labels[rivals.argmax()]}"
    return Choice(item, label, own, [], _detail(scores, label, item) | {"cause": cause})


def _detail(scores: Scores, label: int, item: int) -> dict[str, Any]:
    place = np.searchsorted(scores.scored, item)
    views = {view: round(float(part[label, place]), 2) for view, part in scores.parts.items()}
    return {"method": DEFAULT_METHOD, "views": views}
