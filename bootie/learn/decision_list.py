"""Decision lists (Yarowsky, 1995), as Collins and Singer (1999) specify them.

A list is an array of classes by features, holding each rule's strength or 0 for no rule.
"""

import numpy as np
from scipy import sparse

SMOOTHING = 0.1
THRESHOLD = 0.95


def strengths(counts: np.ndarray, totals: np.ndarray, classes: int) -> np.ndarray:
    """Return each rule's smoothed precision.

    >>> strengths(np.array([1]), np.array([1]), classes=3).round(3).tolist()  # 1.1 / 1.3
    [0.846]
    """
    return (counts + SMOOTHING) / (totals + classes * SMOOTHING)


def plain_rules(counts: np.ndarray, totals: np.ndarray, classes: int) -> np.ndarray:
    strength = strengths(counts, totals, classes)
    return strength * (strength > THRESHOLD)


def cautious_rules(counts: np.ndarray, totals: np.ndarray, classes: int, most: int) -> np.ndarray:
    """Keep, for each class, the commonest few of the rules whose unsmoothed precision passes."""
    rules = np.zeros(counts.shape)
    for row, (own, total) in enumerate(zip(counts, totals, strict=True)):
        passing = np.flatnonzero(own > THRESHOLD * total)
        kept = passing[np.argsort(-own[passing], kind="stable")[:most]]
        rules[row, kept] = strengths(own[kept], total[kept], classes)
    return rules


def strongest(features: sparse.csr_array, rules: np.ndarray) -> np.ndarray:
    """Return each class's strongest rule for each item, or 0 if none matches."""
    best = np.zeros((len(rules), features.shape[0]))
    for row, strength in enumerate(rules):
        used = np.flatnonzero(strength)
        matches = features[:, used].tocoo()
        np.maximum.at(best[row], matches.row, strength[used][matches.col])
    return best
