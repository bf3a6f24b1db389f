"""Reading a list of things to accept or reject."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bootie.actions.decide import Named
from bootie.actions.inputs import as_paths
from bootie.corpus.files import JSON_LINES, TABLES, format_of
from bootie.corpus.opening import read_lines
from bootie.corpus.records import read_json_lines
from bootie.corpus.tables import numbered_first_row, read_table
from bootie.entries import ACCEPTED, REJECTED, WITHDRAWN
from bootie.errors import BootieError
from bootie.seeds import cell, is_entry, listed_status

# What bootie's own listings call the thing in each row.
COLUMNS = (["head", "tail"], ["term"], ["pattern"], ["document"], ["id"], ["text"])
_REMEDY = "Head a column term, pattern or document, or two head and tail; or save a list as *.txt."


logger = logging.getLogger(__name__)


def read(files: Any, status: str, label: str | None, encoding: str) -> list[Named]:
    """`label` is for every row. Without it, a table's rows may name their own."""
    found = []
    for path in as_paths(files):
        if not (own := list(_read_file(path, status, encoding))):
            raise BootieError(
                f"{path} names nothing.\nWrite one term, pattern, pair or id on each line."
            )
        found += [each._replace(label=label or each.label) for each in own]
    return found


def _read_file(path: Path, status: str, encoding: str) -> Iterator[Named]:
    if format_of(path) in TABLES:
        # The highest header wins: the queue has rows that begin with "term" and "pattern".
        columns = min(
            [["term"], *COLUMNS], key=lambda names: numbered_first_row(path, encoding, names)[0]
        )
        records = read_table(path, encoding, columns, _REMEDY)
    elif format_of(path) in JSON_LINES:
        records = read_json_lines(path, encoding)
    else:
        for number, line in enumerate(read_lines(path, encoding), 1):
            if is_entry(line):
                yield Named(line.strip(), None, f"{path}, line {number}")
        return
    for number, record in records:
        if status == ACCEPTED and (own := listed_status(record)) in (REJECTED, WITHDRAWN):
            logger.warning(f"{path}, line {number}: not accepted, as its status is {own}.")
            continue
        options = ([cell(record, name) for name in names] for names in COLUMNS)
        if not (cells := next(filter(all, options), None)):
            raise BootieError(f"{path}, line {number}: it names nothing.\n{_REMEDY}")
        yield Named(
            "\t".join(cells),
            cell(record, "label") or cell(record, "name") or None,
            f"{path}, line {number}",
        )
