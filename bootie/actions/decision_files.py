"""Reading a list of things to accept or reject."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bootie.actions.decide import Named
from bootie.actions.inputs import as_paths
from bootie.corpus.files import (
    JSON_LINES,
    TABLES,
    format_of,
    read_json_lines,
    read_lines,
    read_table,
)
from bootie.errors import BootieError
from bootie.seeds import cell, first_row, is_comment

# What bootie's own listings call the thing in each row.
COLUMNS = (["head", "tail"], ["term"], ["pattern"], ["document"], ["id"])
_REMEDY = "Head a column term, pattern or document, or two head and tail; or save a list as *.txt."


def read(files: Any, label: str | None, encoding: str) -> list[Named]:
    """`label` is for every row. Without it, a table's rows may name their own."""
    found = []
    for path in as_paths(files):
        if not (own := list(_read_file(path, encoding))):
            raise BootieError(
                f"{path} names nothing.\nWrite one term, pattern, pair or id on each line."
            )
        found += [each._replace(label=label or each.label) for each in own]
    return found


def _read_file(path: Path, encoding: str) -> Iterator[Named]:
    if format_of(path) in TABLES:
        columns = next((names for names in COLUMNS if first_row(path, encoding, names)), ["term"])
        records = read_table(path, encoding, columns, _REMEDY)
    elif format_of(path) in JSON_LINES:
        records = read_json_lines(path, encoding)
    else:
        for number, line in enumerate(read_lines(path, encoding), 1):
            if line.strip() and not is_comment(line):
                yield Named(line.strip(), None, f"{path}, line {number}")
        return
    for number, record in records:
        options = ([cell(record, name) for name in names] for names in COLUMNS)
        if not (cells := next(filter(all, options), None)):
            raise BootieError(f"{path}, line {number}: it names nothing.\n{_REMEDY}")
        yield Named(
            "\t".join(cells),
            cell(record, "label") or cell(record, "name") or None,
            f"{path}, line {number}",
        )
