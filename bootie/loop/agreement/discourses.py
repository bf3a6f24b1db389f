"""One sense per discourse: all of a string's mentions in one document are judged together."""

import numpy as np

from bootie.loop.method import Lexicon
from bootie.tasks.terms import TermTask


class Discourses:
    """Mentions, grouped by item and document."""

    def __init__(self, task: TermTask) -> None:
        document = task.tokens.parsed.document[task.spans.start]
        codes = task.item.astype(np.int64) << 32 | document
        groups, group = np.unique(codes[task.teaches], return_inverse=True)
        group_of = np.zeros(len(codes), np.int32)
        group_of[task.teaches] = group
        self._item = groups >> 32
        self._patterns = task.patterns.grouped(group_of, len(groups))
        self._documents = np.bincount(self._item, minlength=task.size)

    def agreement(self, lexicon: Lexicon, lifts: np.ndarray) -> np.ndarray:
        """Let each document vote once on each item's label, and return the margins."""
        evidence = (self._patterns @ lifts.T).T
        wins = evidence > lexicon.best_rival(evidence)
        documents = self._documents
        votes = np.array([np.bincount(self._item, row, len(documents)) for row in wins])
        # One document is no test of agreement.
        return (2 * votes - documents) / (documents + 2) * (documents > 1)
