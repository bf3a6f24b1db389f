"""Whether each occurrence of a likely string is a mention, going by its context and its string."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from bootie.tasks.terms import networks
from bootie.tasks.terms.finder import LONGEST
from bootie.text.spans import Spans

LEAST_PROBABILITY = 0.02  # Of a string, for it to be considered.


class Occurrences(NamedTuple):
    """Each array of labels has a column for each span. The spans may overlap."""

    spans: Spans
    string: np.ndarray
    document: np.ndarray
    is_read: np.ndarray
    by_context: np.ndarray  # The labels' chances at this place.
    by_string: np.ndarray  # The labels' probabilities for its string.
    is_given: np.ndarray  # Whether the user gave each label its string.

    def chances(self, rivals: np.ndarray) -> np.ndarray:
        """Labels by spans: the probability that each is a mention."""
        chances, weights = np.zeros_like(self.by_context), networks.shipped_weights()
        for row, (own, features) in zip(chances, self.features(rivals), strict=True):
            row[own] = expit(networks.row_odds(weights, "mention", features))
        return chances

    def features(self, rivals: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each label's possible mentions, with a row of features for each."""
        by_string = np.maximum(self.by_string, self.is_given * np.float32(0.9))
        belief = np.sqrt(by_string * (self.by_context + 0.003))
        overlaps = best_overlapping(self.spans, belief.max(axis=0, initial=0))
        in_document = self.document.astype(np.int64) << 32 | self.string
        for label, row in enumerate(by_string):
            own = np.flatnonzero(row >= LEAST_PROBABILITY)
            spans, chance = self.spans.where(own), self.by_context[label, own]
            columns = [
                logit(row[own].clip(max=0.995)) / 3,
                *(self.is_given[label, own], self.is_read[own], np.log(spans.length)),
                *(np.log(chance + 0.003) / 3 + 1, chance, belief[label, own]),
                *_among_fellows(self.string[own], chance),
                *_among_fellows(in_document[own], chance),
                *(
                    np.sqrt(values[np.ix_(rivals[label], own)].max(axis=0, initial=0), dtype=float)
                    for values in (self.by_context, by_string, self.is_given)
                ),
                *best_overlapping(spans, belief[label, own]),
                *(values[own] for values in overlaps),
                np.full(len(own), np.sqrt(chance @ chance / (chance.sum() + 1))),
                np.full(len(own), rivals[label].any()),
            ]
            yield own, np.column_stack(columns).astype(np.float32)


def _among_fellows(group: np.ndarray, chance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the mean chance in each one's group, and the group's size."""
    _, member, sizes = np.unique(group, return_inverse=True, return_counts=True)
    return np.sqrt(np.bincount(member, chance) / sizes)[member], np.log(sizes[member]) / 3


def best_overlapping(spans: Spans, belief: np.ndarray) -> list[np.ndarray]:
    """Give the best belief in a longer span that overlaps each one, and in a shorter."""
    span, at = spans.positions()
    places, place = np.unique(at, return_inverse=True)
    length = spans.length.clip(max=LONGEST)[span]
    best = np.zeros((LONGEST + 2, len(places)), np.float32)
    np.maximum.at(best, (length, place), belief[span])
    longer = np.maximum.accumulate(best[::-1])[::-1][length + 1, place]
    shorter = np.maximum.accumulate(best)[length - 1, place]
    starts = spans.length.cumsum() - spans.length
    return [np.maximum.reduceat(values, starts) for values in (longer, shorter)]
