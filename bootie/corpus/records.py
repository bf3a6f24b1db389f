"""Reading records from JSON and from tables."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from bootie.corpus.files import WORKBOOK, format_of
from bootie.corpus.opening import LONGEST_DOCUMENT, read_lines, read_text
from bootie.corpus.workbooks import read_sheet
from bootie.errors import BootieError, quoted

SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 30

Records = Iterator[tuple[int, dict[str, Any]]]  # Each with its line, or its place in an array.

csv.field_size_limit(LONGEST_DOCUMENT)
_VALUE = re.compile(r"\S")
_JSON = json.JSONDecoder(parse_constant=lambda _: None)


def read_json(path: Path, encoding: str, text_field: str) -> Records:
    """Read an array of records or strings, which may be in a wrapper, or one record or several."""
    text, values, at = read_text(path, encoding), [], 0
    try:
        while found := _VALUE.search(text, at):
            value, at = _JSON.raw_decode(text, found.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise BootieError(
            f"{path}, line {getattr(error, 'lineno', 1)}: not valid JSON "
            f'({getattr(error, "msg", error)}).\nWrite an array, as in [{{"text": "…"}}].'
        ) from error
    match values:
        case [list(items)]:
            values = items
        case [dict(wrapper)] if not field_name(wrapper, text_field):
            arrays = [
                v
                for v in wrapper.values()
                if isinstance(v, list) and v and isinstance(v[0], dict | str)
            ]
            values = arrays[0] if len(arrays) == 1 else values
    for number, value in enumerate(values, 1):
        yield number, value if isinstance(value, dict) else {text_field: value}


def read_json_lines(path: Path, encoding: str) -> Records:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            record = _JSON.decode(line)
        except (ValueError, RecursionError) as error:
            raise BootieError(
                f"{path}, line {number}: not valid JSON ({getattr(error, 'msg', error)}).\n"
                "Each line must be one whole JSON object."
            ) from error
        if not isinstance(record, dict):
            raise BootieError(
                f"{path}, line {number}: not a JSON object.\n"
                'Write one record a line, as in {"text": "…"}.'
            )
        yield number, record


def read_table(path: Path, encoding: str, columns: Sequence[str], remedy: str) -> Records:
    """Yield each row with its line number. The header is the first line to name the columns."""
    lines = read_sheet(path) if format_of(path) == WORKBOOK else read_lines(path, encoding)
    top = list(islice(lines, LINES_ABOVE_HEADER))
    if not "".join(top).strip():
        return
    heading = _find_header(top, columns)
    if heading is None:
        raise BootieError(
            f"{path} has no header with {quoted(columns)}; "
            f'it begins "{"".join(top).strip().splitlines()[0][:80]}".\n{remedy}'
        )
    skipped, separator, header = heading
    names = _distinct_names(header)
    reader = csv.reader(
        chain(top[skipped:], lines), delimiter=separator, strict=True, skipinitialspace=True
    )
    number = skipped + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(names) :]):
                raise csv.Error(f"{len(cells)} cells under {len(names)} headings")
            if any(cell.strip() for cell in cells) and cells != header:
                yield number, dict(zip(names, chain(cells, [""] * len(names)), strict=False))
            number = skipped + reader.line_num + 1
    except csv.Error as error:
        raise BootieError(
            f"{path}, line {number}: {error}.\n"
            'Put double quotes around a cell that holds the separator, and write " as "".'
        ) from error


def first_row(path: Path, encoding: str, columns: list[str]) -> dict[str, Any]:
    return numbered_first_row(path, encoding, columns)[1]


def numbered_first_row(
    path: Path, encoding: str, columns: list[str]
) -> tuple[float, dict[str, Any]]:
    """Return the first row under some headings with its line, or infinity and no row."""
    with suppress(BootieError):
        return next(read_table(path, encoding, columns, ""), (math.inf, {}))
    return math.inf, {}


def field_name(record: Iterable[str], wanted: str) -> str | None:
    """Find a field as it is spelled, or else in another case."""
    matches = [name for name in record if name.strip().casefold() == wanted.casefold()]
    return wanted if wanted in matches else next(iter(matches), None)


def field_value(record: dict[str, Any], wanted: str) -> Any:
    return record.get(field_name(record, wanted) or wanted)


def _find_header(lines: list[str], columns: Sequence[str]) -> tuple[int, str, list[str]] | None:
    """Return the header's line number, separator and cells."""
    for number, line in enumerate(lines, 1):
        for separator in SEPARATORS:
            try:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            except csv.Error:
                continue
            if all(field_name(cells, column) is not None for column in columns):
                return number, separator, cells
    return None


def _distinct_names(header: list[str]) -> list[str]:
    """Name blank and repeated headings by their place, so that no column is lost."""
    names: list[str] = []
    for place, cell in enumerate(header, 1):
        name = cell.strip()
        names.append(name if name and name not in names else f"{name or 'column'} {place}")
    return names
