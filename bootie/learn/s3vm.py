"""A linear support vector machine that keeps its boundary away from unlabelled rows too."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from bootie.learn.base import UNLABELLED, Matrix, SemiSupervised


class S3VM(SemiSupervised):
    """Minimises ½|w|² + C · Σ max(0, 1 - y·f)² + C* · Σ exp(-3f²), one class against the rest.

    The first sum is over labelled rows and the second over the others. C* rises in `stages` steps
    until those count `unlabelled_weight` times as much in all. The mean of f on them is held at
    2r - 1, for a class's share r of the labels, or they would all go to one side.
    `predict_proba` ranks rows, but is not calibrated.
    """

    def __init__(
        self, *, C: float = 1.0, unlabelled_weight: float = 1.0, stages: int = 6, max_iter: int = 30
    ) -> None:
        self.C = C
        self.unlabelled_weight = unlabelled_weight
        self.stages = stages
        self.max_iter = max_iter

    def decision_function(self, X: Matrix) -> np.ndarray:
        check_is_fitted(self)
        scores = self._checked(X, reset=False) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        is_open = y == UNLABELLED
        signs = 2 * self._one_hot(y[~is_open])[:, int(len(self.classes_) == 2) :] - 1
        centre = np.asarray(X[is_open if is_open.any() else ~is_open].mean(axis=0)).ravel()
        final = self.unlabelled_weight * self.C * (~is_open).sum() / max(is_open.sum(), 1)
        rising = final * np.geomspace(1, 1e-3, self.stages)[::-1] if is_open.any() else []
        weights, self.n_iter_ = np.zeros(X.shape[1] * signs.shape[1]), 0
        for c_star in (0.0, *rising):
            arguments = (X, centre, is_open, signs, self.C, c_star)
            options = {"maxiter": self.max_iter, "maxcor": 5}
            found = minimize(objective, weights, arguments, "L-BFGS-B", jac=True, options=options)
            weights, self.n_iter_ = found.x, self.n_iter_ + found.nit
        self.coef_ = weights.reshape(X.shape[1], -1).T
        self.intercept_ = signs.mean(axis=0) - self.coef_ @ centre

    def _probabilities(self, X: Matrix) -> np.ndarray:
        scores = X @ self.coef_.T + self.intercept_
        return softmax(2 * (np.c_[-scores, scores] if len(self.classes_) == 2 else scores), axis=1)


def objective(
    flat: np.ndarray,
    X: Matrix,
    centre: np.ndarray,
    is_open: np.ndarray,
    signs: np.ndarray,
    c: float,
    c_star: float,
) -> tuple[float, np.ndarray]:
    weights = flat.reshape(X.shape[1], -1)
    scores = X @ weights - centre @ weights + signs.mean(axis=0)
    shortfall = np.maximum(1 - signs * scores[~is_open], 0)
    nearness = np.exp(-3 * scores[is_open] ** 2)
    slope = np.empty_like(scores)
    slope[~is_open] = -2 * c * signs * shortfall
    slope[is_open] = -6 * c_star * scores[is_open] * nearness
    gradient = weights + X.T @ slope - np.outer(centre, slope.sum(axis=0))
    return flat @ flat / 2 + c * (shortfall**2).sum() + c_star * nearness.sum(), gradient.ravel()
