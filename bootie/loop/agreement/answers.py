"""What the user's rejections teach: that terms like these are not what they seem."""

import numpy as np

from bootie.learn.correction import correction_weights
from bootie.learn.similarity import unit_rows
from bootie.loop.agreement.meaning import Meaning
from bootie.loop.agreement.views import Views
from bootie.loop.method import Lexicon, Standing, best_first

MOST_EXAMPLES = 300  # Of each standing.
# The promoted terms hold the correction in check, but may be wrong themselves.
PROMOTED_WEIGHT = 0.1
SUREST = 4.0  # In log-odds.


def corrections(
    views: Views, meaning: Meaning | None, lexicon: Lexicon, items: np.ndarray, odds: np.ndarray
) -> np.ndarray:
    """Return a change to some items' log-odds, for each label that has had a rejection."""
    standing, found = lexicon.items[:, items], np.zeros(odds.shape, np.float32)
    against = (standing == Standing.REJECTED) | lexicon.best_rival(standing == Standing.GIVEN)
    for label in np.flatnonzero((standing == Standing.REJECTED).any(axis=1)):
        row, is_given = odds[label], standing[label] == Standing.GIVEN
        is_promoted = standing[label] == Standing.PROMOTED
        # Where there are too many, those that the classifier is most wrong about say most.
        ranked = ((row, against[label]), (-row, is_given), (-row, is_promoted))
        own = np.concatenate([best_first(*pair, MOST_EXAMPLES) for pair in ranked])
        kernel = likeness(views, meaning, items, own)
        weights = np.where(is_promoted[own], PROMOTED_WEIGHT, 1)
        start = row[own].clip(-SUREST, SUREST)
        found[label] = kernel @ correction_weights(
            kernel[own], start, ~against[label, own], weights
        )
    return found


def likeness(
    views: Views, meaning: Meaning | None, items: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """Compare some items, in every view, with those at some places among them."""
    rows = views.task.extracts[items] * views.rarity, views.letters[items], views.shapes[items]
    patterns, letters, shapes = ((view @ view[places].T).toarray() for view in map(unit_rows, rows))
    kernel = 2 * (patterns + letters) + shapes**4
    if meaning:
        senses, contexts = meaning.likeness(items, places)
        kernel += 3 * senses + 4 * senses**2 + 2 * contexts**2
    return kernel
