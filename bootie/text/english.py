"""English: its word lists, and reading and writing dates."""

import re
from collections.abc import Iterator
from itertools import product

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
#: Each spelling of a month, and its number.
MONTH = {name[:size]: number for number, name in enumerate(MONTHS, 1) for size in (3, 9)}

_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\.?", r"(?P<month>[a-z]{3,9})\.?"
_DATES = [
    re.compile(rf"{_DAY}[ -](?:of )?{_MONTH},?[ -](?P<year>\d{{3,4}})"),
    re.compile(rf"{_MONTH} {_DAY},? (?P<year>\d{{3,4}})"),
    re.compile(r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:[t ]\d\d:[\d:.+z-]+)?"),
]
_FIGURES = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
# British and American endings, and the like.
RESPELLINGS = (
    ("[ao]e", "e"),
    ("our", "or"),
    ("([iy])s(e|ing|ation)", r"\1z\2"),
    ("re$", "er"),
    ("ph", "f"),
    ("ll", "l"),
)
PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("es", "is"))
# English text has about a tenth of these, and other languages next to none.
ENGLISH_WORDS, ENGLISH_SHARE = ("the", "and", "with", "that", "from"), 0.005
WEEKDAYS = [f"{day}day" for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")]
PLACING = ("in", "near", "into", "across", "outside", "throughout")
COMPASS = [way + end for way in ("north", "south", "east", "west") for end in ("", "ern")] + ["new"]
# A name that only adds one of these to a word is that word's owner, and not its product.
LEGAL_FORMS = (
    *("inc", "corp", "corporation", "co", "company", "ltd", "limited", "plc", "llc", "gmbh"),
    *("ag", "sa", "nv", "group", "holdings"),
)
NEGATIONS = ("not", "never", "no", "neither", "nor", "'t", "cannot", "nobody", "none")
MODALS = ("may", "might", "could", "would", "should", "must", "'d")
HEDGES = ("perhaps", "maybe", "possibly", "allegedly", "supposedly", "falsely", "wrongly", "either")
NEAR_MISSES = ("almost", "nearly")  # Before a verb.
CONDITIONS = ("if", "unless", "whether", "suppose", "supposing", "assuming")
# What follows these is not asserted: "denied that", "hopes to", "rumours that".
NON_FACTIVE = (
    *("deny", "denies", "denied", "denying", "doubt", "doubts", "doubted", "false", "untrue"),
    *("hope", "hopes", "hoped", "hoping", "want", "wants", "wanted", "wish", "wishes", "wished"),
    *("plan", "plans", "planned", "planning", "intend", "intends", "intended", "aims", "aimed"),
    *("expect", "expects", "expected", "likely", "unlikely", "possible", "considering"),
    *("considered", "considers", "try", "tries", "tried", "trying", "attempt", "attempted"),
    *("fail", "fails", "failed", "refuse", "refuses", "refused", "declined", "threatened"),
    *("rumour", "rumours", "rumoured", "rumor", "rumors", "rumored", "speculation", "imagine"),
)
SMALL_NUMBERS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    *("nineteen", "twenty"),
)
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
# A relation whose name ends in one of these reads as "[X] is … [Y]".
ENDINGS_OF_RELATIONS = ("of", "in", "at", "on", "by", "for", "from", "to", "with", "as", "than")
FOR_PEOPLE = ("he", "she")
PERSONAL = (*FOR_PEOPLE, "it")
RELATIVE_PRONOUNS = ("who", "whom", "whose", "which", "that")
# A text always gives these a capital, so it cannot show that they are no part of a name.
HONORIFICS = ("mr", "mrs", "ms", "dr", "prof", "sir", "mme")
# Little words inside names.
PARTICLES = (
    *("van", "von", "de", "der", "den", "da", "di", "del", "della", "dos", "du"),
    *("la", "le", "al", "el", "bin", "ibn"),
)
# One of these before the later slot is passed over, in a pattern and in the text.
ARTICLES = ("the", "a", "an")

MONTH["sept"] = 9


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


def is_list_page(title: str) -> bool:
    return title.lower().replace("_", " ").startswith(("list of ", "lists of "))
