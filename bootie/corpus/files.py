"""Finding files, and telling their formats."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from bootie.corpus.opening import OPENERS, STANDARD_INPUT, open_text
from bootie.errors import BootieError

WORKBOOK, MAILBOX, DUMP = ".xlsx", ".mbox", ".xml"
TABLES = (".csv", ".tsv", WORKBOOK)
JSON_LINES = (".jsonl", ".ndjson")
MAIL = (".eml", MAILBOX)


def format_of(path: Path) -> str:
    """
    >>> format_of(Path("a.CSV.gz")), format_of(Path("pages-articles1.xml-p1p41242.bz2"))
    ('.csv', '.xml')
    """
    if path.name == "mbox":  # As Apple Mail exports it.
        return MAILBOX
    return re.sub(r"-p\d+p\d+.*", "", uncompressed(path).suffix.lower())


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in OPENERS else path


def is_dump(path: Path, encoding: str) -> bool:
    with open_text(path, encoding) as file:
        return re.match(r"(\s*<[?!][^>]*>)*\s*<mediawiki\b", file.read(2000)) is not None


@dataclass
class Found:
    files: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)


def find_files(paths: Iterable[Path], formats: Collection[str], option: str) -> Found:
    """List files and the contents of folders, each once, less what is hidden or of other kinds."""
    found, seen = Found(), set()

    def visit(path: Path, is_named: bool) -> None:
        if path.resolve() in seen:
            return
        seen.add(path.resolve())
        if not is_named and path.name.startswith((".", "~$")):
            found.skipped.append(path)
        elif path.is_dir():
            for child in sorted(path.iterdir()):
                visit(child, is_named=False)
        elif is_named or _is_among(path, formats):
            found.files.append(path)
        else:
            found.skipped.append(path)

    for path in paths:
        if not path.exists() and path is not STANDARD_INPUT:
            raise BootieError(f"{path} does not exist.\nGive {option} a file or folder.")
        visit(path, is_named=True)
    return found


def _is_among(path: Path, formats: Collection[str]) -> bool:
    """XML comes in many kinds, and only a dump is text to read."""
    kind = format_of(path)
    try:
        return kind in formats and (kind != DUMP or is_dump(path, "UTF-8"))
    except BootieError:
        return False
