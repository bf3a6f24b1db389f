"""The formats that a corpus may be in. Each reader is imported only when it is needed."""

import codecs
import io
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, cast

from bootie.errors import BootieError
from bootie.readers.files import (
    DUMP,
    JSON_LINES,
    MAIL,
    MAILBOX,
    STANDARD_INPUT,
    TABLES,
    format_of,
    read_text,
)
from bootie.readers.records import Records, read_json, read_json_lines, read_table

if TYPE_CHECKING:
    from bootie.readers.mail import Authors

HTML, MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown")
FORMATS = (
    *(".txt", *TABLES, *JSON_LINES, ".json", *HTML, *MARKDOWN),
    *(".pdf", ".docx", *MAIL, ".spacy", DUMP),
)


@dataclass(frozen=True)
class Reading:
    """How to read corpus files."""

    text_field: str = "text"
    id_field: str | None = None  # By default, "id" in the records that have it.
    encoding: str = "UTF-8"
    skip_unreadable: bool = False
    authors: Authors = field(default_factory=dict)  # Of the email that is being read.


def read_records(path: Path, reading: Reading) -> tuple[str, Records]:
    """Return a file's unit, such as "line" or "page" ("" for a single text), and its records."""
    kind, encoding = format_of(path), reading.encoding
    if path is STANDARD_INPUT:
        return _read_stream(reading)
    if kind in TABLES:
        remedy = "Name the column that holds the text with --text-field."
        return "line", read_table(path, encoding, [reading.text_field], remedy)
    if kind in JSON_LINES:
        return "line", read_json_lines(path, encoding)
    if kind == ".json":
        return "item", read_json(path, encoding, reading.text_field)
    if kind == DUMP:
        from bootie.readers.wiki import read_dump

        return "page", read_dump(path, encoding)
    if kind in MAIL:
        from bootie.readers.mail import read_mail

        unit = "message" if kind == MAILBOX else ""
        return unit, enumerate(read_mail(path, encoding, reading.authors), 1)
    unit, texts = _read_texts(path, encoding)
    return unit, enumerate(({"text": text} for text in texts), 1)


def _read_texts(path: Path, encoding: str) -> tuple[str, Iterable[str]]:
    kind = format_of(path)
    if kind == ".txt":
        return "", [read_text(path, encoding)]
    if kind == ".pdf":
        from bootie.readers.pdf import read_pages

        return "page", read_pages(path)
    if kind == ".spacy":
        from bootie.readers.docbin import read_docbin

        return "item", (doc.text for doc in read_docbin(path))
    if kind in (*HTML, *MARKDOWN, ".docx"):
        from bootie.readers.markup import read_html, read_markdown, read_word

        read = read_html if kind in HTML else read_markdown
        return "", [read_word(path) if kind == ".docx" else read(path, encoding)]
    raise BootieError(
        f"{path} is not a kind of file that bootie reads.\n"
        f"Give it one of {', '.join(FORMATS)}, compressed or not, or a folder of them."
    )


def _read_stream(reading: Reading) -> tuple[str, Records]:
    """Standard input has no name to tell by, so it is JSON if it begins as JSON does."""
    peeked = cast(io.BufferedReader, sys.stdin.buffer).peek()
    start = peeked.replace(b"\0", b"").lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16).lstrip()
    if re.match(rb'\{ *"', start):
        return "line", read_json_lines(STANDARD_INPUT, reading.encoding)
    if re.match(rb'(\[\s*\{|\[|\{)\s*"', start):
        return "item", read_json(STANDARD_INPUT, reading.encoding, reading.text_field)
    return "", enumerate([{reading.text_field: read_text(STANDARD_INPUT, reading.encoding)}], 1)


def has_fields(path: Path) -> bool:
    """Say whether the user names a file's fields, so that --text-field and --id-field apply."""
    return format_of(path) in (*TABLES, *JSON_LINES, ".json", DUMP) or path is STANDARD_INPUT
