"""A rival for a project with only one label: the items that are unlike its examples.

These are the "reliable negatives" of learning from positive and unlabelled examples (Liu et al.,
2002). Whatever the learner then puts with them gets no label.
"""

import numpy as np

from bootie.learn.similarity import unit

BACKGROUND = ""  # No label of the user's is empty.
# Some examples have a keyword by chance, so this share of them may be as far off as the rest.
STRAYS = 0.25


def with_background(labels: list[str]) -> list[str]:
    return [*labels, BACKGROUND] if len(labels) == 1 else labels


def unlike(vectors: np.ndarray, is_example: np.ndarray) -> np.ndarray:
    """Mark the items that are further from the examples than most of those are from each other.

    >>> vectors = np.array([[1, 0], [1, 0.2], [1, 0.1], [0, 1]])
    >>> unlike(vectors, np.array([True, True, False, False])).tolist()
    [False, False, False, True]
    """
    vectors = unit(vectors)
    others = vectors[is_example].sum(axis=0) - vectors * is_example[:, None]
    likeness = (vectors * unit(others)).sum(axis=1)
    return ~is_example & (likeness <= np.quantile(likeness[is_example], STRAYS))
