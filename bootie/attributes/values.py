"""The ways in which a text may spell an infobox's value."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from bootie.corpus.dates import date_spellings, read_dates
from bootie.corpus.text import words_of

Words = tuple[str, ...]

SMALL_NUMBERS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    *("nineteen", "twenty"),
)
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
MOST_WORDS = 16

_NUMBER = re.compile(
    r"(?P<sign>[$£€¥]?)(?P<digits>(?:\d{1,3}(?:[, ]\d{3})+|[1-9]\d{0,17}|0)(?:\.\d+)?)"
    rf"(?: (?P<scale>{'|'.join(SCALES)}))?(?P<unit> ?[^\d\s,;.][^,;]*)?"
)
_ASIDE = re.compile(r"\s*[(\[][^()\[\]]*[)\]]")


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
