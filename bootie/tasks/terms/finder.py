"""Finding each label's mentions from its examples."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from bootie.tasks.terms import networks
from bootie.tasks.terms.likeness import (
    FIRST,
    GOES_BACK,
    GOES_ON,
    INSIDE,
    LAST,
    Guess,
)
from bootie.tasks.terms.networks import MARGIN, Weights
from bootie.tasks.terms.token_views import TokenViews
from bootie.text.spans import Spans, following
from bootie.text.tokens import Tokens

LONGEST, TOKENS_AT_ONCE = 14, 4096
LEAST_CHANCE = 0.004  # For a span to be kept.
MOST_SPANS, TOKENS_PER_SPAN = 4000, 30  # For each label: so many, or one in so many tokens.


class Mentions(NamedTuple):
    """The spans that may be a label's, in reading order. They overlap."""

    spans: Spans
    chance: np.ndarray
    hashes: np.ndarray
    details: np.ndarray  # Spans by the token-level evidence behind `chance`.

    def chances_at(self, spans: Spans) -> np.ndarray:
        if not self.spans.size:
            return np.zeros(spans.size, np.float32)
        place = np.searchsorted(self.spans.code, spans.code).clip(max=self.spans.size - 1)
        return self.chance[place] * (self.spans.where(place).code == spans.code)


class FirstPass:
    def __init__(self, views: TokenViews, weights: Weights, encoder: str) -> None:
        """An `encoder` that the weights do not know counts only by likeness."""
        self.views, self.weights = views, weights
        self._projection = weights.get(f"projection.{encoder}") if len(views.read) else None
        size = len(weights["first.states"])
        self._projected = np.zeros((len(views.tokens), size), np.float16)
        if self._projection is not None:
            self._projected[views.read] = views.projected(self._projection)
        self._shared = np.vstack(
            [
                networks.label_free(
                    weights,
                    *(
                        x[n : n + TOKENS_AT_ONCE].astype(np.float32)
                        for x in (views.general, self._projected)
                    ),
                )
                for n in range(0, len(views.tokens), TOKENS_AT_ONCE)
            ]
        )

    def hidden(
        self, likeness: np.ndarray, about: np.ndarray, state: np.ndarray | None
    ) -> np.ndarray:
        mean = 0 if self._projection is None else state @ self._projection

        def run(shared: np.ndarray, like: np.ndarray, projected: np.ndarray) -> np.ndarray:
            return networks.first_pass(self.weights, shared, like, about, projected, mean)

        return _in_chunks(run, self._shared, likeness.T, self._projected)


def guesses(
    views: TokenViews, chances: Sequence[np.ndarray], rivals: np.ndarray
) -> Iterator[np.ndarray]:
    """Yield each label's features for the second pass, given all labels' first probabilities."""

    def guess(label: int) -> Guess:
        against = sum(
            (chances[n][INSIDE] for n in np.flatnonzero(rivals[label])), 0 * chances[0][0]
        )
        return Guess(views, chances[label], against)

    labels = range(len(chances))
    in_context = np.array([guess(label).in_context[INSIDE] for label in labels if rivals.any()])
    for label in labels:
        has_rivals = bool(rivals[label].any())
        against = in_context[rivals[label]].max(axis=0) if has_rivals else np.zeros(len(views.read))
        yield guess(label).features(against, has_rivals)


def first_chances(weights: Weights, hidden: np.ndarray) -> np.ndarray:
    return expit(networks.token_odds(weights, "first", hidden).T[:GOES_ON]).copy()


def second_odds(
    weights: Weights, hidden: np.ndarray, guess: np.ndarray, about: np.ndarray
) -> np.ndarray:
    def run(first: np.ndarray, guessed: np.ndarray) -> np.ndarray:
        return networks.token_odds(
            weights, "second", networks.second_pass(weights, first, guessed, about)
        )

    return _in_chunks(run, hidden, guess.T).T


def mentions_from(tokens: Tokens, odds: np.ndarray, most: int = MOST_SPANS) -> Mentions:
    """Score a span as a first token that goes on and then stops, and likewise backwards."""
    yes = log_expit(odds)
    no = yes - odds
    can_go_on = following(~tokens.opens_paragraph)
    start = at = np.flatnonzero(yes[FIRST] > np.log(LEAST_CHANCE / 2))
    rightward, leftward, weakest = yes[FIRST, start], no[GOES_BACK, start], odds[INSIDE, start]
    pieces = []
    for _ in range(LONGEST):
        sides = rightward + no[GOES_ON, at], leftward + yes[LAST, at]
        pieces.append([start, at + 1, *sides, weakest])
        rightward = rightward + yes[GOES_ON, at]
        goes_on = can_go_on[at] & (rightward > np.log(LEAST_CHANCE / 4))
        start, at, rightward = start[goes_on], at[goes_on] + 1, rightward[goes_on]
        leftward = leftward[goes_on] + yes[GOES_BACK, at]
        weakest = np.minimum(weakest[goes_on], odds[INSIDE, at])
    start, end, rightward, leftward, weakest = map(np.concatenate, zip(*pieces, strict=True))
    chance = np.exp((rightward + leftward) / 2)
    best = np.argsort(-chance, kind="stable")[: max(most, len(tokens) // TOKENS_PER_SPAN)]
    best = best[chance[best] > LEAST_CHANCE]
    best = best[np.argsort(Spans(start[best], end[best]).code)]
    spans = Spans(start[best], end[best])
    edges = no[GOES_BACK, spans.start], no[GOES_ON, spans.end - 1]
    details = np.column_stack([weakest[best], *edges, abs(rightward - leftward)[best]]) / 3
    return Mentions(spans, chance[best], tokens.hashes(spans), details)


def _in_chunks(network: Callable[..., np.ndarray], *inputs: np.ndarray) -> np.ndarray:
    """Run a network over rows of tokens, a few at a time so that they stay in the cache."""
    size, outputs = len(inputs[0]), []
    for start in range(0, size, TOKENS_AT_ONCE):
        end = min(start + TOKENS_AT_ONCE, size)
        rows: slice | np.ndarray = slice(start - MARGIN, end + MARGIN)
        if start < MARGIN or end + MARGIN > size:
            rows = np.arange(start - MARGIN, end + MARGIN).clip(0, size - 1)
        outputs.append(network(*(each[rows].astype(np.float32, copy=False) for each in inputs)))
    return np.vstack(outputs)
