"""The default method: a logistic regression over several views, and what it then promotes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice
from typing import Any

import numpy as np
from scipy.special import expit

from bootie.entries import DEFAULT_METHOD
from bootie.learn.lift import Lift
from bootie.learn.similarity import unit_rows
from bootie.learn.views import ByView, Weights, view_parts
from bootie.loop.lexicon import RIVAL_LEAD, Choice, Embed, Lexicon, Proposal, Status, best_first
from bootie.loop.patterns import PatternJudge
from bootie.tasks.terms.corpus import TermCorpus
from bootie.tasks.terms.views import (
    Anchors,
    Meaning,
    Views,
    anchor_weights,
    member_boundary_features,
    pattern_features,
    prior_features,
    spelling_features,
)

PROMOTE_FROM, WITHDRAW_BELOW = 0.5, 0.25
# How far, in log-odds, a seed must fall behind its fellows to be doubted.
SEED_GAP = 3.0
WEIGHTS_FILE = files(__package__) / "weights.json"
LEAST_WEIGHT = 0.05
# In log-odds, for being the argument of a sure pair. Set by judgement, and not fitted.
PAIR_WEIGHT = 2.5
# How many of each label's best newcomers by the cheap views go on to the encoder.
SHORTLIST = 300
MOST_GIVEN = 300
# In log-odds, for being just like a rejected term and not at all like any of the user's own.
PENALTY = 12.0


class Agreement:
    def __init__(self, embed: Embed | None = None) -> None:
        self.scorer = Scorer(embed)

    @property
    def settings(self) -> dict[str, Any]:
        return {"promote_from": PROMOTE_FROM, "withdraw_below": WITHDRAW_BELOW}

    def propose(self, corpus: TermCorpus, lexicon: Lexicon, quota: int) -> Proposal:
        return self.choose(corpus, lexicon, self.scorer.score(corpus, lexicon, quota), quota)

    def choose(self, corpus: TermCorpus, lexicon: Lexicon, scores: Scores, quota: int) -> Proposal:
        probability = scores.probability
        is_scored = np.zeros(corpus.size, bool)
        is_scored[scores.scored] = True
        barred = (lexicon.items == Status.REJECTED) | (lexicon.items == Status.WITHDRAWN)
        rival = lexicon.best_rival(probability * ~barred)
        leads = lexicon.open & is_scored & (probability >= PROMOTE_FROM) & (probability > rival)

        judge = PatternJudge(corpus, lexicon, probability)
        patterns = judge.promotions()

        def support(label: int, item: int) -> list[int]:
            own = corpus.patterns_of(item)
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
                for item in best_first(row, leads[label], corpus.size)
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
    for label, item in np.argwhere(fails & (lexicon.items == Status.PROMOTED)):
        yield _against(lexicon, scores, label, item)


def _doubts(lexicon: Lexicon, scores: Scores, rival: np.ndarray) -> Iterator[Choice]:
    """Find the seeds that the rest of their label would not have chosen."""
    # The user has vouched for a seed's boundaries, so those do not count.
    odds = sum(part for view, part in scores.parts.items() if view != "boundaries")
    for label, row in enumerate(np.asarray(odds)):
        seeds = np.flatnonzero(lexicon.items[label, scores.scored] == Status.GIVEN)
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


@dataclass(frozen=True)
class Scores:
    probability: np.ndarray  # Labels by items.
    scored: np.ndarray  # The items that every view has seen.
    features: ByView  # For those items.
    parts: dict[str, np.ndarray]  # Each view's share of their log-odds.
    patterns: Lift


class Scorer:
    def __init__(self, embed: Embed | None) -> None:
        self.embed = embed
        self.weights: dict[str, Weights] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
        self._views: Views | None = None
        self._anchors: Anchors | None = None
        self._meaning: Meaning | None = None

    def score(self, corpus: TermCorpus, lexicon: Lexicon, quota: int) -> Scores:
        views, anchors = self._prepared(corpus, lexicon)
        learned = lexicon.items == Status.PROMOTED
        # A term that barely got in teaches next to nothing, so a slip does not start a slide.
        trust = np.maximum(2 * lexicon.confidence - 1, LEAST_WEIGHT)
        members = np.where(learned, trust, np.maximum(anchors.weights, lexicon.accepted))
        members *= lexicon.members | lexicon.open
        by_patterns, lifts = pattern_features(views, anchors, lexicon, members)
        found: ByView = {
            "patterns": by_patterns,
            "spelling": spelling_features(views, anchors, lexicon, members),
            "boundaries": member_boundary_features(views, lexicon),
            "prior": prior_features(views, lexicon),
        }
        weights = self.weights["without encoder"]
        odds = sum(view_parts(found, weights).values(), np.zeros(members.shape, np.float32))

        vouched = {} if lexicon.by_pairs is None else {"pairs": PAIR_WEIGHT * lexicon.by_pairs}
        odds += sum(vouched.values())
        # A rejected term keeps its place, or the next would be scored afresh, and perhaps higher.
        is_rejected = (lexicon.items == Status.REJECTED) & ~lexicon.best_rival(lexicon.members)
        newcomers = (lexicon.open | is_rejected & lexicon.available) & views.forms.is_candidate
        chosen = (anchors.weights > 0) | (lexicon.items != Status.NONE)
        for row, (values, is_new) in enumerate(zip(odds, newcomers, strict=True)):
            chosen[row, best_first(values, is_new, SHORTLIST + 3 * quota)] = True
        scored = np.flatnonzero(chosen.any(axis=0))
        found = {
            view: {name: values[..., scored] for name, values in view_features.items()}
            for view, view_features in found.items()
        }
        if self.embed:
            self._meaning = self._meaning or Meaning(views, anchors, self.embed)
            found["meaning"] = self._meaning.features(lexicon, members, scored)
            weights = self.weights["with encoder"]
        shape = (len(members), len(scored))
        parts = {v: np.broadcast_to(part, shape) for v, part in view_parts(found, weights).items()}
        parts |= {view: part[:, scored] for view, part in vouched.items()}
        odds[:, scored] = sum(parts.values())
        if (lexicon.items == Status.REJECTED).any():
            parts["your answers"] = penalties(views, self._meaning, lexicon, scored)
            odds[:, scored] += parts["your answers"]
        return Scores(expit(odds) * views.forms.is_candidate, scored, found, parts, lifts)

    def likeness(self, corpus: TermCorpus, items: np.ndarray) -> np.ndarray:
        """Compare some items that have been scored with each other, from 0 to 1."""
        kernel = likeness(self.views(corpus), self._meaning, items, np.arange(len(items)))
        lengths = np.sqrt(kernel.diagonal()) + 1e-6
        return kernel / lengths / lengths[:, None]

    def views(self, corpus: TermCorpus) -> Views:
        if self._views is None or self._views.corpus is not corpus:
            self._views, self._anchors = Views(corpus), None
        return self._views

    def _prepared(self, corpus: TermCorpus, lexicon: Lexicon) -> tuple[Views, Anchors]:
        """Build what does not change between iterations, unless it is built already."""
        views, weights = self.views(corpus), anchor_weights(corpus, lexicon)
        if self._anchors is None or not np.array_equal(weights, self._anchors.weights):
            self._anchors, self._meaning = Anchors(views, weights), None
        return views, self._anchors


def penalties(
    views: Views, meaning: Meaning | None, lexicon: Lexicon, items: np.ndarray
) -> np.ndarray:
    """Lower the log-odds of the items that are nearer to a rejected term than to any given one.

    The nearest rejection decides, so one more can never raise a score.
    """
    standing, found = lexicon.items[:, items], np.zeros((len(lexicon.labels), len(items)))
    is_given = standing == Status.GIVEN
    # A rival's own term already counts against the label, and must not count twice.
    is_rejected = (standing == Status.REJECTED) & ~lexicon.best_rival(is_given)
    for label in np.flatnonzero(is_rejected.any(axis=1)):
        against, given = (
            likeness(views, meaning, items, places).max(axis=1, initial=0)
            for places in (
                np.flatnonzero(is_rejected[label]),
                np.flatnonzero(is_given[label])[:MOST_GIVEN],
            )
        )
        found[label] = -PENALTY * np.maximum(against - given, 0)
    return found.astype(np.float32)


def likeness(
    views: Views, meaning: Meaning | None, items: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """Compare some items, in every view, with those at some places among them, from 0 to 1."""
    rows = views.corpus.extracts[items] * views.rarity, views.letters[items], views.shapes[items]
    patterns, letters, shapes = ((view @ view[places].T).toarray() for view in map(unit_rows, rows))
    kernel = 2 * (patterns + letters) + shapes**4
    if not meaning:
        return kernel / 5
    senses, contexts = meaning.likeness(items, places)
    return (kernel + 3 * senses + 4 * senses**2 + 2 * contexts**2) / 14
