"""Correcting a classifier near the places where it is known to be wrong."""

import numpy as np
from scipy.special import expit

STEPS = 8
# Where the classifier is very sure, a plain Newton step would overshoot.
LEAST_CURVATURE = 0.1


def correction_weights(
    kernel: np.ndarray, odds: np.ndarray, is_right: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Fit a kernel logistic regression that starts from some examples' log-odds.

    Any item's log-odds then gain its kernel values with the examples, times what is returned. At
    the optimum, each example's share is its weight times what is left of its error.

    >>> share = correction_weights(np.ones((1, 1)), np.zeros(1), np.zeros(1), np.ones(1))
    >>> share.round(3).tolist(), (-expit(share)).round(3).tolist()
    ([-0.401], [-0.401])
    """
    shares = np.zeros(len(odds))
    for _ in range(STEPS):
        change = kernel @ shares
        chance = expit(odds + change)
        curvature = np.maximum(chance * (1 - chance), LEAST_CURVATURE) * weights
        target = curvature * change + weights * (is_right - chance)
        shares = np.linalg.solve(curvature[:, None] * kernel + np.eye(len(odds)), target)
    return shares
