"""The classical scores of patterns and terms. All count distinct terms, never mentions."""

import numpy as np
from scipy import sparse


def rlogf(known: np.ndarray, extracted: np.ndarray) -> np.ndarray:
    """Score patterns by their precision and reach (Riloff, 1996).

    >>> rlogf(known=np.array([4, 0]), extracted=np.array([8, 3])).tolist()
    [1.0, 0.0]
    """
    return known / np.maximum(extracted, 1) * np.log2(np.maximum(known, 1))


def avglog(extracts: sparse.csr_array, known: np.ndarray) -> np.ndarray:
    """Score terms by the company that all their patterns keep (Thelen and Riloff, 2002).

    `extracts` is terms by patterns, and `known` counts each pattern's known terms.

    >>> avglog(sparse.csr_array([[1, 1, 1, 0]]), known=np.array([1, 3, 7, 99])).tolist()
    [2.0]
    """
    return extracts @ np.log2(known + 1.0) / np.maximum(extracts.sum(axis=1), 1)
