"""Finding the known values in their articles, however spelled, which makes the training data."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bootie.tasks.attributes.features import COLUMNS, Pages
from bootie.text.english import SCALES, SMALL_NUMBERS, date_spellings, read_dates
from bootie.text.hashes import phrase_hash
from bootie.text.matching import PhraseIndex
from bootie.text.spans import Spans, lies_within
from bootie.text.words import words_of

Words = tuple[str, ...]
MOST_WORDS = 16

_NUMBER = re.compile(
    r"(?P<sign>[$£€¥]?)(?P<digits>(?:\d{1,3}(?:[, ]\d{3})+|[1-9]\d{0,17}|0)(?:\.\d+)?)"
    rf"(?: (?P<scale>{'|'.join(SCALES)}))?(?P<unit> ?[^\d\s,;.][^,;]*)?"
)
_ASIDE = re.compile(r"\s*[(\[][^()\[\]]*[)\]]")
BACKGROUND_TOKENS = 50_000
# A value that occurs more often than this, such as "1", says nothing about any one sentence.
MOST_OCCURRENCES = 30
ROUNDS = 2


def same(first: str, second: str) -> bool:
    """Say whether two texts spell one value.

    >>> same("1871-05-04", "May 4th, 1871"), same("1200000", "1.2 million"), same("12", "21")
    (True, True, False)
    """
    return not spellings(first).isdisjoint(spellings(second)) or words_of(first) == words_of(second)


@lru_cache(maxsize=1 << 12)
def spellings(value: str) -> frozenset[Words]:
    plain = " ".join(value.lower().split())
    texts = [value, *(text for date in read_dates(plain) for text in date_spellings(*date))]
    return frozenset(filter(None, map(words_of, [*texts, *_number_spellings(plain)])))


def fallbacks(value: str) -> list[set[Words]]:
    """List what to look for, best first: the value, then less of it, then any of its items.

    >>> [sorted(map(" ".join, tier)) for tier in fallbacks("Leith, Lothian, UK (now)")[1:]]
    [['leith , lothian , uk'], ['leith , lothian'], ['leith'], ['lothian', 'uk']]
    """
    bare = _ASIDE.sub("", value).strip()
    items = [_parts(item.strip()) for item in bare.split(";")]
    longest = min(max(map(len, items)), 3)
    tiers = [[value], [bare]]
    tiers += [[",".join(parts[:size]) for parts in items] for size in range(longest, 0, -1)]
    tiers += [[part for parts in items for part in parts[1:]]]
    found: list[set[Words]] = []
    for texts in tiers:
        tier = {words for text in texts for words in spellings(text) if _is_usable(words)}
        if tier := tier.difference(*found):
            found.append(tier)
    return found


def _parts(item: str) -> list[str]:
    """Split at the commas that are not within a date or a number."""
    return re.split(r",(?= )(?! \d{3,4}\b)", item)


def _is_usable(words: Words) -> bool:
    return len(words) <= MOST_WORDS and any(word[0].isalnum() for word in words)


def _number_spellings(text: str) -> Iterator[str]:
    if text in SMALL_NUMBERS:
        text = str(SMALL_NUMBERS.index(text))
    if not (match := _NUMBER.fullmatch(text)):
        return
    number = Decimal(re.sub("[, ]", "", match["digits"])) * SCALES.get(match["scale"], 1)
    number = number.normalize()
    forms = [f"{number:f}", f"{number:,f}", f"{number:,f}".replace(",", " ")]
    forms += [
        f"{(number / size).normalize():f} {s}" for s, size in SCALES.items() if number >= size
    ]
    forms += [name for size, name in enumerate(SMALL_NUMBERS) if size == number]
    yield from (f"{match['sign']}{form}{match['unit'] or ''}" for form in forms)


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
