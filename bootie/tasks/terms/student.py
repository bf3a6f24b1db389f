"""Fitting a CRF: first to the labels that a teacher gave the corpus, and from there to any gold."""

from collections.abc import Sequence
from functools import partial
from math import ceil

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from bootie.learn.crf import CRF, Weights
from bootie.learn.similarity import unit
from bootie.models.language_model import LanguageModel
from bootie.models.states import main_axes, projected
from bootie.progress import stage
from bootie.tagging.context import neighbours
from bootie.tagging.features import PIECE_VIEWS, Features
from bootie.tagging.scheme import Scheme
from bootie.tagging.trained import decode
from bootie.tasks.terms.annotation import Annotation, TrainingText

# A CRF's cost grows with the square of its labels, so more than this are shared between several.
MOST_LABELS = 16
OWN_L2, GOLD_L2, FINE_TUNING_L2 = 3.0, 0.3, 1.0
OWN_L2_IN_CONTEXT = 15.0  # With states, a tagger could learn its teacher's mistakes by heart.
ITERATIONS, GOLD_ITERATIONS = 25, 50
ENTROPY_WEIGHT = 0.4
SMOOTHING = 5
# For a word's own pieces, and for its neighbours': how many dimensions, and of what length.
OWN_VECTORS, NEIGHBOUR_VECTORS = (192, 4.0), (64, 2.0)
# The states' dimensions and whitening, and their length for a token and for its two neighbours.
DIMENSIONS, WHITENING, STATE_LENGTHS = 224, 0.15, (3.0, 1.5, 1.5)
FEATURES_BESIDE_STATES = 0.5


class Student:
    """It sees the features, and either a `model`'s vectors, the encoder's `states` or neither."""

    def __init__(
        self,
        text: TrainingText,
        labels: int,
        model: LanguageModel | None = None,
        states: np.ndarray | None = None,
    ) -> None:
        self.text, self._states = text, states
        size = ceil(labels / ceil(labels / MOST_LABELS))
        self._groups = [range(first, first + size) for first in range(0, labels, size)]
        self._scheme, self._weights = Scheme(size), list[Weights]()
        self.features = Features.learned(text.tokens, model.tokenizer.to_str() if model else None)
        self._basis = _basis(self.features, model, 1 if states is None else FEATURES_BESIDE_STATES)
        self._rows = aslinearoperator(self.features.matrix(text.tokens)) @ self._basis
        if states is not None:
            self.centre, variances, axes = main_axes(states, DIMENSIONS)
            self._axes = (
                axes * variances**-WHITENING / np.sqrt(np.sum(variances ** (1 - 2 * WHITENING)))
            )
            steps = [n * s for n, s in zip(STATE_LENGTHS, neighbours(text.tokens), strict=True)]
            self._rows = _beside(self._rows, projected(states, self.centre, self._axes), steps)

    def learn_own(self, annotation: Annotation) -> None:
        l2 = OWN_L2 if self._states is None else OWN_L2_IN_CONTEXT
        crf, lengths = self._crf(l2, ITERATIONS), self.text.lengths(annotation.mentions)
        self._weights = [
            crf.fit(self._rows, annotation.evidence(group), lengths).weights_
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
            crf.fit(self._rows, evidence, lengths, prior=prior, tag_shares=shares)
            self._weights.append(crf.weights_)

    def folded(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each group's weights for the features' own columns, and its transitions."""
        size = self._basis.shape[1]
        weights = [self._basis @ own.features[:size].astype(np.float32) for own in self._weights]
        return np.array(weights), np.array([own.transitions for own in self._weights])

    def folded_for_states(self) -> np.ndarray:
        size, scales = self._basis.shape[1], np.array(STATE_LENGTHS)[:, None, None]
        by_step = [np.split(own.features[size:], len(scales)) for own in self._weights]
        return (scales * (self._axes @ np.array(by_step))).astype(np.float32)

    def _crf(self, l2: float, iterations: int) -> CRF:
        scheme = self._scheme
        return CRF(l2=l2, allowed=scheme.allowed, traits=scheme.traits, max_iter=iterations)

    def _shares(self, weights: Weights, evidence: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Estimate the tags' shares of the corpus.

        A few gold documents are seldom typical. So take the tagger's own shares, corrected by how
        far its counts in those documents are out.
        """
        scheme, is_gold = self._scheme, self.text.is_gold
        emissions = self._rows @ weights.features.astype(np.float32) @ scheme.traits.T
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


def _basis(features: Features, model: LanguageModel | None, scale: float) -> LinearOperator:
    """Make each word piece's weights a linear function of its vector, seen in training or not."""
    blocks = [scale * sparse.eye_array(features.hashed, dtype=np.float32, format="csr")]
    if model:
        sizes = [NEIGHBOUR_VECTORS if step else OWN_VECTORS for step in PIECE_VIEWS]
        blocks += [length * unit(model.piece_vectors[:, :size]) for size, length in sizes]

    def times(matrices: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
        parts = np.split(weights, np.cumsum([matrix.shape[1] for matrix in matrices])[:-1])
        return np.concatenate([matrix @ part for matrix, part in zip(matrices, parts, strict=True)])

    forward, back = partial(times, blocks), partial(times, [block.T for block in blocks])
    shape = tuple(np.sum([block.shape for block in blocks], axis=0))
    return LinearOperator(shape, forward, back, forward, np.float32, back)


def _beside(
    rows: LinearOperator, states: np.ndarray, steps: Sequence[sparse.sparray]
) -> LinearOperator:
    """Add columns for the states that each of the steps fetches, without copying them."""
    size = rows.shape[1]

    def forward(weights: np.ndarray) -> np.ndarray:
        parts = np.hsplit(states @ np.hstack(np.split(weights[size:], len(steps))), len(steps))
        return rows @ weights[:size] + sum(s @ p for s, p in zip(steps, parts, strict=True))

    def back(slopes: np.ndarray) -> np.ndarray:
        by_step = states.T @ np.hstack([step.T @ slopes for step in steps])
        return np.vstack([rows.T @ slopes, *np.hsplit(by_step, len(steps))])

    shape = len(states), size + len(steps) * states.shape[1]
    return LinearOperator(shape, forward, back, forward, np.float32, back)
