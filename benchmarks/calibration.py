"""Fitting the tagger's scores, and measuring how far they are from its precision."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from benchmarks.corpora import FOLDS, Row, gold_spans
from bootie import Project
from bootie.tagging.evaluate import measures
from bootie.tagging.stored import current_tagger, tagged
from bootie.tagging.trained import INTERCEPT, LEAST_GIVEN_SCORE, SLOPE

EDGES = (0, 0.3, 0.5, 0.7, 0.9, 1.01)
LEAST_IN_BAND = 30


class Judged(NamedTuple):
    """A tagger's spans in some gold text."""

    features: np.ndarray
    is_given: np.ndarray  # Whether it has its score only for being a seed.
    is_right: np.ndarray
    gold: int

    @property
    def measures(self) -> tuple[float, float, float]:
        """Precision, recall and F1."""
        right = int(self.is_right.sum())
        scores = measures(right, len(self.is_right) - right, self.gold - right)
        return scores["precision"], scores["recall"], scores["f1"]


def judged(project: Project, records: list[dict[str, Any]]) -> Judged:
    tagger = current_tagger(project.db, untrained=False)
    gold = gold_spans(records, tagger.labels)
    found = enumerate(tagged(tagger, (("", record["text"]) for record in records)))
    spans = [(number, span) for number, (*_, tagging) in found for span in tagging.spans]
    scores = np.array([span.score for _, span in spans])
    # The CRF's own log-odds are worked back from the score.
    features = np.column_stack([(logit(scores) - INTERCEPT) / SLOPE, np.ones(len(spans))])
    is_right = np.array([(number, *span[:3]) in gold for number, span in spans])
    return Judged(features, scores == LEAST_GIVEN_SCORE, is_right, len(gold))


def fitted(sets: Mapping[str, Judged], without: str = "") -> np.ndarray:
    """Fit the sets that may be passed on, but for one's fold. Each set counts the same."""
    chosen = [sets[n] for fold in FOLDS if without not in fold for n in fold if n in sets]
    features = np.vstack([each.features[~each.is_given] for each in chosen])
    verdicts = [each.is_right[~each.is_given] for each in chosen]
    is_right = np.concatenate(verdicts)
    weights = np.concatenate([np.full(len(own), 2000 / len(own)) for own in verdicts])
    return LogisticRegression(fit_intercept=False).fit(features, is_right, weights).coef_[0]


def band_rows(sets: Mapping[str, Judged]) -> Iterator[Row]:
    """Give score less precision in each band: its mean over the sets, and its mean size."""
    gaps: dict[tuple[float, float], list[float]] = {band: [] for band in pairwise(EDGES)}
    for name, each in sets.items():
        scores = expit(each.features @ fitted(sets, without=name))
        scores[each.is_given] = LEAST_GIVEN_SCORE
        for (low, high), found in gaps.items():
            if (band := (low <= scores) & (scores < high)).sum() >= LEAST_IN_BAND:
                found.append(scores[band].mean() - each.is_right[band].mean())
    for (low, high), found in gaps.items():
        if found:
            name = f"scores from {low} to {min(high, 1)}, in {len(found)} sets"
            yield name, float(np.mean(found)), float(np.mean(np.abs(found)))
    yield "`SLOPE` and `INTERCEPT`, fitted again", *fitted(sets).tolist()
