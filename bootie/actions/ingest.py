"""Taking documents into a project, and out of it."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

from sqlite_utils import Database

from bootie.corpus.documents import FORMATS, Reading, read_documents
from bootie.corpus.parse import parse
from bootie.corpus.parsed import Parsed
from bootie.corpus.text import TOKEN
from bootie.errors import BootieError, count
from bootie.results import Changes
from bootie.store import connection, texts, vectors

DEFAULT_MODEL = "en_core_web_sm"

logger = logging.getLogger(__name__)


def choose_model(model: str | None) -> str:
    if model is not None:
        # A folder must still be found when bootie is run from somewhere else.
        return str(Path(model).resolve()) if Path(model).is_dir() else model
    if find_spec(DEFAULT_MODEL):
        return DEFAULT_MODEL
    logger.warning(
        f"{DEFAULT_MODEL} is not installed, so this project uses blank:en, which has no grammar "
        f'and is less precise. To do better, run "python -m spacy download {DEFAULT_MODEL}" '
        'and then "bootie init --force".'
    )
    return "blank:en"


@dataclass
class Intake:
    """What has been read so far."""

    sources: dict[str, str] = field(default_factory=dict)  # By id.
    fresh: list[tuple[bytes, int]] = field(default_factory=list)  # Digests and numbers.
    stale: list[int] = field(default_factory=list)
    characters: int = 0
    unchanged: int = 0
    empty: int = 0

    def take(self, other: "Intake") -> None:
        self.sources |= other.sources
        self.fresh += other.fresh
        self.stale += other.stale
        self.characters += other.characters
        self.unchanged += other.unchanged
        self.empty += other.empty


def add_documents(
    db: Database,
    files: Sequence[Path],
    base: Path,
    reading: Reading,
    workers: int | None,
    progress: Callable[[int, int], None] | None,
) -> Changes:
    """Store the files' documents, then parse those that are new. Every fault shows up first."""
    intake = _read_all(db, files, base, reading)
    if intake.empty:
        logger.warning(f"Skipped {count(intake.empty, 'empty document')}.")
    if not (intake.fresh or intake.unchanged or intake.stale):
        raise BootieError(
            f"The corpus has no text.\nGive --corpus a file or folder of {', '.join(FORMATS)}."
        )
    _drop_parses(db, intake.stale)

    # In order of content, so that neither the order of the files nor their names has any effect.
    documents = ((number, texts.document(db, number)[1]) for _, number in sorted(intake.fresh))
    done = 0
    for batch in parse(documents, intake.characters, connection.settings(db)["model"], workers):
        texts.insert_parse(db, batch.blob)
        connection.save_settings(db, batch.versions)
        done += batch.characters
        if progress:
            progress(done, intake.characters)
    replaced = len(intake.stale)
    added = max(len(intake.fresh) - replaced, 0)
    return Changes(documents=added, replaced=replaced, unchanged=intake.unchanged)


def remove_documents(db: Database, ids: Iterable[str]) -> int:
    numbers = []
    for document_id in dict.fromkeys(ids):
        number = texts.find_document(db, document_id)
        if number is None:
            raise BootieError(
                f'There is no document "{document_id}".\nThe documents table lists their ids.'
            )
        texts.delete_document(db, number)
        numbers.append(number)
    _drop_parses(db, numbers)
    return len(numbers)


def stored_ids(db: Database, files: Sequence[Path], base: Path, reading: Reading) -> list[str]:
    """Return the ids of the files' documents that the project holds."""
    ids = (document.id for path in files for document in read_documents(path, reading, base))
    return [document_id for document_id in ids if texts.find_document(db, document_id) is not None]


def _read_all(db: Database, files: Sequence[Path], base: Path, reading: Reading) -> Intake:
    intake, faults = Intake(), []
    for path in files:
        try:
            with db.atomic():
                intake.take(_read_file(db, path, base, reading, intake.sources))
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


def _read_file(
    db: Database, path: Path, base: Path, reading: Reading, earlier: dict[str, str]
) -> Intake:
    intake = Intake()
    for document in read_documents(path, reading, base):
        if first := intake.sources.get(document.id) or earlier.get(document.id):
            raise BootieError(
                f'{document.source}: the id "{document.id}" is already used at {first}.\n'
                "Give each document its own id, or name another field with --id-field."
            )
        intake.sources[document.id] = document.source
        number = texts.find_document(db, document.id)
        if number is not None and texts.document(db, number)[1] == document.text:
            texts.describe_document(db, number, document.source, document.meta)
            intake.unchanged += 1
            continue
        if number is not None:
            texts.delete_document(db, number)
            intake.stale.append(number)
        if TOKEN.search(document.text):
            digest = blake2b(document.text.encode(), digest_size=16).digest()
            intake.fresh.append((digest, texts.insert_document(db, *document)))
            intake.characters += len(document.text)
        else:
            intake.empty += 1
    return intake


def _drop_parses(db: Database, numbers: Sequence[int]) -> None:
    if not numbers:
        return
    vectors.clear(db)  # They are kept under the phrases' own words.
    for parse_id in texts.parse_ids(db):
        batch = Parsed.from_bytes(texts.read_parse(db, parse_id))
        rest = batch.without(numbers)
        if len(rest) < len(batch):
            texts.replace_parse(db, parse_id, rest.to_bytes() if len(rest) else None)
