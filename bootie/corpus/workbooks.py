"""Reading an Excel workbook as the lines that its one sheet would have as CSV."""

import csv
import io
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bootie.corpus.opening import failing_as, optional, read_zip
from bootie.errors import BootieError, quoted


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
