"""The statements and arguments that each relation learns from, and how much each counts."""

import numpy as np

from bootie.loop.method import Lexicon, Standing
from bootie.relations.types import Types
from bootie.relations.views import Views

SEED_WEIGHT, LEAST_WEIGHT = 2.0, 0.05
# What a seed pattern extracts is an example, and so is a term that has a slot's label.
EXTRACTED_WEIGHT, LABELLED_WEIGHT = 1.0, 0.2


class Examples:
    """`members` and `seeds` are relations by statements. The two for slots are by arguments."""

    def __init__(self, views: Views, lexicon: Lexicon, types: Types) -> None:
        self._views, task = views, views.task
        fits = task.patterns.fits
        by_pattern = (fits @ (lexicon.patterns == Standing.GIVEN).T).T > 0
        by_rejected = (fits @ (lexicon.patterns == Standing.REJECTED).T).T > 0
        extracted = task.best(by_pattern & types.allows(task)) & (lexicon.open | lexicon.members)
        given = np.where(lexicon.items == Standing.GIVEN, SEED_WEIGHT, EXTRACTED_WEIGHT * extracted)
        trust = np.maximum(2 * lexicon.confidence - 1, LEAST_WEIGHT)
        learned = trust * (lexicon.items == Standing.PROMOTED)

        # Not every sentence with a known pair states the relation; the closest most likely do.
        cues = views.closeness
        gap = cues["no path"] + 0.7 * cues["three steps"] + cues["names between"]
        gap = gap + 2 * task.statements.is_listed
        self._claim = np.maximum(np.exp(-gap), 3 * by_pattern) * (task.teaches & ~by_rejected)
        self.seeds, self.members = self._shared(given), self._shared(np.maximum(given, learned))
        self.rejected = self._shared(lexicon.items == Standing.REJECTED)
        self.slot_seeds, self.slots = self._by_slot(self.seeds), self._by_slot(self.members)
        for row, terms in zip(self.slots, types.members, strict=True):
            labelled = views.distinct[np.isin(task.arguments.terms[views.distinct], terms)]
            # However many there are, they do not drown the relation's own arguments.
            row[labelled] += min(LABELLED_WEIGHT, row.sum() / (len(labelled) + 1))

    def _shared(self, weights: np.ndarray) -> np.ndarray:
        """Share each pair's weight among its statements."""
        task = self._views.task
        total = np.array([np.bincount(task.item, row, task.size) for row in self._claim])
        return ((weights / np.maximum(total, 1))[:, task.item] * self._claim).astype(np.float32)

    def _by_slot(self, weights: np.ndarray) -> np.ndarray:
        """Weigh the arguments. No term counts for more than a seed, however often it recurs."""
        statements, arguments = self._views.task.statements, self._views.task.arguments
        slots = []
        for row in weights:
            own = np.flatnonzero(row)
            for side in (statements.head[own], statements.tail[own]):
                term = np.unique(arguments.terms[side], return_inverse=True)[1]
                cap = np.minimum(1, SEED_WEIGHT / np.bincount(term, row[own])[term])
                slots.append(np.bincount(side, row[own] * cap, arguments.spans.size))
        return np.array(slots, np.float32)


def by_side(values: np.ndarray, head: np.ndarray, tail: np.ndarray) -> np.ndarray:
    """Turn slots by arguments into relations by statements, adding up the two sides."""
    return values[0::2][:, head] + values[1::2][:, tail]
