"""What a relation's examples show of how it is stated. Nothing that was promoted has any part."""

from collections import Counter
from typing import Any, NamedTuple, Self

import numpy as np

from bootie.loop.lexicon import best_first
from bootie.tasks.relations.candidates import Candidates
from bootie.tasks.relations.guidance import Guidance
from bootie.tasks.relations.hypotheses import (
    Example,
    Hypotheses,
    Infer,
    chosen_hypotheses,
)
from bootie.tasks.relations.phrasing import Phrasing
from bootie.tasks.relations.wording import Bags, Lifts

MOST_EXAMPLES, MOST_WEIGHED = 8, 30
# The likeliest candidates, whatever their wording, show what else is said of such arguments.
LIKELIEST, MOST_OTHERS, MOST_COMMON = 200, 16, 3
LEAST_PRIOR = 0.05  # As a share of the best.
LOOSE_WEIGHT = 0.2  # Of an example that does not imply the relation.


class Profile(NamedTuple):
    guidance: Guidance
    lifts: list[Lifts]  # For each of the `Bags`: a row for the examples, and one for the rejected.
    coherence: float  # How alike the examples are worded, from 0 to 1.
    listed: float  # The share of them whose arguments only stand side by side.
    pattern_recall: float  # The share that have another example's pattern.
    pattern_rate: float  # The share of the likeliest candidates that have.
    hypotheses: Hypotheses
    are_people: list[bool | None]  # For each slot, if it is known.

    @classmethod
    def learned(
        cls,
        guidance: Guidance,
        weights: np.ndarray,
        candidates: Candidates,
        bags: Bags,
        infer: Infer | None,
    ) -> Self:
        """`weights` weighs each statement as an example."""
        corpus, hypotheses = candidates.corpus, Hypotheses()
        rows, is_rejected = candidates.rows, guidance.rejected(corpus) & corpus.teaches
        lifts, by_bag = _lifts(bags, weights, is_rejected, corpus.teaches)
        like, prior = by_bag.max(axis=0), candidates.prior
        is_other = (corpus.teaches & ~guidance.stated(corpus))[rows]
        is_other &= like[rows] >= like[corpus.statements.reverse[rows]]
        is_other &= prior >= LEAST_PRIOR * prior[is_other].max(initial=0)
        likeliest = rows[best_first(100 * prior, is_other, LIKELIEST)]
        if infer and weights.any():
            phrasing = Phrasing(corpus.statements)
            examples = _examples(phrasing, corpus.item, weights)
            common = Counter(filter(None, map(phrasing.wording, likeliest))).most_common(
                MOST_COMMON
            )
            others = likeliest[:: len(likeliest) // MOST_OTHERS + 1]
            hypotheses = chosen_hypotheses(
                guidance.label,
                examples,
                [wording for wording, times in common if times > 1],
                list(map(phrasing.premise, others)),
                infer,
            )
            if hypotheses.wordings:
                weighed = best_first(weights, weights > 0, MOST_WEIGHED)
                implied = hypotheses.verdicts(list(map(phrasing.premise, weighed)), infer)[0]
                weights = weights.copy()
                weights[weighed] *= LOOSE_WEIGHT + (1 - LOOSE_WEIGHT) * implied
                lifts, by_bag = _lifts(bags, weights, is_rejected, corpus.teaches)

        has_pattern, total = same_pattern(by_bag[0]), weights.sum() + 0.25
        return cls(
            guidance,
            lifts,
            float(weights @ by_bag.max(axis=0) / total),
            float(weights @ corpus.statements.is_listed / total),
            float(weights @ has_pattern / total),
            float((has_pattern[likeliest].sum() + 0.5) / (len(likeliest) + 1)),
            hypotheses,
            candidates.are_people(),
        )

    def state(self) -> list[Any]:
        """Give it as values that JSON can hold."""
        lifts = [[own.hashes.tolist(), own.by_feature.tolist()] for own in self.lifts]
        return [self.guidance, lifts, *self[2:]]

    @classmethod
    def from_state(cls, values: list[Any]) -> Self:
        profile = cls(*values)
        lifts = [Lifts(np.array(h, np.uint64), np.array(w, np.float32)) for h, w in values[1]]
        return profile._replace(
            guidance=Guidance(*values[0]), lifts=lifts, hypotheses=Hypotheses(*profile.hypotheses)
        )


def same_pattern(likeness: np.ndarray) -> np.ndarray:
    """From a statement's likeness in patterns, give how surely it has one of the examples'."""
    return (2 * likeness).clip(max=1)


def _lifts(
    bags: Bags, weights: np.ndarray, is_rejected: np.ndarray, usual: np.ndarray
) -> tuple[list[Lifts], np.ndarray]:
    """Also return bags by statements: how like the other examples each is."""
    sets = np.array([weights, is_rejected], np.float32)
    learned = [Lifts.learned(bag, sets, usual) for bag in bags]
    return [lifts for lifts, _ in learned], np.array([likeness[0] for _, likeness in learned])


def _examples(phrasing: Phrasing, item: np.ndarray, weights: np.ndarray) -> list[Example]:
    """Take the weightiest statements, and one of each pair before a second of any."""
    chosen = best_first(weights, weights > 0, 10 * MOST_EXAMPLES)
    first = np.sort(np.unique(item[chosen], return_index=True)[1])
    chosen = np.r_[chosen[first], np.delete(chosen, first)][:MOST_EXAMPLES]
    return [Example(phrasing.premise(n), item[n], phrasing.wording(n)) for n in chosen]
