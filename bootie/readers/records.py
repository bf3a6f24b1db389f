"""Reading records from JSON, or from a table as a spreadsheet or a script saves it."""

import csv
import io
import json
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice, product
from pathlib import Path
from typing import Any

from bootie.errors import BootieError, quoted
from bootie.readers.files import (
    LONGEST_DOCUMENT,
    WORKBOOK,
    failing_as,
    format_of,
    optional,
    read_lines,
    read_text,
    read_zip,
)

Records = Iterator[tuple[int, dict[str, Any]]]  # Each with its line, or its place in an array.

_VALUE = re.compile(r"\S")
_JSON = json.JSONDecoder(parse_constant=lambda _: None)
SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 30
_QUOTED = re.compile(r'"[^"]*+(?:""[^"]*+)*+"')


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


def field_name(record: Iterable[str], wanted: str) -> str | None:
    """Find a field as it is spelled, or else in another case."""
    matches = [name for name in record if name.strip().casefold() == wanted.casefold()]
    return wanted if wanted in matches else next(iter(matches), None)


def field_value(record: dict[str, Any], wanted: str) -> Any:
    return record.get(field_name(record, wanted) or wanted)


csv.field_size_limit(LONGEST_DOCUMENT)


def read_table(path: Path, encoding: str, columns: Sequence[str], remedy: str) -> Records:
    """Yield each row with its line number. The header is the first line to name the columns."""
    lines = _lines(path, encoding)
    top = list(islice(lines, LINES_ABOVE_HEADER))
    if not "".join(top).strip():
        return
    # A table of one column has the separator that its name says.
    heading = _find_header(top, columns, "\t" * (format_of(path) == ".tsv") + SEPARATORS)
    if heading is None:
        raise BootieError(
            f"{path} has no header with {quoted(columns)}; "
            f'it begins "{"".join(top).strip().splitlines()[0][:80]}".\n{remedy}'
        )
    skipped, separator, header = heading
    names = _distinct_names(header)
    rows: Iterable[str] = chain(top[skipped:], lines)
    if separator == "\t" and _is_plain(islice(_lines(path, encoding), skipped, None), names):
        rows = map(_with_quotes, rows)
    reader = csv.reader(rows, delimiter=separator, strict=True, skipinitialspace=True)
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


def _lines(path: Path, encoding: str) -> Iterator[str]:
    return read_sheet(path) if format_of(path) == WORKBOOK else read_lines(path, encoding)


def _find_header(
    lines: list[str], columns: Sequence[str], separators: str
) -> tuple[int, str, list[str]] | None:
    """Return the header's line number, separator and cells."""
    for number, separator in product(range(len(lines)), separators):
        cells = _cells(lines[number], separator)
        if _names_all(cells, columns):
            above = _cells(lines[number - 1], separator) if number else []
            below = (_cells(line, separator) for line in lines[number + 1 :])
            # A row may have "text" as a value. Then it has a number, or other rows have it too.
            is_value = any(cell.isdigit() for cell in cells) or any(
                row != cells and _names_all(row, columns) for row in below
            )
            is_data = is_value and _filled(above) >= _filled(cells)
            return None if is_data else (number + 1, separator, cells)
    return None


def _names_all(cells: list[str], columns: Sequence[str]) -> bool:
    return all(field_name(cells, column) is not None for column in columns)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return []


def _is_plain(lines: Iterable[str], names: list[str]) -> bool:
    """Say whether each line is a whole row, as when a script has only joined cells with tabs."""
    tabs = len(names) - 1
    rows = (line for line in lines if line.strip())
    return tabs > 0 and all(row.count("\t") == tabs and row[0] != "\t" for row in rows)


def _with_quotes(line: str) -> str:
    """Quote the cells that are not, so that a quotation mark in them is only text."""
    cells = line.rstrip("\r\n").split("\t")
    return "\t".join(
        cell if _QUOTED.fullmatch(cell.lstrip()) else '"' + cell.lstrip().replace('"', '""') + '"'
        for cell in cells
    )


def _distinct_names(header: list[str]) -> list[str]:
    """Name blank and repeated headings by their place, so that no column is lost."""
    names: list[str] = []
    for place, cell in enumerate(header, 1):
        name = cell.strip()
        names.append(name if name and name not in names else f"{name or 'column'} {place}")
    return names


def read_sheet(path: Path) -> Iterator[str]:
    openpyxl, content = optional("openpyxl", "excel", path), read_zip(path, "a workbook")
    from openpyxl.utils.escape import unescape

    with failing_as(path, "a workbook"):
        with warnings.catch_warnings(action="ignore"):  # Of styles and the like, which it drops.
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
        with closing(book):
            for sheet in book:
                sheet.reset_dimensions()  # Some programs record the wrong ones.
            shown = [sheet for sheet in book if sheet.sheet_state == "visible"]
            used = [sheet for sheet in shown if any(map(any, sheet.values))]
            if len(used) > 1:
                raise BootieError(
                    f"{path} has several sheets: {quoted([sheet.title for sheet in used])}.\n"
                    "Save each that is wanted as a file of its own."
                )
            for sheet in used:
                width = max(map(len, sheet.values))
                for row in sheet.values:
                    cells = [unescape(cell) if isinstance(cell, str) else cell for cell in row]
                    line = io.StringIO()
                    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(
                        cells + [""] * (width - len(row))
                    )
                    yield line.getvalue()
