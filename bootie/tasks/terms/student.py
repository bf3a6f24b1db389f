"""Fitting a CRF: first to the labels that a teacher gave the corpus, and from there to any gold."""

from math import ceil

import numpy as np

from bootie.learn.crf import CRF, Weights
from bootie.progress import stage
from bootie.tagging.scheme import Scheme
from bootie.tagging.trained import decode
from bootie.tasks.terms.annotation import Annotation, TrainingText
from bootie.tasks.terms.token_rows import TokenRows

# A CRF's cost grows with the square of its labels, so more than this are shared between several.
MOST_LABELS = 16
OWN_L2, GOLD_L2, FINE_TUNING_L2 = 3.0, 0.3, 1.0
OWN_L2_IN_CONTEXT = 15.0  # With states, a tagger could learn its teacher's mistakes by heart.
ITERATIONS, GOLD_ITERATIONS = 25, 50
ENTROPY_WEIGHT = 0.4
SMOOTHING = 5


class Student:
    def __init__(self, text: TrainingText, labels: int, rows: TokenRows) -> None:
        self.text, self._rows = text, rows
        size = ceil(labels / ceil(labels / MOST_LABELS))
        self._groups = [range(first, first + size) for first in range(0, labels, size)]
        self._scheme, self._weights = Scheme(size), list[Weights]()

    def learn_own(self, annotation: Annotation) -> None:
        l2 = OWN_L2_IN_CONTEXT if self._rows.has_states else OWN_L2
        crf, lengths = self._crf(l2, ITERATIONS), self.text.lengths(annotation.mentions)
        self._weights = [
            crf.fit(self._rows.matrix, annotation.evidence(group), lengths).weights_
            for group in stage("Fitting the tagger", self._groups, len(self._groups))
        ]

    def learn_gold(self, gold: Annotation, entropy_weight: float) -> None:
        """Learn from gold, staying near what is learned. The corpus is the unlabelled text."""
        priors, self._weights, lengths = self._weights, [], self.text.lengths(gold.mentions)
        crf = self._crf(FINE_TUNING_L2 if priors else GOLD_L2, GOLD_ITERATIONS)
        crf.set_params(entropy_weight=entropy_weight)
        for n, group in enumerate(stage("Fitting it to the gold", self._groups, len(self._groups))):
            evidence, prior = gold.evidence(group), priors[n] if priors else None
            shares = self._shares(prior, evidence, lengths) if prior else None
            crf.fit(self._rows.matrix, evidence, lengths, prior=prior, tag_shares=shares)
            self._weights.append(crf.weights_)

    def folded(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each group's weights for the features' own columns, and its transitions."""
        weights = [self._rows.for_features(own.features) for own in self._weights]
        return np.array(weights), np.array([own.transitions for own in self._weights])

    def folded_for_states(self) -> np.ndarray:
        return np.array([self._rows.for_states(own.features) for own in self._weights])

    def _crf(self, l2: float, iterations: int) -> CRF:
        scheme = self._scheme
        return CRF(l2=l2, allowed=scheme.allowed, traits=scheme.traits, max_iter=iterations)

    def _shares(self, weights: Weights, evidence: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Estimate the tags' shares of the corpus.

        A few gold documents are seldom typical. So take the tagger's own shares, corrected by how
        far its counts in those documents are out.
        """
        scheme, is_gold = self._scheme, self.text.is_gold
        emissions = self._rows.matrix @ weights.features.astype(np.float32) @ scheme.traits.T
        own, true = (
            decode(self.text.tokens, lengths, scheme, scores, weights.transitions).tags
            for scores in (emissions, np.where(evidence > 0, emissions, -np.inf))
        )
        true_in_gold, own_in_gold, own_in_corpus = (
            np.bincount(tags, minlength=scheme.size) * is_gold.sum() / max(len(tags), 1) + SMOOTHING
            for tags in (true[is_gold], own[is_gold], own[~is_gold])
        )
        # Smoothed so that a tag that the tagger never gives keeps its share of the gold.
        counts = np.maximum(own_in_corpus * true_in_gold / own_in_gold - SMOOTHING, 0.1)
        # Correct only what chance cannot explain. For a new label, the gold is all there is.
        gap, label = (true_in_gold - own_in_gold) ** 2, scheme.label
        trust = gap / (gap + 4 * (true_in_gold + own_in_gold))
        trust[~np.isin(label, label[own])] = 1
        counts = trust * counts + (1 - trust) * (own_in_corpus - SMOOTHING)
        return counts / counts.sum()
