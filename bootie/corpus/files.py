"""Finding files, opening them as text, and reading records from them."""

import bz2
import csv
import gzip
import json
import lzma
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from bootie.errors import BootieError, quoted

TABLES = (".csv", ".tsv")
JSON_LINES = (".jsonl", ".ndjson")
DUMP = ".xml"
OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 30

csv.field_size_limit(2**31 - 1)


def format_of(path: Path) -> str:
    """
    >>> format_of(Path("a.CSV.gz")), format_of(Path("pages-articles1.xml-p1p41242.bz2"))
    ('.csv', '.xml')
    """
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
        if not path.exists():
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


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """Open a file, compressed or not. Whatever goes wrong in reading it becomes a `BootieError`."""
    opener = OPENERS.get(path.suffix.lower(), open)
    codec = "utf-8-sig" if encoding.lower().replace("-", "") == "utf8" else encoding
    try:
        with opener(path, "rt", encoding=codec, newline="") as file:
            yield file
    except UnicodeError as error:
        raise wrong_encoding(str(path), f"is not {encoding} text") from error
    except LookupError as error:
        raise BootieError(
            f'"{encoding}" is not an encoding.\nGive --encoding a name such as cp1252 or utf-16.'
        ) from error
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise BootieError(f"{path} cannot be read: {cause}.\nRepair or replace it.") from error


def wrong_encoding(place: str, fault: str) -> BootieError:
    return BootieError(
        f"{place} {fault}.\n"
        "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
    )


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    with open_text(path, encoding) as file:
        for number, line in enumerate(file, 1):
            # UTF-16 can pass for UTF-8, with a NUL beside each letter.
            if "\0" in line:
                raise wrong_encoding(f"{path}, line {number},", "holds a NUL, which is not text")
            yield line


def read_json_lines(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each record with its line number."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_constant=lambda _: None)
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


def read_table(
    path: Path, encoding: str, columns: Sequence[str], remedy: str
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each row with its line number. The header is the first line to name the columns."""
    lines = read_lines(path, encoding)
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


def field_name(record: Iterable[str], wanted: str) -> str | None:
    """Find a field as it is spelled, or else in another case."""
    matches = [name for name in record if name.strip().casefold() == wanted.casefold()]
    return wanted if wanted in matches else next(iter(matches), None)


def _find_header(lines: list[str], columns: Sequence[str]) -> tuple[int, str, list[str]] | None:
    """Return the header's line number, separator and cells."""
    for number, line in enumerate(lines, 1):
        rows = {
            separator: next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            for separator in SEPARATORS
        }
        for separator, cells in rows.items():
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
