"""The default method: what to promote, withdraw and doubt, given every term's probability."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

from bootie.entries import DEFAULT_METHOD
from bootie.learn.similarity import unit
from bootie.loop.lexicon import RIVAL_LEAD, Choice, Lexicon, Proposal, Status, best_first
from bootie.loop.patterns import PatternJudge
from bootie.tasks.terms.scored import LEAST_PROBABILITY, ScoredTerms
from bootie.text.parsed import Pos

PROMOTE_FROM, WITHDRAW_BELOW = 0.2, 0.1
# A short list can be checked by eye. A longer one cannot, so its terms need ever higher scores.
SHORT_LIST, RISE_PER_TERM = 100, 0.001
# These are in log-odds, and are set by judgement. The first is for the argument of a sure pair, and
# the second for being just like a rejected term and not at all like any of the user's own.
PAIR_WEIGHT, PENALTY = 2.5, 12.0
MOST_COMPARED = 300
# A seed is doubted if it is less like the label than this share of what its fellows are.
SEED_LIKENESS = 0.5


class Agreement:
    @property
    def settings(self) -> dict[str, Any]:
        return {"promote_from": PROMOTE_FROM, "withdraw_below": WITHDRAW_BELOW}

    def propose(self, corpus: ScoredTerms, lexicon: Lexicon, quota: int) -> Proposal:
        probability = probabilities(corpus, lexicon)
        barred = (lexicon.items == Status.REJECTED) | (lexicon.items == Status.WITHDRAWN)
        rival = lexicon.best_rival(probability * ~barred)
        needed = _needed(corpus, lexicon)
        leads = lexicon.open & (probability >= needed[:, None]) & (probability > rival)

        # A pattern is judged by what it would really extract, which is the corpus's own items.
        size, staying = corpus.corpus.size, lexicon.items.copy()
        withdrawn = list(_withdrawals(lexicon, probability, rival))
        for choice in withdrawn:
            staying[choice.label, choice.index_] = Status.WITHDRAWN
        within = replace(lexicon, items=staying[:, :size], available=lexicon.available[:size])
        judge = PatternJudge(corpus.corpus, within, probability[:, :size])
        patterns = judge.promotions(_general_patterns(corpus, probability))

        items = []
        for label, row in enumerate(probability):
            chosen = best_first(row, leads[label], quota)
            for item, detail in zip(
                chosen.tolist(), _details(corpus, lexicon, label, chosen), strict=True
            ):
                own = corpus.corpus.patterns_of(item) if item < size else np.zeros(0, int)
                items.append(
                    Choice(item, label, row[item], judge.support(label, own, patterns), detail)
                )

        def obstacle(label: int, item: int) -> str:
            is_outbid = needed[label] <= probability[label, item] <= rival[label, item]
            return f"a rival label scores it {rival[label, item]:.2f}" if is_outbid else ""

        return Proposal(
            np.where(lexicon.open & (probability > 0), probability, np.nan),
            items,
            patterns,
            withdrawn,
            judge.withdrawals(),
            list(_doubted_seeds(corpus, lexicon, probability)),
            needed,
            obstacle,
        )


def _needed(corpus: ScoredTerms, lexicon: Lexicon) -> np.ndarray:
    """Give the score that each label's next term needs."""
    beyond = (lexicon.items == Status.PROMOTED).sum(axis=1) - SHORT_LIST
    by_length = (PROMOTE_FROM + RISE_PER_TERM * beyond).clip(PROMOTE_FROM, 0.5)
    # The best F1 comes from stopping at half of it, so a clear label ends before its dregs.
    new = corpus.probability * (lexicon.items != Status.GIVEN)
    return np.maximum(by_length, [best_f1(row[row > 0]) / 2 for row in new])


def best_f1(chances: np.ndarray) -> float:
    """Give the best F1 to expect from taking the likeliest of some candidates.

    >>> round(best_f1(np.array([0.1, 0.9, 0.5])), 2)  # 2 * 1.4 / (2 + 1.5)
    0.8
    """
    right = np.sort(chances)[::-1].cumsum()
    return float((2 * right / (np.arange(len(right)) + 1 + chances.sum())).max(initial=0))


def probabilities(corpus: ScoredTerms, lexicon: Lexicon) -> np.ndarray:
    """Labels by items: the networks' probabilities, in the light of rejections and of pairs."""
    probability, is_given = corpus.probability.copy(), lexicon.items == Status.GIVEN
    if lexicon.by_pairs is not None:
        odds = logit(probability.clip(LEAST_PROBABILITY, 1 - 1e-6)) + PAIR_WEIGHT * lexicon.by_pairs
        probability = np.where(lexicon.by_pairs > 0, expit(odds), probability)
    # A rival's own term already counts against the label, and must not count twice.
    is_rejected = (lexicon.items == Status.REJECTED) & ~lexicon.best_rival(is_given)
    for label in np.flatnonzero(is_rejected.any(axis=1)):
        # The nearest rejection decides, so one more can never raise a score.
        items = np.flatnonzero((probability[label] > 0) & (probability[label] < 1))
        vectors, given = corpus.vectors(items), np.flatnonzero(is_given[label])[:MOST_COMPARED]
        against, for_it = (
            (vectors @ corpus.vectors(others).T).max(axis=1, initial=0)
            for others in (np.flatnonzero(is_rejected[label]), given)
        )
        probability[label, items] = expit(
            logit(probability[label, items]) - PENALTY * np.maximum(against - for_it, 0)
        )
    own = corpus.corpus
    for label, row in enumerate(lexicon.patterns == Status.REJECTED):
        if row.any():  # A mention that a rejected pattern extracts is no evidence.
            spans = np.unique(
                np.concatenate([own.patterns.spans_of(n) for n in np.flatnonzero(row)])
            )
            probability[label, : own.size] *= 1 - own.count(spans) / own.frequency.clip(1)
    return probability


def _general_patterns(corpus: ScoredTerms, probability: np.ndarray) -> np.ndarray:
    """Mark the patterns whose words describe a term's place, and name no neighbour."""
    tokens, names = corpus.tokens, corpus.originals.names
    in_term = corpus.spans.where(probability.max(axis=0)[corpus.item] >= PROMOTE_FROM).cover(
        len(tokens)
    )
    is_name = in_term | names.is_name & ~names.is_title
    says_nothing = tokens.pos_in(Pos.CCONJ, Pos.DET) | ~tokens.has_letter
    name_share, empty_share = (
        np.bincount(tokens.word, marks) / corpus.views.counts for marks in (is_name, says_nothing)
    )
    return corpus.patterns.with_any(empty_share < 0.5) & ~corpus.patterns.with_any(name_share > 0.5)


def _details(
    corpus: ScoredTerms, lexicon: Lexicon, label: int, items: np.ndarray
) -> Iterator[dict[str, Any]]:
    given = np.flatnonzero(lexicon.items[label] == Status.GIVEN)[:MOST_COMPARED]
    for item, alike in zip(
        items.tolist(), corpus.vectors(items) @ corpus.vectors(given).T, strict=True
    ):
        chances = corpus.best_mentions(label, item)[1]
        detail = {
            "method": DEFAULT_METHOD,
            "occurrences": len(chances),
            "fitting": int((chances >= PROMOTE_FROM).sum()),
        }
        if lexicon.by_pairs is not None and lexicon.by_pairs[label, item]:
            detail["pair"] = round(float(lexicon.by_pairs[label, item]), 2)
        yield detail | ({"nearest": int(given[alike.argmax()])} if len(given) else {})


def _withdrawals(lexicon: Lexicon, probability: np.ndarray, rival: np.ndarray) -> Iterator[Choice]:
    fails = (probability < WITHDRAW_BELOW) | (
        rival >= np.maximum(probability + RIVAL_LEAD, PROMOTE_FROM)
    )
    for label, item in np.argwhere(fails & (lexicon.items == Status.PROMOTED)):
        own, rivals = probability[label, item], probability[:, item] * lexicon.rivals[label]
        cause = f"the seeds and your answers now give it a score of {own:.2f}"
        if rivals.max() > max(own, PROMOTE_FROM):
            cause += f", against {rivals.max():.2f} for {lexicon.labels[rivals.argmax()]}"
        yield Choice(item, label, own, [], {"method": DEFAULT_METHOD, "cause": cause})


def _doubted_seeds(
    corpus: ScoredTerms, lexicon: Lexicon, probability: np.ndarray
) -> Iterator[Choice]:
    """Find the seeds that are far less like the rest of their label than their fellows are."""
    for label, row in enumerate(lexicon.items == Status.GIVEN):
        if len(seeds := np.flatnonzero(row)[:MOST_COMPARED]) < 3:
            continue
        vectors, best = (
            corpus.vectors(seeds),
            best_first(probability[label], ~row & (probability[label] > 0.5), 20),
        )
        total = vectors.sum(axis=0) + 0.25 * corpus.vectors(best).sum(axis=0)
        likeness = np.vecdot(vectors, unit(total - vectors))
        usual = np.median(likeness)
        for seed, own in zip(seeds.tolist(), likeness.tolist(), strict=True):
            if own < SEED_LIKENESS * usual:
                cause = (
                    f"its likeness to the label is {own:.2f}, where the usual seed's is {usual:.2f}"
                )
                yield Choice(seed, label, own, [], {"cause": cause})
