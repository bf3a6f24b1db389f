"""Taking documents into a project, and out of it."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from bootie.attributes.articles import article_from
from bootie.attributes.cutting import cut_in_batches
from bootie.corpus.documents import Document, read_documents, relative_name, with_mail
from bootie.corpus.formats import FORMATS, Reading
from bootie.corpus.installed import located
from bootie.corpus.opening import STANDARD_INPUT
from bootie.corpus.parse import BATCH_CHARACTERS, parse
from bootie.corpus.parsed import Parsed
from bootie.corpus.text import TOKEN
from bootie.corpus.workers import Workers, check_workers
from bootie.errors import BootieError, count
from bootie.results import Changes
from bootie.store import connection, index, read_ids, texts, vectors
from bootie.store.unfinished import Unfinished
from bootie.tasks.items import picked

DEFAULT_MODEL = "en_core_web_sm"

logger = logging.getLogger(__name__)


def choose_model(model: str | None) -> str:
    if model is not None:
        return located(model)
    if find_spec(DEFAULT_MODEL):
        return DEFAULT_MODEL
    logger.warning(
        f"{DEFAULT_MODEL} is not installed, so this project uses blank:en, which has no grammar "
        f'and is less precise. To do better, run "python -m spacy download {DEFAULT_MODEL}" '
        f'and then "bootie switch --model {DEFAULT_MODEL}".'
    )
    return "blank:en"


class Parsing(NamedTuple):
    """Who parses, where the batches wait until all are done, and who is told how far it is."""

    workers: Workers
    unfinished: Unfinished
    progress: Callable[[int, int], None] | None


def check_parsing(db: Database, parsing: Parsing) -> None:
    model = None if connection.task(db) == "attributes" else connection.settings(db)["model"]
    check_workers(parsing.workers, model)


@dataclass
class Intake:
    """What has been read so far."""

    stale: list[int] = field(default_factory=list)
    overwritten: set[tuple[str, str]] = field(default_factory=set)  # Old files, and new.
    fresh: int = 0
    characters: int = 0
    unchanged: int = 0
    redescribed: int = 0  # With the same text, but other fields.
    empty: int = 0

    def take(self, other: Intake) -> None:
        self.stale += other.stale
        self.overwritten |= other.overwritten
        self.fresh += other.fresh
        self.characters += other.characters
        self.unchanged += other.unchanged
        self.redescribed += other.redescribed
        self.empty += other.empty


def add_documents(
    db: Database, files: Sequence[Path], base: Path, reading: Reading, parsing: Parsing
) -> Changes:
    """Store the files' documents, then parse those that are new. Every fault shows up first."""
    last = texts.last_number(db)
    intake = _read_all(db, files, base, reading)
    for old, new in sorted(intake.overwritten):
        logger.warning(f"Documents from {new} replace those from {old} that have the same ids.")
    if intake.empty:
        logger.warning(f"Skipped {count(intake.empty, 'empty document')}.")
    if not (intake.fresh or intake.unchanged or intake.redescribed or intake.stale):
        raise BootieError(
            f"The corpus has no text.\nGive --corpus a file or folder of {', '.join(FORMATS)}."
        )
    _drop_parses(db, intake.stale)
    _parse(db, last, intake.characters, parsing)
    added = max(intake.fresh - len(intake.stale), 0)
    replaced = len(intake.stale) + intake.redescribed
    return Changes(documents=added, replaced=replaced, unchanged=intake.unchanged)


def add_missing(db: Database, documents: Iterable[Document], parsing: Parsing) -> None:
    """Store and parse those of some seed documents that the corpus does not have."""
    intake, last, check = Intake(), texts.last_number(db), _checker(db)
    for document in documents:
        check(document)
        copies = (texts.record(db, number) for number, _ in texts.with_digest(db, document.digest))
        if any(not document.start or Document(*c).start in ("", document.start) for c in copies):
            continue
        if not TOKEN.search(document.text):
            raise BootieError(f"{document.source}: the text is empty.\nFill it in, or remove it.")
        # A seed never replaces a document.
        if texts.find_document(db, document.id) is not None:
            document = document._replace(id=f"{document.id} ({document.key})")
        _store(db, document, Path(), intake)
    _parse(db, last, intake.characters, parsing._replace(progress=None))


def _parse(db: Database, last: int, characters: int, parsing: Parsing) -> None:
    """Parse the documents whose numbers come after `last`."""
    # In order of content, so that neither the order of the files nor their names has any effect.
    documents = texts.texts_after(db, last)
    # A single batch is not worth leaving a folder behind for.
    unfinished = parsing.unfinished if characters > BATCH_CHARACTERS else None
    if connection.task(db) == "attributes":
        batches = cut_in_batches(documents, parsing.workers, unfinished)
    else:
        batches = parse(documents, connection.settings(db)["model"], parsing.workers, unfinished)
    done, progress = 0, parsing.progress or (lambda done, total: None)
    for batch in batches:
        texts.insert_parse(db, batch.blob, batch.key, batch.header)
        connection.save_settings(db, batch.versions)
        done += batch.characters
        # Resumed batches come all at once, which would make the time left look too short.
        if not batch.is_resumed:
            progress(done, characters)
    if done < characters:  # The space between passages is in no batch.
        progress(characters, characters)


def remove_documents(db: Database, ids: Iterable[str], paths: Iterable[Path], base: Path) -> int:
    """Remove documents by id, and those read from some paths, which need no longer exist."""
    numbers = set()
    for document_id in ids:
        if (number := texts.find_document(db, document_id)) is None:
            raise BootieError(
                f'There is no document "{document_id}".\nThe documents table lists their ids.'
            )
        numbers.add(number)
    for path in paths:
        if not (found := texts.from_path(db, relative_name(path, base))):
            raise BootieError(
                f"No document was read from {path}.\nThe documents table lists their sources."
            )
        numbers |= {number for number, _ in found}
    for number in numbers:
        texts.delete_document(db, number)
    _drop_parses(db, list(numbers))
    return len(numbers)


def _read_all(db: Database, files: Sequence[Path], base: Path, reading: Reading) -> Intake:
    intake, faults = Intake(), []
    read_ids.begin(db)
    reading = with_mail(reading, files)
    for path in files:
        try:
            with db.atomic():
                intake.take(_read_file(db, path, base, reading))
        except BootieError as error:
            faults.append(str(error))
    faults = list(dict.fromkeys(faults))
    if faults and reading.skip_unreadable:
        causes = "".join(f"\n  {fault.splitlines()[0]}" for fault in faults)
        logger.warning(f"Skipped {count(len(faults), 'unreadable file')}:{causes}")
    elif len(faults) > 1:
        causes = "".join(f"\n  {fault.splitlines()[0]}" for fault in faults)
        remedies = "\n".join(dict.fromkeys(fault.splitlines()[-1] for fault in faults))
        raise BootieError(
            f"{len(faults):,} files cannot be read:{causes}\n{remedies}\n"
            "Or go on without them, with --skip-unreadable."
        )
    elif faults:
        other_way = "\nOr go on without this file, with --skip-unreadable." * (len(files) > 1)
        raise BootieError(faults[0] + other_way)
    return intake


def _read_file(db: Database, path: Path, base: Path, reading: Reading) -> Intake:
    intake, check = Intake(), _checker(db)
    for document in read_documents(path, reading, base):
        check(document)
        if first := read_ids.claim(db, document.id, document.source):
            raise BootieError(
                f'{document.source}: the id "{document.id}" is already used at {first}.\n'
                "Give each document its own id, or name another field with --id-field."
            )
        _store(db, document, base, intake)
    # A row with no id of its own is known by its place, so a shorter file has lost its last rows.
    lost = [] if path is STANDARD_INPUT else read_ids.unclaimed_rows(db, relative_name(path, base))
    for number in lost:
        texts.delete_document(db, number)
        intake.stale.append(number)
    return intake


def _checker(db: Database) -> Callable[[Document], object]:
    """Return what finds a fault in a record's other fields, which should not wait for the parse."""
    if connection.task(db) == "attributes":
        return article_from
    if words := connection.settings(db).get("words"):
        return lambda document: picked(document, words)
    return lambda document: None


def _store(db: Database, document: Document, base: Path, intake: Intake) -> None:
    digest = document.digest
    number = texts.find_document(db, document.id)
    if number is None and document.id == document.source:
        number = _moved_file(db, digest, base)
    if number is not None and texts.document(db, number)[1] == document.text:
        if texts.record(db, number)[3] == document.meta:
            intake.unchanged += 1
        else:
            intake.redescribed += 1
        texts.describe_document(db, number, document.id, document.source, document.meta)
        return
    if number is not None:
        old, new = map(texts.file_of, (texts.source_of(db, number), document.source))
        if old != new:
            intake.overwritten.add((old, new))
        texts.delete_document(db, number)
        intake.stale.append(number)
    if TOKEN.search(document.text):
        texts.insert_document(db, document, digest)
        intake.fresh += 1
        intake.characters += len(document.text)
    else:
        intake.empty += 1


def _moved_file(db: Database, digest: str, base: Path) -> int | None:
    """Find a stored text file with this text, whose path no longer leads to it."""
    for number, name in texts.with_digest(db, digest):
        if name == texts.source_of(db, number) and not (base / name).exists():
            return number
    return None


def _drop_parses(db: Database, numbers: Sequence[int]) -> None:
    if not numbers:
        return
    vectors.clear(db)  # They are kept under the phrases' own words.
    index.forget_removed_documents(db)
    for parse_id, blob in texts.read_parses(db, texts.parse_ids(db)):
        batch = Parsed.from_bytes(blob)
        rest = batch.without(numbers)
        if len(rest) < len(batch):
            texts.replace_parse(db, parse_id, rest.to_bytes(), len(rest))
