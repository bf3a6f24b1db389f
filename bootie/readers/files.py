"""Finding files, telling their formats, and opening them within generous limits."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import IO, Any

from bootie.errors import BootieError

WORKBOOK, MAILBOX, DUMP = ".xlsx", ".mbox", ".xml"
TABLES = (".csv", ".tsv", WORKBOOK)
JSON_LINES = (".jsonl", ".ndjson")
MAIL = (".eml", MAILBOX)
STANDARD_INPUT = Path("standard input")  # What "-" stands for, named so for ids and messages.
LONGEST_DOCUMENT = 200_000_000  # Characters, and the longest line. SQLite takes a gigabyte.
LARGEST_WHOLE_FILE = 200_000_000  # Bytes, for the formats that cannot be read a piece at a time.
# Text shrinks to a tenth at best, so only a file that was made to do harm grows more than this.
MOST_GROWTH, ALWAYS_ALLOWED = 200, 50_000_000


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


OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, compressed or not. Whatever goes wrong in reading it becomes a `BootieError`."""
    try:
        if path is STANDARD_INPUT:
            yield sys.stdin.buffer
        elif opener := OPENERS.get(path.suffix.lower()):
            with path.open("rb") as packed, opener(packed) as file:
                yield io.BufferedReader(_Limited(path, packed, file))
        else:
            with path.open("rb") as file:
                yield file
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise BootieError(f"{path} cannot be read: {cause}.\nRepair or replace it.") from error


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    codec = "utf-8-sig" if encoding.lower().replace("-", "") == "utf8" else encoding
    with open_bytes(path) as raw:
        try:
            file = io.TextIOWrapper(raw, codec, newline="")
        except LookupError as error:
            raise BootieError(
                f'"{encoding}" is not an encoding.\n'
                "Give --encoding a name such as cp1252 or utf-16."
            ) from error
        try:
            yield file
        except UnicodeError as error:
            raise wrong_encoding(str(path), f"is not {encoding} text") from error
        finally:
            file.detach()  # Standard input is not ours to close.


def wrong_encoding(place: str, fault: str) -> BootieError:
    return BootieError(
        f"{place} {fault}.\n"
        "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
    )


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    with open_text(path, encoding) as file:
        for number, line in enumerate(iter(partial(file.readline, LONGEST_DOCUMENT + 1), ""), 1):
            # UTF-16 can pass for UTF-8, with a NUL beside each letter.
            if "\0" in line:
                raise wrong_encoding(f"{path}, line {number},", "holds a NUL, which is not text")
            check_length(f"{path}, line {number},", len(line))
            yield line


def read_text(path: Path, encoding: str) -> str:
    with open_text(path, encoding) as file:
        text = file.read(LONGEST_DOCUMENT + 1)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise wrong_encoding(f"{path}, line {line},", "holds a NUL, which is not text")
    check_length(str(path), len(text))
    return text


def read_bytes(path: Path) -> bytes:
    with open_bytes(path) as file:
        content = file.read(LARGEST_WHOLE_FILE + 1)
    if len(content) > LARGEST_WHOLE_FILE:
        raise BootieError(f"{path} is over {LARGEST_WHOLE_FILE:,} bytes.\nSplit it into several.")
    return content


def read_zip(path: Path, kind: str) -> io.BytesIO:
    """Read one of the zip archives that office programs save."""
    content = io.BytesIO(read_bytes(path))
    with failing_as(path, kind), zipfile.ZipFile(content) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    check_growth(path, len(content.getbuffer()), unpacked)
    return content


def check_length(place: str, characters: int) -> None:
    if characters > LONGEST_DOCUMENT:
        raise BootieError(
            f"{place} is over {LONGEST_DOCUMENT:,} characters.\n"
            "Split it into several documents, as files or as JSON Lines."
        )


def most_unpacked(packed: int) -> int:
    return max(ALWAYS_ALLOWED, MOST_GROWTH * packed)


def check_growth(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > most_unpacked(packed):
        raise BootieError(
            f"{path} unpacks to over {MOST_GROWTH} times its size.\n"
            "If you trust it, unpack it, or save its text in another format."
        )


@contextmanager
def failing_as(path: Path, kind: str) -> Iterator[None]:
    """A library that is given a damaged file may raise anything."""
    try:
        yield
    except BootieError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:100] or type(error).__name__
        raise BootieError(
            f"{path} cannot be read as {kind}: {cause}.\n"
            "Save it again without a password, or correct the end of its name."
        ) from error


def optional(module: str, extra: str, path: Path) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise BootieError(
            f"{path} needs {module}, which is not installed.\n"
            f"Install bootie with its {extra} extra: pip install '.[{extra}]' in bootie's folder."
        ) from error


class _Limited(io.RawIOBase):
    def __init__(self, path: Path, packed: IO[bytes], file: io.BufferedIOBase) -> None:
        self._path, self._packed, self._file = path, packed, file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        check_growth(self._path, self._packed.tell(), self._file.tell())
        return self._file.readinto(buffer)
