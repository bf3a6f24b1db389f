"""Spans as a tag for each token: outside, or first, inner, last or only token of a label."""

import numpy as np

from bootie.text.spans import Spans

OUTSIDE = 0
INNER, FIRST, LAST, ONLY = range(4)  # The bits say whether it opens, and whether it closes.


class Scheme:
    """The tags for some number of labels. Each array has a row for each tag."""

    def __init__(self, labels: int) -> None:
        position = np.r_[ONLY, np.tile(np.arange(4), labels)]
        #: Counting from 1, with 0 for outside.
        self.label = np.r_[0, np.repeat(np.arange(labels), 4) + 1]
        self.has_label = np.eye(labels + 1)[self.label]
        self.size = len(self.label)

        opens, closes, inside = position & FIRST > 0, position & LAST > 0, self.label > 0
        self._opens, self._closes = opens & inside, closes & inside
        same_label = self.label[:, None] == self.label
        self.allowed = np.where(closes[:, None], opens, ~opens & same_label)
        #: All labels share the weights that find a mention and its edges, and learn apart only
        #: which label it has. So a rare label finds its boundaries as well as a common one.
        self.traits = np.column_stack([self._opens, self._closes, inside, self.has_label[:, 1:]])

    def tags(self, spans: Spans, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """List the tokens of labelled spans, and their tags."""
        span, at = spans.positions()
        position = FIRST * (at == spans.start[span]) + LAST * (at == spans.end[span] - 1)
        return at, 1 + 4 * labels[span] + position

    def spans(self, tags: np.ndarray) -> tuple[Spans, np.ndarray]:
        """Return the spans that some tags mark, and their labels.

        >>> scheme = Scheme(labels=2)
        >>> at, tags = scheme.tags(Spans(np.array([0, 3]), np.array([3, 4])), np.array([1, 0]))
        >>> tags.tolist(), [values.tolist() for values in scheme.spans(tags)[0]]
        ([6, 5, 7, 4], [[0, 3], [3, 4]])
        """
        start = np.flatnonzero(self._opens[tags])
        return Spans(start, np.flatnonzero(self._closes[tags]) + 1), self.label[tags[start]] - 1
