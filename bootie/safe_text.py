"""Keeping the user's text as text, in a terminal or a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import IO, Any

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def harmless(text: str) -> str:
    """Replace the characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text.replace("\t", " "))


def write_csv(file: IO[str], rows: Iterable[dict[str, Any]], columns: Sequence[str]) -> None:
    table = [[_inert(row[column]) for column in columns] for row in rows]
    csv.writer(file, lineterminator="\n").writerows([columns, *table])


def _inert(value: Any) -> Any:
    """Keep a spreadsheet from running a cell as a formula."""
    if not isinstance(value, str):
        return value
    return "'" * value.startswith(_FORMULA) + harmless(value)
