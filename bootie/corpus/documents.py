"""Reading documents from a corpus file."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from bootie.corpus.files import MAIL, format_of
from bootie.corpus.formats import Reading, has_fields, read_records
from bootie.corpus.opening import STANDARD_INPUT, check_length
from bootie.corpus.records import field_name
from bootie.errors import BootieError, quoted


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
    if path is STANDARD_INPUT:
        return str(path)
    return Path(os.path.relpath(path, base)).as_posix()


def with_mail(reading: Reading, files: Iterable[Path]) -> Reading:
    """Look through any email among some files, so that replies can lose what they only quote."""
    if not (messages := [path for path in files if format_of(path) in MAIL]):
        return reading
    from bootie.corpus.mail import authors_in

    return replace(reading, authors=authors_in(messages, reading.encoding))


def read_documents(path: Path, reading: Reading, base: Path) -> Iterator[Document]:
    """Yield a file's documents. Paths in ids and sources are relative to `base`."""
    name = relative_name(path, base)
    unit, records = read_records(path, reading)
    reading = reading if has_fields(path) else Reading()
    for row, (number, record) in enumerate(records, 1):
        place = f", {unit} {number}" if unit else ""
        try:
            document = document_from(
                record, reading, f"{name}:{row}" if unit else name, name + place
            )
        except BootieError as error:
            raise BootieError(f"{path}{place}: {error}") from None
        # Each stream has the same name and rows, and must not replace the one before it.
        if path is STANDARD_INPUT and document.id.startswith(name):
            document = document._replace(id=f"{document.id} ({document.digest[:12]})")
        yield document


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

    check_length("the text", len(text or ""))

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
