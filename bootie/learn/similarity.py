"""Unit vectors, and the main directions of a matrix."""

import numpy as np
from scipy import sparse

POWER_STEPS = 3


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return sparse.csr_array(matrix * (1 / np.maximum(lengths, 1e-6))[:, None])


def main_directions(matrix: sparse.csr_array, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a wide matrix's greatest singular values, and a right singular vector in each column.

    This is Halko, Martinsson and Tropp's (2011) method, kept on the short side. scikit-learn's
    also factorises on the long side, which with a million columns takes most of its time.

    >>> main_directions(sparse.csr_array([[3.0, 0, 0], [0, 0, 4]]), 1)[0].round(3).tolist()
    [4.0]
    """
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], most + 10), np.float32)
    for _ in range(POWER_STEPS):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
    projected = matrix.T @ basis
    squares, turns = (
        part[..., : -most - 1 : -1] for part in np.linalg.eigh(projected.T @ projected)
    )
    strengths = np.sqrt(np.maximum(squares, 1e-6))
    return strengths, projected @ (turns / strengths)
