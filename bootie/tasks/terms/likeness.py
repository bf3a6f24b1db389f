"""How like a label each token is: first by its examples, and then by a first guess at all of it.

No feature names a word or a kind of label, so what is learned from them carries to other fields.
"""

from typing import NamedTuple, Self

import numpy as np

from bootie.learn.similarity import unit
from bootie.tasks.terms.token_views import TokenViews
from bootie.text.hashes import among
from bootie.text.parsed import Pos
from bootie.text.spans import Spans, lies_within

INSIDE, FIRST, LAST, GOES_ON, GOES_BACK = range(5)
MOST_MENTIONS, MOST_NEIGHBOURS = 5, 96
#: The guesses that other tokens in a group are asked for.
ASKED = {
    "word": (INSIDE, FIRST, LAST),
    "word in document": (INSIDE,),
    "word and previous": (INSIDE, FIRST),
    "word and next": (LAST,),
    "previous": (FIRST,),
    "two previous": (FIRST,),
    "next": (LAST,),
    "two next": (LAST,),
    "shapes": (INSIDE, FIRST, LAST),
    "ending": (INSIDE, LAST),
    "opening": (INSIDE,),
    "sentence": (INSIDE,),
}


class Examples(NamedTuple):
    """Some mentions of a label's seeds."""

    spans: Spans
    seed: np.ndarray  # Numbers the distinct strings.

    @classmethod
    def chosen(cls, is_read: np.ndarray, matches: Spans, seed: np.ndarray, whole: Spans) -> Self:
        """Take a few matches of each seed: if possible, those that were read and stand whole."""
        rank = (
            2 * lies_within(matches, whole)
            - among(matches.code, whole.code)
            - 4 * is_read[matches.start]
        )
        scattered = matches.start * 0.618034 % 1
        order = np.lexsort((scattered, rank, seed))
        place = np.arange(len(order)) - np.searchsorted(seed[order], seed[order])
        is_best = rank[order] <= rank[order][np.arange(len(order)) - place] + 1
        kept = order[(place < MOST_MENTIONS) & is_best]
        return cls(matches.where(kept), seed[kept])

    @property
    def weights(self) -> np.ndarray:
        """Each seed counts the same, however many mentions it has."""
        return 1 / np.bincount(self.seed)[self.seed] / len(np.unique(self.seed))


class Role(NamedTuple):
    """The tokens that play one part in the examples, such as being the first of one."""

    at: np.ndarray
    weights: np.ndarray

    def in_context(self, views: TokenViews) -> Role:
        """Keep those that were read, as rows of the states."""
        rows = views.row[self.at]
        return Role(rows[rows >= 0], self.weights[rows >= 0])


def roles(views: TokenViews, examples: Examples) -> list[Role]:
    """Return the tokens inside the examples, their first and last, and those before and after."""
    spans, weights = examples.spans, examples.weights.astype(np.float32)
    span, at = spans.positions()
    edges = spans.start, spans.end - 1, spans.start - 1, spans.end
    inside = Role(at, (weights / spans.length).astype(np.float32)[span])
    return [inside, *(Role(edge.clip(0, len(views.tokens) - 1), weights) for edge in edges)]


def like_examples(views: TokenViews, examples: Examples) -> np.ndarray:
    """Return features by tokens."""
    tokens, word = views.tokens, views.tokens.word
    parts = roles(views, examples)
    features = list(
        map(views.spread, _like_in_context(views, [p.in_context(views) for p in parts]))
    )
    for table, wanted in ((views.letters, 3), (views.company, 5)):
        means = np.array([part.weights @ table[word[part.at]] for part in parts[:wanted]])
        nearest = [(table[np.unique(word[p.at])] @ table.T).max(axis=0) for p in parts[:3]]
        features += [row[word] for row in (*_standard(means @ table.T), *nearest)]
    for kind, wanted in ((views.shape, 3), (tokens.parsed.pos, 5), (word, 5)):
        usual = (np.bincount(kind) + 1) / len(kind)
        for part in parts[:wanted]:
            share = np.bincount(kind[part.at], part.weights, len(usual))
            lift = (
                np.sqrt(share) * 2 if kind is word else np.log((share + 0.01) / (usual + 0.01)) / 3
            )
            features.append(lift.astype(np.float32)[kind])
    return np.array(features, np.float32)


def summary(views: TokenViews, examples: Examples, is_whole: np.ndarray) -> np.ndarray:
    """Describe the examples themselves, which tells how far each likeness can be trusted."""
    tokens, weights, spans = views.tokens, examples.weights, examples.spans
    inside = roles(views, examples)[INSIDE]
    read, widths = inside.in_context(views), np.log(spans.length)
    traits = [
        tokens.has_capital[inside.at],
        ~tokens.has_letter[inside.at],
        tokens.is_stop_word[inside.at],
        tokens.parsed.pos[inside.at] == Pos.VERB,
        np.log(views.counts[tokens.word[inside.at]]) / 5,
    ]
    spaces = views.letters[tokens.word[inside.at]], views.company[tokens.word[inside.at]]
    return np.array(
        [
            *(inside.weights @ trait for trait in traits),
            *(np.linalg.norm(inside.weights @ space) for space in spaces),
            np.linalg.norm(read.weights @ views.context[read.at]) / max(read.weights.sum(), 1e-6),
            weights @ widths,
            np.sqrt(weights @ (widths - weights @ widths) ** 2),
            weights @ (spans.length == 1),
            weights @ is_whole,
            1 / np.sqrt(len(np.unique(examples.seed))),
        ],
        np.float32,
    )


def mean_state(views: TokenViews, examples: Examples) -> np.ndarray:
    read = roles(views, examples)[INSIDE].in_context(views)
    return read.weights @ views.centred(read.at) / max(read.weights.sum(), 1e-6)


class Guess:
    """A label's first probabilities, as what they say of tokens other than their own."""

    def __init__(self, views: TokenViews, own: np.ndarray, rivals: np.ndarray) -> None:
        """`own` has a row for each of INSIDE, FIRST and LAST. `rivals` sums the rivals' INSIDE."""
        self.views, self._rivals = views, rivals
        # Squared, so that the many faint guesses do not outweigh the few sure ones.
        self._sure = own * own[INSIDE] * (own[INSIDE] / (own[INSIDE] + rivals + 1e-6))
        # A common word should not speak for the whole label.
        self._weights = self._sure / np.sqrt(views.counts.astype(np.float32))[views.tokens.word]
        self._weights /= self._weights.sum(axis=1, keepdims=True) + 1e-9
        means = self._weights[:, views.read] @ views.context
        self.in_context = _standard(
            unit(np.vstack([means, means[:1] / views.variances**0.3])) @ views.context.T
        )

    def features(self, rivals_in_context: np.ndarray, has_rivals: bool) -> np.ndarray:
        """Return features by tokens."""
        views, word = self.views, self.views.tokens.word
        by_row = *self.in_context, rivals_in_context, self._nearest()
        features = [
            *map(views.spread, by_row),
            np.sqrt(self._rivals),
            np.full(len(word), has_rivals),
        ]
        by_word = np.array(
            [np.bincount(word, row, len(views.counts)) for row in self._weights], np.float32
        )
        for table in (views.letters, views.company):
            features += [row[word] for row in _standard(by_word @ table @ table.T)]
        # A guess for a token that was read in context is worth several others.
        trust = np.where(views.row >= 0, np.float32(3), np.float32(1))
        for name, parts in ASKED.items():
            group = views.groups[name]
            others = np.bincount(group, trust).astype(np.float32)[group] - trust + 2
            values = [trust * self._sure[part] for part in parts]
            values += [trust * self._rivals] * (name == "word")
            for own in values:
                total = np.bincount(group, own).astype(np.float32)[group] - own
                features.append(2 * np.sqrt(total.clip(0) / others))
        features.append(np.full(len(word), np.log(self._sure[FIRST].mean() + 1e-5) / 3 + 2))
        return np.array(features, np.float32)

    def _nearest(self) -> np.ndarray:
        """Compare each token that was read with the surest mentions of other words."""
        views = self.views
        word = views.tokens.word[views.read]
        ranked = np.argsort(-self._sure[INSIDE, views.read], kind="stable")[: 20 * MOST_NEIGHBOURS]
        best = ranked[np.sort(np.unique(word[ranked], return_index=True)[1])[:MOST_NEIGHBOURS]]
        alike = views.context[best] @ views.context.T * (word[best, None] != word)
        return _soft_maximum(alike, np.full(len(best), 1 / max(len(best), 1), np.float32))


def _like_in_context(views: TokenViews, parts: list[Role]) -> np.ndarray:
    context = views.context
    if not len(parts[INSIDE].at):
        return np.zeros((11, len(context)), np.float32)
    means = [part.weights @ context[part.at] for part in parts]
    means += [means[INSIDE] * views.variances**power for power in (-0.3, 0.6)]
    alike = [context[part.at] @ context.T for part in parts[:3]]
    nearest = [2 * each.max(axis=0, initial=0) for each in alike]
    soft = _soft_maximum(alike[INSIDE], parts[INSIDE].weights / parts[INSIDE].weights.sum())
    return np.vstack([_standard(np.array(means) @ context.T), *nearest, soft])


def _soft_maximum(cosines: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give a value between each column's mean and its maximum: the mean of fourth powers."""
    squares = np.square(cosines.clip(0))
    return 4 * np.sqrt(np.sqrt(weights @ np.square(squares, out=squares)))


def _standard(rows: np.ndarray) -> np.ndarray:
    """Measure each row against its own spread, which differs between corpora and encoders."""
    if not rows.size:
        return rows
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred / (3 * centred.std(axis=1, keepdims=True) + 1e-6)
