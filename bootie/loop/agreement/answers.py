"""What the user's rejections teach: that terms like these are not what they seem."""

import numpy as np

from bootie.learn.similarity import unit_rows
from bootie.loop.agreement.meaning import Meaning
from bootie.loop.agreement.views import Views
from bootie.loop.method import Lexicon, Standing

MOST_GIVEN = 300
# In log-odds, for being just like a rejected term and not at all like any of the user's own.
PENALTY = 12.0


def penalties(
    views: Views, meaning: Meaning | None, lexicon: Lexicon, items: np.ndarray
) -> np.ndarray:
    """Lower the log-odds of the items that are nearer to a rejected term than to any given one.

    The nearest rejection decides, so one more can never raise a score.
    """
    standing, found = lexicon.items[:, items], np.zeros((len(lexicon.labels), len(items)))
    is_given = standing == Standing.GIVEN
    # A rival's own term already counts against the label, and must not count twice.
    is_rejected = (standing == Standing.REJECTED) & ~lexicon.best_rival(is_given)
    for label in np.flatnonzero(is_rejected.any(axis=1)):
        against, given = (
            likeness(views, meaning, items, places).max(axis=1, initial=0)
            for places in (
                np.flatnonzero(is_rejected[label]),
                np.flatnonzero(is_given[label])[:MOST_GIVEN],
            )
        )
        found[label] = -PENALTY * np.maximum(against - given, 0)
    return found.astype(np.float32)


def likeness(
    views: Views, meaning: Meaning | None, items: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """Compare some items, in every view, with those at some places among them, from 0 to 1."""
    rows = views.task.extracts[items] * views.rarity, views.letters[items], views.shapes[items]
    patterns, letters, shapes = ((view @ view[places].T).toarray() for view in map(unit_rows, rows))
    kernel = 2 * (patterns + letters) + shapes**4
    if not meaning:
        return kernel / 5
    senses, contexts = meaning.likeness(items, places)
    return (kernel + 3 * senses + 4 * senses**2 + 2 * contexts**2) / 14
