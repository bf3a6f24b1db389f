"""Turning the paths and texts that the user gave into documents."""

import json
import logging
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from bootie.errors import BootieError, count, quoted
from bootie.readers.files import DUMP, MAIL, STANDARD_INPUT, check_length, find_files, format_of
from bootie.readers.formats import FORMATS, Reading, has_fields, read_records
from bootie.readers.records import field_name

SLOW = (DUMP, ".pdf")

logger = logging.getLogger(__name__)


class Document(NamedTuple):
    id: str
    text: str
    source: str
    meta: str  # JSON.

    @property
    def digest(self) -> str:
        return digest_of(self.text)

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
    from bootie.readers.mail import authors_in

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


def read_labelled(
    files: Sequence[Path], reading: Reading, base: Path
) -> Iterator[tuple[Document, str]]:
    for path in files:
        for document in read_documents(path, reading, base):
            meta = json.loads(document.meta)
            label = meta.get(field_name(meta, "label"))
            if not isinstance(label, str | int) or not str(label).strip():
                raise BootieError(
                    f'{document.source}: the document has no "label", or more than one.\n'
                    'Give each a text and a label, as in {"text": "…", "label": "sport"}.'
                )
            yield document, unicodedata.normalize("NFC", str(label).strip())


def corpus_files(given: Any, seeds: Iterable[Path] = (), taker: str = "--corpus") -> list[Path]:
    """List the files to read. Seeds that are kept in the corpus's folder are not among them."""
    found = find_files(as_paths(given), FORMATS, taker)
    if found.skipped:
        names = quoted([path.name for path in found.skipped], 3)
        logger.warning(f"Skipped {count(len(found.skipped), 'file')} of other kinds: {names}.")
    taken = {path.resolve() for path in seeds}
    return [path for path in found.files if path.resolve() not in taken]


def all_documents(
    paths: Any, texts: Iterable[str], reading: Reading, base: Path
) -> Iterator[Document]:
    """Give each document in some files, and then number some more texts."""
    files = corpus_files(paths, taker='"bootie tag"')
    if paths and not files:
        raise BootieError(
            f"There is no text in {', '.join(map(str, as_paths(paths)))}.\n"
            f"Give a file or folder of {', '.join(FORMATS)}."
        )
    read = (each for path in files for each in read_documents(path, reading, base))
    numbered = enumerate([texts] if isinstance(texts, str) else texts, 1)
    given = (document_from({"text": text}, Reading(), str(n), f"text {n}") for n, text in numbered)
    return chain(read, given)


def as_paths(given: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[Path]:
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return [STANDARD_INPUT if p is STANDARD_INPUT or str(p) == "-" else Path(p) for p in paths]


def total_characters(paths: Iterable[Path], texts: Iterable[str], reading: Reading) -> int:
    """Read the input through, and return its length, or 0 if that cannot be told in advance."""
    files = find_files(paths, FORMATS, '"bootie tag"').files
    # A pipe or an iterator can be read only once, and some formats take as long again.
    if not isinstance(texts, Sequence) or any(
        not path.is_file() or format_of(path) in SLOW for path in files
    ):
        return 0
    documents = (each for path in files for each in read_documents(path, reading, Path()))
    try:
        return sum(map(len, texts)) + sum(len(each.text) for each in documents)
    except BootieError:
        return 0  # Tagging reports the fault, after the documents that come before it.


def reporting(
    tagged: Iterable[Any], total: int, progress: Callable[[int, int], None]
) -> Iterator[Any]:
    done = 0
    for document in tagged:
        done += len(document.text)
        progress(done, total)
        yield document


def digest_of(text: str) -> str:
    return blake2b(text.encode(), digest_size=12).hexdigest()
