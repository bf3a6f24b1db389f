"""The shortest ways between words, along the links of the grammar."""

from typing import NamedTuple

import numpy as np

from bootie.patterns.dependencies import NOTHING
from bootie.patterns.links import IS, Links, matching
from bootie.patterns.pair_notation import MOST_STEPS

AT_ONCE = 50_000


class Paths(NamedTuple):
    """Each array has a row for each path. Short paths are padded with NOTHING."""

    start: np.ndarray
    end: np.ndarray
    steps: np.ndarray  # Twice a link's role, and one more if it is climbed.
    words: np.ndarray  # The tokens between the steps.
    in_doubt: np.ndarray

    def where(self, chosen: np.ndarray) -> Paths:
        return Paths(*(values[chosen] for values in self))


def shortest_paths(
    links: Links, is_end: np.ndarray, is_barrier: np.ndarray, in_doubt: np.ndarray
) -> Paths:
    """Join the tokens that are ends, without passing through a barrier."""
    start, end = np.r_[links.above, links.below], np.r_[links.below, links.above]
    step = np.r_[2 * links.role, 2 * links.role + (links.role != IS)]
    doubted = np.tile(in_doubt[links.stated_by], 2)
    order = np.argsort(start, kind="stable")
    single = Paths(start, end, step[:, None], np.empty((len(end), 0), np.int32), doubted).where(
        order
    )

    found = [_padded(single.where(np.empty(0, int)))]
    firsts = np.flatnonzero(is_end[single.start])
    for chunk in range(0, len(firsts), AT_ONCE):
        paths = single.where(firsts[chunk : chunk + AT_ONCE])
        for length in range(MOST_STEPS):
            if length:
                paths = _extended(paths.where(~is_barrier[paths.end]), single)
            found.append(_padded(paths.where(is_end[paths.end])))
    paths = Paths(*map(np.concatenate, zip(*found, strict=True)))
    order = np.argsort((paths.steps != NOTHING).sum(axis=1), kind="stable")
    ends = (paths.start.astype(np.int64) << 32 | paths.end)[order]
    return paths.where(order[np.unique(ends, return_index=True)[1]])


def _extended(paths: Paths, single: Paths) -> Paths:
    low, high = np.searchsorted(
        single.start, [paths.end.min(initial=2**31 - 1), paths.end.max(initial=0) + 1]
    )
    path, step = matching(paths.end, single.start[low:high])
    paths, steps = paths.where(path), single.where(step + low)
    longer = Paths(
        paths.start,
        steps.end,
        np.hstack([paths.steps, steps.steps]),
        np.column_stack([paths.words, paths.end]),
        paths.in_doubt | steps.in_doubt,
    )
    return longer.where((longer.end != longer.start) & (longer.end != longer.words.T).all(axis=0))


def _padded(paths: Paths) -> Paths:
    more = ((0, 0), (0, MOST_STEPS - paths.steps.shape[1]))
    steps, words = (np.pad(v, more, constant_values=NOTHING) for v in (paths.steps, paths.words))
    return paths._replace(steps=steps, words=words)
