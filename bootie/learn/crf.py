"""A linear-chain conditional random field that can learn from few, partial or doubtful labels."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator
from scipy.special import rel_entr
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted

from bootie.learn.base import UNLABELLED, Matrix
from bootie.learn.chain import Lattice, Steps, best_path, constrained, in_blocks


class Weights(NamedTuple):
    features: np.ndarray  # Features by traits.
    transitions: np.ndarray  # Tags by next tags.

    def flat(self) -> np.ndarray:
        return np.concatenate([self.features.ravel(), self.transitions.ravel()])

    def refilled(self, flat: np.ndarray) -> Weights:
        features, transitions = np.split(flat, [self.features.size])
        return Weights(
            features.reshape(self.features.shape), transitions.reshape(self.transitions.shape)
        )


class CRF(BaseEstimator):
    """A sequence tagger with entropy regularisation (Jiao et al., 2006), fitted by L-BFGS.

    It minimises

        -log p(labels) + l2/2 · |weights|² + γ · (entropy + balance · imbalance)

    The last two are measured on the sequences with no labels, and γ is `entropy_weight` times the
    ratio of labelled to unlabelled tokens. Entropy alone is least when every token has the
    commonest tag, so the imbalance, the divergence of the tags' expected counts from their
    expected shares, is held down too (Mann and McCallum, 2007).

    `allowed` says which tag may follow which; sequences start and end as if beside tag 0.
    `traits`, with a row for each tag, lets tags share weights: a feature then has one per column.
    With `warm_start`, a second fit carries on from the first.

    >>> X, y = np.eye(2)[[0, 1, 1, 0, 1, 0]], [0, 1, 1, 0, -1, -1]
    >>> CRF(entropy_weight=0.4).fit(X, y, lengths=[2, 2, 2]).predict(X[4:], lengths=[2]).tolist()
    [1, 0]
    """

    weights_: Weights

    def __init__(
        self,
        *,
        l2: float = 1.0,
        entropy_weight: float = 0.0,
        balance: float = 10.0,
        allowed: np.ndarray | None = None,
        traits: np.ndarray | None = None,
        max_iter: int = 100,
        tol: float = 1e-7,
        warm_start: bool = False,
    ) -> None:
        self.l2 = l2
        self.entropy_weight = entropy_weight
        self.balance = balance
        self.allowed = allowed
        self.traits = traits
        self.max_iter = max_iter
        self.tol = tol
        self.warm_start = warm_start

    def fit(
        self,
        X: Matrix,
        y: Any,
        lengths: Any,
        *,
        prior: Weights | None = None,
        tag_shares: np.ndarray | None = None,
    ) -> Self:
        """Fit sequences that are laid end to end, with a row of `X` for each token.

        `X` may be an array, a sparse matrix or a `LinearOperator`.

        `y` is each token's tag, or -1 where it is unknown. It may instead have a column for each
        tag, saying how well that tag would fit, from 0 to 1. Weights shrink towards `prior`.
        `tag_shares` is what to expect in the unlabelled sequences, if not the labels' own shares.
        """
        X, evidence = _features(X), self._evidence(np.asarray(y))
        if len(evidence) != X.shape[0]:
            raise ValueError(f"y has {len(evidence)} rows, and X has {X.shape[0]}.")
        objective = Objective(self, X, evidence, lengths, prior, tag_shares)
        weights = self.weights_ if self.warm_start and hasattr(self, "weights_") else None
        weights = self._minimise(objective, weights or objective.prior, 0.0)
        # The entropy is not convex, so its search starts from the supervised optimum.
        if self.entropy_weight and len(objective.unlabelled.token):
            weights = self._minimise(objective, weights, self.entropy_weight)
        self.weights_, self.n_features_in_ = weights, X.shape[1]
        return self

    def predict(self, X: Matrix, lengths: Any) -> np.ndarray:
        """Return each token's tag in its sequence's likeliest tagging."""
        steps, scores = self._scores(X, lengths)
        return steps.by_token(best_path(steps, *scores))

    def predict_proba(self, X: Matrix, lengths: Any) -> np.ndarray:
        """Return the probability of each tag for each token."""
        steps, scores = self._scores(X, lengths)
        return steps.by_token(Lattice(steps, *scores).marginals)

    def _scores(self, X: Matrix, lengths: Any) -> tuple[Steps, tuple[np.ndarray, np.ndarray]]:
        check_is_fitted(self)
        X = _features(X)
        steps, (features, transitions) = Steps(_checked(lengths, X)), self.weights_
        emissions = (X @ features)[steps.token] @ _traits(self, len(transitions)).T
        return steps, constrained(steps, emissions, transitions, self.allowed)

    def _evidence(self, y: np.ndarray) -> np.ndarray:
        if y.ndim == 2:
            return y
        by_tag = self.allowed if self.traits is None else self.traits
        if y.dtype.kind not in "iu":
            raise ValueError("Tags must be whole numbers; a LabelEncoder can make them so.")
        tags = np.arange(max(y.max() + 1, 2) if by_tag is None else len(by_tag))
        if y.min() < UNLABELLED or y.max() >= len(tags):
            raise ValueError(f"Tags must be from 0 to {len(tags) - 1}, or -1 if unknown.")
        return (y[:, None] == tags) | (y[:, None] == UNLABELLED)

    def _minimise(self, objective: Objective, start: Weights, entropy_weight: float) -> Weights:
        scale = objective.step_sizes

        def scaled(point: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = objective(start.refilled(point * scale), entropy_weight)
            return loss, gradient * scale

        options = {"maxiter": self.max_iter, "ftol": self.tol, "maxcor": 5}
        found = minimize(scaled, start.flat() / scale, jac=True, method="L-BFGS-B", options=options)
        if not np.isfinite(found.fun):
            raise ValueError("The labels of some sequence fit no allowed tagging.")
        return start.refilled(found.x * scale)


class Objective:
    """What `CRF` minimises, and its gradient."""

    def __init__(
        self,
        crf: CRF,
        X: Matrix,
        evidence: np.ndarray,
        lengths: Any,
        prior: Weights | None = None,
        tag_shares: np.ndarray | None = None,
    ) -> None:
        lengths, tags = _checked(lengths, X), evidence.shape[1]
        self.crf, self.X, self.traits = crf, X, _traits(crf, tags)
        # Single precision, where the features have it, halves the time of the largest products.
        self.dtype = np.result_type(X.dtype, np.float32)
        self.prior = prior or Weights(
            np.zeros((X.shape[1], self.traits.shape[1])), np.zeros((tags, tags))
        )
        is_known = (evidence != evidence[:, :1]).any(axis=1)
        if not is_known.any():
            raise ValueError("No token has a label.")
        has_label = np.add.reduceat(is_known, lengths.cumsum() - lengths) > 0
        self.labelled_tokens = np.flatnonzero(np.repeat(has_label, lengths))
        self.labelled, self.unlabelled = in_blocks(lengths, has_label), Steps(lengths, ~has_label)
        with np.errstate(divide="ignore"):
            self.log_evidence = [np.log(evidence[b.token], dtype=float) for b in self.labelled]
        if tag_shares is None:
            known = evidence[is_known]
            tag_shares = (known / known.sum(axis=1, keepdims=True)).mean(axis=0)
        self.wanted = tag_shares * len(self.unlabelled.token)
        self.step_sizes = self._step_sizes()

    def __call__(self, weights: Weights, entropy_weight: float) -> tuple[float, np.ndarray]:
        by_trait = self.X @ weights.features.astype(self.dtype)
        slope = np.zeros(by_trait.shape, self.dtype)

        def scores(steps: Steps) -> tuple[np.ndarray, np.ndarray]:
            emissions = by_trait[steps.token] @ self.traits.T
            return constrained(steps, emissions, weights.transitions, self.crf.allowed)

        loss, by_transition = 0.0, np.zeros_like(weights.transitions)
        for block, log_evidence in zip(self.labelled, self.log_evidence, strict=True):
            emissions, transitions = scores(block)
            free = Lattice(block, emissions, transitions)
            fitting = Lattice(block, emissions + log_evidence, transitions)
            loss += free.log_partition - fitting.log_partition
            slope[block.token] = (free.marginals - fitting.marginals) @ self.traits
            by_transition += free.expected_transitions() - fitting.expected_transitions()

        if entropy_weight:
            gamma = entropy_weight * len(self.labelled_tokens) / len(self.unlabelled.token)
            lattice = Lattice(self.unlabelled, *scores(self.unlabelled))
            counts = lattice.marginals.sum(axis=0) + 1e-12
            # The imbalance's slope by each tag's count rides along as a cost of that tag.
            costs = -self.crf.balance * self.wanted / counts
            cost, by_emission, by_move = lattice.expected_cost(costs)
            entropy, imbalance = cost - costs @ counts, rel_entr(self.wanted, counts).sum()
            loss += gamma * (entropy + self.crf.balance * imbalance)
            slope[self.unlabelled.token] = gamma * by_emission @ self.traits
            by_transition += gamma * by_move

        distance = weights.flat() - self.prior.flat()
        gradient = Weights(self.X.T @ slope, by_transition).flat() + self.crf.l2 * distance
        return loss + self.crf.l2 / 2 * distance @ distance, gradient

    def _step_sizes(self) -> np.ndarray:
        """Take smaller steps in commoner features, which saves most of L-BFGS's iterations."""
        # Random signs measure the columns' squared lengths, even of an operator.
        signs = np.zeros((self.X.shape[0], 16), self.dtype)
        tokens = self.labelled_tokens
        signs[tokens] = np.random.default_rng(0).choice([-1, 1], (len(tokens), signs.shape[1]))
        squares = ((self.X.T @ signs) ** 2).mean(axis=1, keepdims=True)
        curvature = Weights(
            np.broadcast_to(0.02 * squares, self.prior.features.shape),
            np.full(self.prior.transitions.shape, 0.002 * len(tokens)),
        )
        return (curvature.flat() + self.crf.l2 + 1e-3) ** -0.5


def _features(X: Matrix) -> Matrix:
    return X if isinstance(X, LinearOperator) else check_array(X, accept_sparse="csr")


def _traits(crf: CRF, tags: int) -> np.ndarray:
    return np.eye(tags) if crf.traits is None else np.asarray(crf.traits, float)


def _checked(lengths: Any, X: Matrix) -> np.ndarray:
    lengths = np.asarray(lengths, np.int64)
    if lengths.sum() != X.shape[0] or (lengths < 0).any():
        raise ValueError(f"The lengths must add up to the {X.shape[0]} rows of X.")
    return lengths[lengths > 0]
