"""Reading documents from a corpus file."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from bootie.corpus.files import (
    DUMP,
    JSON_LINES,
    TABLES,
    field_name,
    format_of,
    read_json_lines,
    read_lines,
    read_table,
)
from bootie.errors import BootieError, quoted

FORMATS = (".txt", *TABLES, *JSON_LINES, DUMP)


@dataclass(frozen=True)
class Reading:
    """How to read corpus files."""

    text_field: str = "text"
    id_field: str | None = None  # By default, "id" in the records that have it.
    encoding: str = "UTF-8"
    skip_unreadable: bool = False


class Document(NamedTuple):
    id: str
    text: str
    source: str
    meta: str  # JSON.

    @property
    def digest(self) -> str:
        return blake2b(self.text.encode(), digest_size=12).hexdigest()

    @property
    def start(self) -> str:
        """For senses, where the record says that its word is, or ""."""
        start = json.loads(self.meta).get("start")
        return "" if start is None else str(start).strip()

    @property
    def key(self) -> str:
        """What a label is tied to. An id would not do, as its text can change."""
        return f"{self.digest}:{self.start}"


def relative_name(path: Path, base: Path) -> str:
    return Path(os.path.relpath(path, base)).as_posix()


def read_documents(path: Path, reading: Reading, base: Path) -> Iterator[Document]:
    """Yield a file's documents. Paths in ids and sources are relative to `base`."""
    name = relative_name(path, base)
    kind = format_of(path)
    if kind == ".txt":
        yield Document(name, "".join(read_lines(path, reading.encoding)), name, "{}")
        return
    if kind in TABLES:
        remedy = "Name the column that holds the text with --text-field."
        records = read_table(path, reading.encoding, [reading.text_field], remedy)
    elif kind in JSON_LINES:
        records = read_json_lines(path, reading.encoding)
    elif kind == DUMP:
        from bootie.corpus.wiki import read_dump

        records = read_dump(path, reading.encoding)
    else:
        raise BootieError(
            f"{path} is not a kind of file that bootie reads.\n"
            f"Give it one of {', '.join(FORMATS)}, compressed or not, or a folder of them."
        )
    unit = "page" if kind == DUMP else "line"
    for row, (line, record) in enumerate(records, 1):
        try:
            yield document_from(record, reading, f"{name}:{row}", f"{name}, {unit} {line}")
        except BootieError as error:
            raise BootieError(f"{path}, {unit} {line}: {error}") from None


def document_from(
    record: dict[str, Any], reading: Reading, default_id: str, source: str
) -> Document:
    text_field = field_name(record, reading.text_field)
    if text_field is None:
        raise BootieError(
            f'no "{reading.text_field}" field; it has {quoted(list(record)) or "none"}.\n'
            "Name the field that holds the text with --text-field."
        )
    text = record.pop(text_field)
    if not isinstance(text, str | None):
        raise BootieError(f'"{text_field}" is not a string.\nName another with --text-field.')

    id_field = field_name(record, reading.id_field or "id")
    given_id = "" if id_field is None else record.pop(id_field)
    given_id = "" if given_id is None else str(given_id).strip()
    if reading.id_field and not given_id:
        raise BootieError(
            f'no "{reading.id_field}" to use as the id.\nFill it in, or correct --id-field.'
        )

    meta = json.dumps(record, ensure_ascii=False)
    document = Document(given_id or default_id, text or "", source, meta)
    try:
        is_text = b"\0" not in "".join(document).encode()
    except UnicodeEncodeError:
        is_text = False
    if not is_text:
        raise BootieError(
            "an escape such as \\u0000 or a lone \\ud83d stands for no character.\nRemove it."
        )
    return document


def is_list_page(title: str) -> bool:
    return title.lower().replace("_", " ").startswith(("list of ", "lists of "))
