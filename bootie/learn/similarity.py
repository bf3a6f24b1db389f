"""Cosine similarity to classes of unit vectors, never counting a vector's likeness to itself."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)


def to_centroids(vectors: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Return each vector's cosine with each class's weighted mean.

    >>> to_centroids(np.array([[1.0, 0.0], [0.6, 0.8]]), np.array([[1.0, 1.0]])).round(3).tolist()
    [[0.6, 0.6]]
    """
    totals = members @ vectors
    products = totals @ vectors.T
    squares = (totals**2).sum(axis=1, keepdims=True) - 2 * members * products + members**2
    return (products - members) / np.sqrt(np.maximum(squares, 1e-3))


def to_nearest(vectors: np.ndarray, members: np.ndarray, k: int) -> np.ndarray:
    """Return each vector's mean cosine with the k nearest members of each class."""
    nearest = np.zeros(members.shape, np.float32)
    for row, weights in enumerate(members):
        chosen = np.flatnonzero(weights)
        if len(chosen):
            cosines = vectors @ vectors[chosen].T
            cosines[chosen, np.arange(len(chosen))] = 0
            most = min(k, len(chosen))
            nearest[row] = np.partition(cosines, -most, axis=1)[:, -most:].mean(axis=1)
    return nearest
