"""A Gaussian for each class, fitted by expectation maximisation."""

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.utils.extmath import safe_sparse_dot

from bootie.learn.base import UNLABELLED, Matrix, SemiSupervised

COVARIANCES = ("tied", "full", "diagonal")


class GaussianMixtureEM(SemiSupervised):
    """Unlabelled rows help if each class really is one blob, and can do harm if it is not.

    `covariance` is "tied" (one for all classes, which few labels can afford), "full" or "diagonal".
    Only the last is practical for many sparse columns. `ridge` is added to each variance.
    """

    def __init__(
        self,
        *,
        covariance: str = "tied",
        ridge: float = 1e-6,
        unlabelled_weight: float = 1.0,
        max_iter: int = 30,
    ) -> None:
        self.covariance = covariance
        self.ridge = ridge
        self.unlabelled_weight = unlabelled_weight
        self.max_iter = max_iter

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        if self.covariance not in COVARIANCES:
            raise ValueError(f"covariance must be one of {COVARIANCES}, not {self.covariance!r}.")
        X, weights, is_open = X.astype(float), self._one_hot(y), y == UNLABELLED
        self._maximise(X, weights)
        self.n_iter_ = self.max_iter
        for _ in range(self.max_iter if is_open.any() else 0):
            weights[is_open] = self.unlabelled_weight * self._probabilities(X[is_open])
            self._maximise(X, weights)

    def _maximise(self, X: Matrix, weights: np.ndarray) -> None:
        sizes = weights.sum(axis=0)
        self.shares_, self.means_ = sizes / sizes.sum(), (X.T @ weights / sizes).T
        if self.covariance == "diagonal":
            squares = (_squared(X).T @ weights / sizes).T
            self.covariances_ = np.maximum(squares - self.means_**2, 0) + self.ridge
            return
        groups = [slice(None)] if self.covariance == "tied" else np.arange(len(sizes))[:, None]
        covariances = []
        for group in groups:
            weighted = sparse.diags_array(weights[:, group].sum(axis=1)) @ X
            between = (self.means_[group].T * sizes[group]) @ self.means_[group]
            within = safe_sparse_dot(X.T, weighted, dense_output=True) - between
            covariances.append(within / sizes[group].sum() + self.ridge * np.eye(X.shape[1]))
        self.covariances_ = np.array(covariances)

    def _probabilities(self, X: Matrix) -> np.ndarray:
        """Expand (x - μ)ᵀ Σ⁻¹ (x - μ), as subtracting μ would make a sparse X dense."""
        if self.covariance == "diagonal":
            quadratic = _squared(X) @ (1 / self.covariances_).T
            pulls, log_volumes = self.means_ / self.covariances_, np.log(self.covariances_).sum(1)
        else:
            inverses = np.linalg.inv(self.covariances_)
            pulls = (inverses @ self.means_[:, :, None])[:, :, 0]
            log_volumes = np.linalg.slogdet(self.covariances_)[1]
            # A term that every class shares cannot tell them apart.
            roots = np.linalg.cholesky(inverses if self.covariance == "full" else inverses[:0])
            quadratic = np.array([((X @ root) ** 2).sum(axis=1) for root in roots] or [0]).T
        distances = quadratic - 2 * X @ pulls.T + (pulls * self.means_).sum(axis=1)
        return softmax(np.log(self.shares_) - (distances + log_volumes) / 2, axis=1)


def _squared(X: Matrix) -> Matrix:
    return X.power(2) if sparse.issparse(X) else X**2
