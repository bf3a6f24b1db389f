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
        by_pattern, by_rejected = (
            task.patterns.fitted_by(lexicon.patterns == standing)
            for standing in (Standing.GIVEN, Standing.REJECTED)
        )
        extracted = np.zeros(lexicon.items.shape, bool)
        label, statement = np.nonzero(by_pattern & types.allows(task))
        extracted[label, task.item[statement]] = True
        extracted &= lexicon.open | lexicon.members
        # Few pairs have any weight, so only their statements are looked at.
        items = np.flatnonzero((extracted | (lexicon.items != Standing.NONE)).any(axis=0))
        standing, own = (
            lexicon.items[:, items],
            np.flatnonzero(np.isin(task.item, items, kind="table") & task.teaches),
        )
        self._own, self._item = own, np.searchsorted(items, task.item[own])
        given = np.where(
            standing == Standing.GIVEN, SEED_WEIGHT, EXTRACTED_WEIGHT * extracted[:, items]
        )
        trust = np.maximum(2 * lexicon.confidence[:, items] - 1, LEAST_WEIGHT)
        learned = trust * (standing == Standing.PROMOTED)

        # Not every sentence with a known pair states the relation; the closest most likely do.
        cues = {name: values[own] for name, values in views.closeness.items()}
        gap = cues["no path"] + 0.7 * cues["three steps"] + cues["names between"]
        gap = gap + 2 * task.statements.is_listed[own]
        self._claim = np.maximum(np.exp(-gap), 3 * by_pattern[:, own]) * ~by_rejected[:, own]
        self.seeds, self.members = self._shared(given), self._shared(np.maximum(given, learned))
        self.rejected = self._shared(standing == Standing.REJECTED)
        self.slot_seeds, self.slots = self._by_slot(self.seeds), self._by_slot(self.members)
        for row, terms in zip(self.slots, types.members, strict=True):
            labelled = views.distinct[np.isin(task.arguments.terms[views.distinct], terms)]
            # However many there are, they do not drown the relation's own arguments.
            row[labelled] += min(LABELLED_WEIGHT, row.sum() / (len(labelled) + 1))

    def _shared(self, weights: np.ndarray) -> np.ndarray:
        """Share each pair's weight among its statements."""
        total = np.array([np.bincount(self._item, row, weights.shape[1]) for row in self._claim])
        shared = np.zeros((len(weights), self._views.task.statements.size), np.float32)
        shared[:, self._own] = (weights / np.maximum(total, 1))[:, self._item] * self._claim
        return shared

    def _by_slot(self, weights: np.ndarray) -> np.ndarray:
        """Weigh the arguments. No term counts for more than a seed, however often it recurs."""
        statements, arguments = self._views.task.statements, self._views.task.arguments
        slots = []
        for row in weights:
            own = self._own[row[self._own] > 0]
            for side in (statements.head[own], statements.tail[own]):
                term = np.unique(arguments.terms[side], return_inverse=True)[1]
                cap = np.minimum(1, SEED_WEIGHT / np.bincount(term, row[own])[term])
                slots.append(np.bincount(side, row[own] * cap, arguments.spans.size))
        return np.array(slots, np.float32)


def by_side(values: np.ndarray, head: np.ndarray, tail: np.ndarray) -> np.ndarray:
    """Turn slots by arguments into relations by statements, adding up the two sides."""
    return values[0::2].take(head, axis=1) + values[1::2].take(tail, axis=1)
