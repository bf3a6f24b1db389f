"""Finding the known values in their articles, which makes the training data."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from bootie.attributes.features import COLUMNS, Pages
from bootie.attributes.values import fallbacks
from bootie.corpus.hashes import phrase_hash
from bootie.corpus.matching import PhraseIndex
from bootie.corpus.spans import Spans, lies_within

BACKGROUND_TOKENS = 50_000
# A value that occurs more often than this, such as "1", says nothing about any one sentence.
MOST_OCCURRENCES = 30
ROUNDS = 2


class Matches(NamedTuple):
    """Where one attribute's known values are."""

    stated: Spans  # At most one for each article: the place that gives the value as the attribute.
    others: Spans  # Where else the values occur, which is no evidence either way.


def match_values(pages: Pages, names: Collection[str]) -> dict[str, Matches]:
    found, size = _occurrences(pages, names), len(pages.tokens)
    sample = np.arange(0, size, size // BACKGROUND_TOKENS + 1)
    rates = np.bincount(pages.token_features(sample).ravel(), minlength=COLUMNS) / len(sample)
    matches = {}
    for name, spans in found.items():
        is_stated = _most_typical(pages, spans, rates)
        matches[name] = Matches(spans.where(is_stated), spans.where(~is_stated))
    return matches


def _occurrences(pages: Pages, names: Collection[str]) -> dict[str, Spans]:
    """Find every occurrence of each value, in the fullest form that its own article has."""
    tokens = pages.tokens
    wanted = {
        (number, name): fallbacks(value)
        for number, article in enumerate(pages.articles)
        for name, value in article.attributes.items()
        if name in names
    }
    vocabulary = set(tokens.words)
    phrases = {words for tiers in wanted.values() for tier in tiers for words in tier}
    hashes = {words: phrase_hash(words) for words in phrases if vocabulary.issuperset(words)}
    spans = PhraseIndex(hashes).find(tokens)
    spans = spans.where(tokens.sentence[spans.start] == tokens.sentence[spans.end - 1])
    places = defaultdict(list)
    keys = zip(
        tokens.parsed.document[spans.start].tolist(), tokens.hashes(spans).tolist(), strict=True
    )
    for index, key in enumerate(keys):
        places[key].append(index)

    chosen: dict[str, list[int]] = defaultdict(list)
    for (number, name), tiers in wanted.items():
        for tier in tiers:
            if found := [i for words in tier for i in places.get((number, hashes.get(words)), ())]:
                chosen[name] += found
                break
    by_name = {}
    for name, indices in sorted(chosen.items()):
        found_spans = spans.where(np.array(indices))
        found_spans = found_spans.where(np.argsort(found_spans.code))
        by_name[name] = found_spans.where(~lies_within(found_spans, found_spans))
    return by_name


def _most_typical(pages: Pages, spans: Spans, rates: np.ndarray) -> np.ndarray:
    """Mark each article's occurrence whose context is most like those in the other articles.

    A town is named where someone is born and again where they return. Only the first context
    recurs with other articles' values. If two are equally typical, the match is left as ambiguous.
    """
    _, first, article, counts = np.unique(
        pages.tokens.parsed.document[spans.start],
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    features = np.hstack([pages.token_features(spans.start), pages.token_features(spans.end - 1)])
    _, anywhere = np.unique(features.ravel(), return_inverse=True)
    _, within = np.unique((article[:, None] * COLUMNS + features).ravel(), return_inverse=True)
    weight = 1 / counts[article]
    for _ in range(ROUNDS):
        shares = np.repeat(weight, features.shape[1])
        elsewhere = np.bincount(anywhere, shares)[anywhere] - np.bincount(within, shares)[within]
        by_chance = 2 * (len(counts) - 1) * rates[features]
        score = np.log((elsewhere.reshape(features.shape) + 1) / (by_chance + 1)).sum(axis=1)
        weight = np.exp((score - np.maximum.reduceat(score, first)[article]) / 4)
        weight /= np.bincount(article, weight)[article]
    is_best = np.isclose(weight, np.maximum.reduceat(weight, first)[article])
    is_clear = (np.bincount(article, is_best) == 1) & (counts <= MOST_OCCURRENCES)
    return is_best & is_clear[article]
