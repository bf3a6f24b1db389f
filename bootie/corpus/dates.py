"""Reading and writing whole dates, in figures or in lower-case English."""

import re
from collections.abc import Iterator
from itertools import product

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
#: Each spelling of a month, and its number.
MONTH = {name[:size]: number for number, name in enumerate(MONTHS, 1) for size in (3, 9)}
MONTH["sept"] = 9

_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\.?", r"(?P<month>[a-z]{3,9})\.?"
_DATES = [
    re.compile(rf"{_DAY}[ -](?:of )?{_MONTH},?[ -](?P<year>\d{{3,4}})"),
    re.compile(rf"{_MONTH} {_DAY},? (?P<year>\d{{3,4}})"),
    re.compile(r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:[t ]\d\d:[\d:.+z-]+)?"),
]
_FIGURES = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")


def read_dates(text: str) -> Iterator[tuple[int, int, int]]:
    """Yield the year, month and day of each reading. 01/02/2024 has two, and the text decides."""
    readings = [m.group("year", "month", "day") for date in _DATES if (m := date.fullmatch(text))]
    if figures := _FIGURES.fullmatch(text):
        readings += [figures.group(3, 2, 1), figures.group(3, 1, 2)]
    for year, name, day in readings:
        month = int(name) if name.isdigit() else MONTH.get(name, 0)
        if 1 <= month <= 12 and 1 <= int(day) <= 31:
            yield int(year), month, int(day)


def date_spellings(year: int, month: int, day: int) -> Iterator[str]:
    suffix = "th" if 10 < day < 20 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    names = [name for name in MONTH if MONTH[name] == month]
    for name in (*names, *(f"{name}." for name in names if name not in MONTHS)):
        for written in {f"{day}", f"{day:02}", f"{day}{suffix}"}:
            for comma in ("", ","):
                yield f"{written} {name}{comma} {year}"
                yield f"{name} {written}{comma} {year}"
        yield from (f"{day}{suffix} of {name} {year}", f"{day}{suffix} of {name}, {year}")
    yield f"{year}-{month:02}-{day:02}"
    if day > 12:  # Or else two dates would share a spelling.
        for mark, width in product("/.-", (1, 2)):
            yield f"{day}{mark}{month:0{width}}{mark}{year}"
            yield f"{month:0{width}}{mark}{day}{mark}{year}"
