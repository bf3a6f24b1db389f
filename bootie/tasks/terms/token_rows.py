"""What a tagger is fitted on: a row for each token, of features and any states around it."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from bootie.learn.similarity import unit
from bootie.models.states import main_axes, projected
from bootie.tagging.context import neighbours
from bootie.tagging.features import PIECE_VIEWS, SMALL_CORPUS, Features
from bootie.text.tokens import Tokens

if TYPE_CHECKING:
    from bootie.models.language_model import LanguageModel

# For a word's own pieces, and for its neighbours': how many dimensions, and of what length.
OWN_VECTORS, NEIGHBOUR_VECTORS = (192, 4.0), (64, 2.0)
# The states' dimensions and whitening, and their length for a token and for its two neighbours.
DIMENSIONS, WHITENING, STATE_LENGTHS = 224, 0.15, (3.0, 1.5, 1.5)
FEATURES_BESIDE_STATES = 0.5


class TokenRows:
    """It has the features, and either a `model`'s vectors, the encoder's `states` or neither."""

    def __init__(
        self,
        tokens: Tokens,
        model: LanguageModel | None,
        states: np.ndarray | None,
        small: int = SMALL_CORPUS,
    ) -> None:
        """In more than a `small` number of tokens, the rarest features are left out."""
        self.has_states = states is not None
        self.features = Features.learned(tokens, model.tokenizer.to_str() if model else None, small)
        self._basis = _basis(self.features, model, 1 if states is None else FEATURES_BESIDE_STATES)
        self.matrix = aslinearoperator(self.features.matrix(tokens)) @ self._basis
        if states is not None:
            self.centre, variances, axes = main_axes(states, DIMENSIONS)
            self._axes = (
                axes * variances**-WHITENING / np.sqrt(np.sum(variances ** (1 - 2 * WHITENING)))
            )
            steps = [n * s for n, s in zip(STATE_LENGTHS, neighbours(tokens), strict=True)]
            self.matrix = _beside(self.matrix, projected(states, self.centre, self._axes), steps)

    def for_features(self, weights: np.ndarray) -> np.ndarray:
        """Turn weights for the matrix into weights for the features' own columns."""
        return self._basis @ weights[: self._basis.shape[1]].astype(np.float32)

    def for_states(self, weights: np.ndarray) -> np.ndarray:
        """Turn them into weights for the states of each of a token's `neighbours`."""
        scales = np.array(STATE_LENGTHS)[:, None, None]
        by_step = np.split(weights[self._basis.shape[1] :], len(scales))
        return (scales * (self._axes @ np.array(by_step))).astype(np.float32)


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
