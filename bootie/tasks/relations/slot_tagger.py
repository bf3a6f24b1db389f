"""Finding what fills each slot in new text. It learns from what was found in the corpus."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator
from scipy.special import expit, logit

from bootie.models.embeddings import Embeddings
from bootie.tagging.context import Context, states_of
from bootie.tagging.features import Features
from bootie.tagging.tagger import State
from bootie.tasks.relations.slots import LEAST_CHANCE, Fillers, Lesson
from bootie.tasks.terms.finder import mentions_from
from bootie.tasks.terms.token_rows import TokenRows
from bootie.text.spans import Spans
from bootie.text.tokens import Tokens

if TYPE_CHECKING:
    from bootie.models.language_model import LanguageModel

L2, ITERATIONS = 1.0, 40
SMALL_CORPUS = 2000  # Tokens. With rare features it would learn the fillers by heart.
ANSWERS = 5  # For each token and slot, from INSIDE to GOES_BACK.


@dataclass
class SlotTagger:
    """A logistic regression for each slot, and each thing that the finder says of a token."""

    features: Features
    weights: np.ndarray  # Features by answers.
    bias: np.ndarray
    context: Context | None

    @classmethod
    def taught(
        cls, lesson: Lesson, model: LanguageModel | None, embeddings: Embeddings | None
    ) -> Self:
        """With `embeddings`, it reads with their encoder."""
        tokens = Tokens(lesson.text)
        rows = TokenRows(tokens, model, lesson.states if embeddings else None, SMALL_CORPUS)
        weights, bias = _fitted(rows.matrix, *_answers(lesson.fillers, len(tokens)))
        context = None
        if embeddings:
            context = Context(embeddings.identity, rows.centre, rows.for_states(weights)[None])
        return cls(rows.features, rows.for_features(weights), bias, context)

    def find(self, tokens: Tokens) -> Fillers:
        odds = self.features.matrix(tokens) @ self.weights + self.bias
        if self.context:
            odds += sum(self.context.scores(tokens, states_of(self.context.encoder, tokens), 0))
        by_slot = odds.T.reshape(-1, ANSWERS, len(tokens))
        mentions = [mentions_from(tokens, own, most=len(tokens)) for own in by_slot]
        spans = Spans.joined(*(own.spans.where(own.chance >= LEAST_CHANCE) for own in mentions))
        spans = spans.where(np.unique(spans.code, return_index=True)[1])
        return Fillers(spans, np.array([own.chances_at(spans) for own in mentions]))

    def state(self) -> State:
        values: dict[str, Any] = {"tokenizer": self.features.tokenizer}
        arrays = {"weights": self.weights.astype(np.float16), "bias": self.bias}
        own_values, own_arrays = self.context.state() if self.context else ({}, {})
        return values | own_values, arrays | own_arrays | self.features.arrays

    @classmethod
    def from_state(cls, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        features, weights = (
            Features.from_state(values, arrays),
            arrays["weights"].astype(np.float32),
        )
        return cls(features, weights, arrays["bias"], Context.from_state(values, arrays))


def _answers(fillers: Fillers, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Give tokens by answers: how far each is yes, and how far it is asked at all."""
    spans, yes, asked = fillers.spans, [], []
    span, at = spans.positions()
    for chances in fillers.chances:
        inside = np.bincount(at, chances[span], size)
        first, last = (np.bincount(edge, chances, size) for edge in (spans.start, spans.end - 1))
        scale = np.maximum(inside, 1)  # Spans that overlap may add up to more.
        yes += [each / scale for each in (inside, first, last, inside - last, inside - first)]
        asked += [np.ones(size)] * 3 + [inside / scale] * 2
    return np.array(yes, np.float32).T, np.array(asked, np.float32).T


def _fitted(
    rows: LinearOperator, yes: np.ndarray, asked: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return weights and a bias. scikit-learn takes neither an operator nor many soft labels."""
    bias = logit((yes.sum(axis=0) + 0.5) / (asked.sum(axis=0) + 1))
    shape = rows.shape[1], yes.shape[1]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(shape).astype(np.float32)
        odds = rows @ weights + bias
        value = np.sum(asked * np.logaddexp(0, odds) - yes * odds, dtype=float)
        slopes = rows.T @ (asked * expit(odds) - yes) + L2 * weights
        return value + L2 * flat @ flat / 2, slopes.ravel().astype(float)

    options = {"maxiter": ITERATIONS, "maxcor": 5}
    found = minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(shape), bias
