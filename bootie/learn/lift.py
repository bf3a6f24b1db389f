"""How much more often a feature goes with a class than by chance."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

SMOOTHING = 0.3


class Lift(NamedTuple):
    """Each array has a row for each class."""

    known: np.ndarray  # By feature: the weight of the members that have it.
    by_feature: np.ndarray  # The log of that over what chance would give.
    by_item: np.ndarray  # The sum over each item's features, leaving the item itself out.


def lift(
    features: sparse.csr_array,
    members: np.ndarray,
    background: np.ndarray,
    usable: np.ndarray | bool = True,
) -> Lift:
    """Compare each class's members with its background, which needs no negative examples.

    `features` is items by features, and weighs each in an item's sum. `members` weighs each item
    in each class, and `background` says how many of each class's items have each feature, as a
    share of the whole.
    """
    size = members.sum(axis=1, keepdims=True)
    known = np.array([weighed(features, weights) for weights in members])
    size = size.astype(np.float32)
    by_feature = _log_ratio(known, background.astype(np.float32, copy=False) * size) * usable
    by_item = (features @ by_feature.T).T
    for row, weights in enumerate(members):
        items = np.flatnonzero(weights > 0)
        own = features[items].tocoo()
        others = known[row, own.col] - weights[items][own.row]
        left_out = _log_ratio(others, background[row, own.col] * size[row])
        left_out *= np.broadcast_to(usable, known.shape)[row, own.col]
        by_item[row, items] = np.bincount(own.row, own.data * left_out, len(items))
    return Lift(known, by_feature, by_item)


def weighed(features: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Sum, for each feature, the weights of the items that have it."""
    items = np.flatnonzero(weights > 0)
    return (features[items].sign().T @ weights[items]).astype(np.float32)


def shares(features: sparse.csr_array, weights: np.ndarray, unseen: int = 20) -> np.ndarray:
    """Return the `background` for `lift`. The item being scored is not counted against itself.

    A few unseen items are assumed, as a tiny corpus may hold nothing but members.
    """
    return np.array(
        [np.maximum(weighed(features, row) - 1, 0) / (row.sum() + unseen) for row in weights]
    )


def _log_ratio(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.log((np.maximum(observed, 0) + SMOOTHING) / (expected + SMOOTHING))
