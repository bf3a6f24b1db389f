"""Classifiers that judge each item by all the others, so that self-training can change its mind."""

import numpy as np
from scipy import sparse


def left_out_ridge(
    vectors: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float = 10.0
) -> np.ndarray:
    """Predict each row's targets by a weighted ridge regression on the other rows."""
    vectors = np.column_stack([vectors, np.ones(len(vectors))])
    gram = (vectors.T * weights) @ vectors + penalty * np.eye(vectors.shape[1])
    solved = vectors @ np.linalg.inv(gram)
    leverage = ((solved * vectors).sum(axis=1) * weights)[:, None]
    fitted = solved @ (vectors.T @ (targets * weights[:, None]))
    return (fitted - leverage * targets) / (1 - leverage)


def left_out_lifts(
    features: sparse.csr_array,
    item: np.ndarray,
    item_features: sparse.csr_array,
    members: np.ndarray,
) -> np.ndarray:
    """Score each row for each class, by how much its features go with the class in other items.

    Each row belongs to an `item`, which has all its rows' features. `members` weighs each item in
    each class. Features repeat each other, so a row's sum grows only as the root of their number.
    """
    shares = (members.sum(axis=0) + 0.1) / (members.sum() + 0.1 * members.shape[1])
    entries = features.tocoo()
    others = np.maximum((item_features.T @ members)[entries.col] - members[item[entries.row]], 0)
    lifts = np.log((others + shares) / (others.sum(axis=1, keepdims=True) + 1) / shares)
    sums = np.column_stack([np.bincount(entries.row, column, len(item)) for column in lifts.T])
    return sums / np.sqrt(features.sum(axis=1) + 2)[:, None]
