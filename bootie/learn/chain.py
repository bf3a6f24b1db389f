"""Sums and searches over every tagging of many sequences at once.

Rows are kept step by step, longest sequence first, so that each step is one slice and one product.
"""

from functools import cached_property, reduce
from itertools import pairwise

import numpy as np

BLOCK_TOKENS = 16_000


class Steps:
    """The order in which to hold the tokens of sequences that were laid end to end."""

    def __init__(self, lengths: np.ndarray, chosen: np.ndarray | None = None) -> None:
        """Take all the sequences, or only the chosen ones."""
        chosen = np.ones(len(lengths), bool) if chosen is None else chosen
        starts, lengths = (lengths.cumsum() - lengths)[chosen], lengths[chosen]
        rank = np.argsort(np.argsort(-lengths, kind="stable"))
        step = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        order = np.lexsort((np.repeat(rank, lengths), step))
        #: For each row: its token, its sequence's rank, and whether it ends that sequence.
        self.token = (np.repeat(starts, lengths) + step)[order]
        self.sequence = np.repeat(rank, lengths)[order]
        self.is_last = (step == np.repeat(lengths, lengths) - 1)[order]

        slices = [slice(*bounds) for bounds in pairwise([0, *np.bincount(step).cumsum().tolist()])]
        self.first = slices[0] if slices else slice(0, 0)
        #: The rows of each step that go on, with the rows that they go on to.
        self.links = [
            (slice(before.start, before.start + after.stop - after.start), after)
            for before, after in pairwise(slices)
        ]

    def by_token(self, rows: np.ndarray) -> np.ndarray:
        """Put rows back in the tokens' order."""
        tokens = np.empty_like(rows)
        tokens[self.token] = rows
        return tokens


def in_blocks(lengths: np.ndarray, chosen: np.ndarray) -> list[Steps]:
    """Group the chosen sequences by length, into blocks that need little memory and few steps."""
    order = np.argsort(lengths, kind="stable")
    block = np.empty(len(lengths), int)
    block[order] = (lengths * chosen)[order].cumsum() // BLOCK_TOKENS
    return [Steps(lengths, chosen & (block == number)) for number in np.unique(block[chosen])]


class Lattice:
    """The distribution over taggings that some scores define. A score of -inf forbids."""

    def __init__(self, steps: Steps, emissions: np.ndarray, transitions: np.ndarray) -> None:
        self.steps, self._emissions, self._transitions = steps, emissions, transitions
        self._moves = np.exp(transitions)
        highest = reduce(np.maximum, emissions.T)  # Faster than `max` along short rows.
        weights = np.exp(emissions - highest[:, None])

        # Scaling each row to sum to 1 avoids both underflow and a logarithm for every cell.
        forward, scale, ones = weights.copy(), np.empty(len(weights)), np.ones(len(transitions))
        for before, here in [(None, steps.first), *steps.links]:
            if before:
                forward[here] *= forward[before] @ self._moves
            scale[here] = forward[here] @ ones
            forward[here] /= scale[here, None]
        self._forward, self._weights = forward, weights / scale[:, None]
        self._log_scale = highest + np.log(scale)
        self.log_partition = float(self._log_scale.sum())

    @cached_property
    def marginals(self) -> np.ndarray:
        """The probability of each tag in each row."""
        return self._forward * self._backward

    def expected_transitions(self) -> np.ndarray:
        return self._moves * self._across(self._forward, self._onward)

    def expected_cost(self, tag_costs: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the mean over paths of their surprisal plus the costs of their tags.

        Without costs that is the entropy. Its gradients by emission and by transition come too:
        the expected cost so far is carried beside the forward and backward sums (Mann and
        McCallum, 2007), which takes about three times as long as the marginals do.
        """
        steps, moves, weights = self.steps, self._moves, self._weights
        forward, backward, onward = self._forward, self._backward, self._onward
        costly_moves = -moves * _finite(self._transitions)
        # With the scale taken off, a path's score is its log-probability.
        costs = tag_costs - _finite(self._emissions - self._log_scale[:, None])

        prefix = forward * costs
        for before, here in steps.links:
            prefix[here] += weights[here] * (
                prefix[before] @ moves + forward[before] @ costly_moves
            )
        suffix, costly_onward = np.zeros_like(prefix), onward * costs
        for here, after in reversed(steps.links):
            suffix[here] = costly_onward[after] @ moves.T + onward[after] @ costly_moves.T
            costly_onward[here] += weights[here] * suffix[here]

        totals = np.bincount(steps.sequence[steps.is_last], prefix[steps.is_last].sum(axis=1))
        total = totals[steps.sequence, None]
        by_emission = prefix * backward + forward * suffix - total * self.marginals
        by_transition = costly_moves * self._across(forward, onward) + moves * (
            self._across(prefix, onward) + self._across(forward, costly_onward - total * onward)
        )
        return float(totals.sum()), by_emission, by_transition

    @cached_property
    def _backward(self) -> np.ndarray:
        backward = np.ones_like(self._forward)
        for here, after in reversed(self.steps.links):
            backward[here] = (self._weights[after] * backward[after]) @ self._moves.T
        return backward

    @cached_property
    def _onward(self) -> np.ndarray:
        return self._weights * self._backward

    def _across(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Sum the outer products of each row of `left` with the next token's row of `right`."""
        products = (left[here].T @ right[after] for here, after in self.steps.links)
        return sum(products, np.zeros_like(self._moves))


def constrained(
    steps: Steps, emissions: np.ndarray, transitions: np.ndarray, allowed: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Forbid the moves that are not allowed. Sequences start and end as if beside tag 0."""
    if allowed is None:
        return emissions, transitions
    bans, emissions = np.where(allowed, 0, -np.inf), emissions.copy()
    emissions[steps.first] += bans[0]
    emissions[steps.is_last] += bans[:, 0]
    return emissions, transitions + bans


def best_path(steps: Steps, emissions: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Return the tag of each row in its sequence's likeliest tagging (Viterbi)."""
    best = emissions.copy()
    for before, here in steps.links:
        routes = (best[before, tag, None] + moves for tag, moves in enumerate(transitions))
        best[here] += reduce(np.maximum, routes)
    tags = best.argmax(axis=1)
    for here, after in reversed(steps.links):
        tags[here] = (best[here] + transitions.T[tags[after]]).argmax(axis=1)
    return tags


def _finite(scores: np.ndarray) -> np.ndarray:
    """A forbidden step has no weight, and must not turn that into 0 × inf."""
    return np.where(np.isfinite(scores), scores, 0)
