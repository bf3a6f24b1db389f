"""Taking documents into a project and out of it, and purging what they taught."""

import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from bootie.errors import BootieError, count, quoted
from bootie.index.intake import Intake
from bootie.index.mentions import Indexer
from bootie.parallel.workers import Workers, check_workers
from bootie.progress import PARSING, report
from bootie.readers.documents import Document, relative_name
from bootie.readers.formats import FORMATS, Reading
from bootie.results import Changes
from bootie.store import connection, index, kept_work, log, purge, taggers, texts, vectors
from bootie.store.intake import forget_copies, hand_over
from bootie.store.unfinished import Unfinished
from bootie.text.parse import BATCH_CHARACTERS, cut_in_batches, parse
from bootie.text.parsed import Parsed
from bootie.text.words import TOKEN

logger = logging.getLogger(__name__)


class Parsing(NamedTuple):
    """How a command's text is checked and parsed."""

    workers: Workers
    unfinished: Unfinished  # Where the batches wait until all are done.
    uses_pipeline: bool
    check_record: Callable[[Document], object]


def check_parsing(db: Database, parsing: Parsing) -> None:
    check_workers(
        parsing.workers, connection.settings(db)["model"] if parsing.uses_pipeline else None
    )


def add_documents(
    db: Database,
    files: Sequence[Path],
    base: Path,
    reading: Reading,
    parsing: Parsing,
    *,
    replace: bool,
) -> Changes:
    """Store the files' documents, then parse those that are new. Every fault shows up first."""
    intake = Intake(db, base, parsing.check_record, replace=replace)
    intake.read(files, reading)
    gone, counts = intake.finish(), intake.counts
    if not (counts["fresh"] or counts["unchanged"] or counts["redescribed"]):
        raise BootieError(
            f"The corpus has no text.\nGive --corpus a file or folder of {', '.join(FORMATS)}."
        )
    _drop_parses(db, gone)
    _parse(db, intake.last, counts["characters"], parsing)
    return Changes(
        documents=max(counts["fresh"] - len(gone), 0),
        replaced=len(gone) + counts["redescribed"],
        unchanged=counts["unchanged"],
    )


def add_missing(db: Database, documents: Iterable[Document], parsing: Parsing) -> None:
    """Store and parse those of some seed documents that the corpus does not have."""
    check = parsing.check_record
    intake = Intake(db, Path(), check, replace=False)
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
        intake.insert(document)
    _parse(db, intake.last, intake.counts["characters"], parsing)


def parse_again(db: Database, parsing: Parsing) -> None:
    texts.delete_parses(db)
    _parse(db, 0, texts.count_characters(db), parsing)


def _parse(db: Database, last: int, characters: int, parsing: Parsing) -> None:
    """Parse the documents whose numbers come after `last`."""
    # In order of content, so that neither the order of the files nor their names has any effect.
    documents = texts.texts_after(db, last)
    # A single batch is not worth leaving a folder behind for.
    unfinished = parsing.unfinished if characters > BATCH_CHARACTERS else None
    if not parsing.uses_pipeline:
        batches = cut_in_batches(documents, parsing.workers, unfinished)
    else:
        batches = parse(documents, connection.settings(db)["model"], parsing.workers, unfinished)
    done = 0
    for batch in batches:
        texts.insert_parse(db, batch.blob, batch.key, batch.header)
        if last and (old := connection.settings(db).get("model_version")):
            _note_new_version(db, old, batch.versions.get("model_version", old))
        connection.save_settings(db, batch.versions)
        done += batch.characters
        # Resumed batches come all at once, which would make the time left look too short.
        if not batch.is_resumed:
            report(PARSING, done, characters)
    if done < characters:  # The space between passages is in no batch.
        report(PARSING, characters, characters)


def _note_new_version(db: Database, old: str, new: str) -> None:
    if old != new:
        model = connection.settings(db)["model"]
        logger.warning(
            f"The earlier text was parsed by version {old} of {model}, and this by {new}. "
            f'To parse it all alike, run "bootie switch --model {model}".'
        )


def remove_documents(db: Database, ids: Iterable[str], paths: Iterable[Path], base: Path) -> int:
    """Remove documents by id, and those read from some paths, which need no longer exist."""
    numbers, kept, shared = set(), set(), 0
    for document_id in ids:
        if (number := texts.find_document(db, document_id)) is not None:
            numbers.add(number)
        elif kept_work.is_replaced(db, document_id):
            kept.add(document_id)
        else:
            raise BootieError(
                f'There is no document "{document_id}".\nThe documents table lists their ids.'
            )
    names = {relative_name(path, base): path for path in paths}
    copies = {name: forget_copies(db, name) for name in names}
    for name, path in names.items():
        found, replaced = texts.from_path(db, name), kept_work.replaced_ids(db, name)
        if not (found or replaced or copies[name]):
            raise BootieError(
                f"No document was read from {path}.\nThe documents table lists their sources."
            )
        own = {number for number, _ in found if number in numbers or not hand_over(db, number)}
        numbers, kept, shared = numbers | own, kept | set(replaced), shared + len(found) - len(own)
    if shared := shared or (sum(copies.values()) if not numbers else 0):
        logger.warning(f"Kept {count(shared, 'document')} that another file has too.")
    for number in numbers:
        texts.delete_document(db, number)
    for name in kept:
        kept_work.erase_replaced(db, name)
    _drop_parses(db, list(numbers))
    return len(numbers) + len(kept)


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


def purge_absent(db: Database, indexer: Indexer | None) -> int:
    """Erase the terms, patterns and pairs that the corpus no longer has, and count them."""
    absent = indexer.absent(purge.unwitnessed(db)) if indexer else []
    seeds = {entry.key for entry in log.entries(db) if entry.origin}
    if named := [entry.text for entry in absent if entry.key in seeds]:
        logger.warning(f'Seeds stay until you name them to "bootie remove": {quoted(named)}.')
    if replaced := kept_work.replaced_ids(db):
        logger.warning(f"Replaced documents stay until you remove them: {quoted(replaced)}.")
    if taggers.state(db) != "untrained":
        logger.warning('The tagger may have held removed words. Run "bootie train" for a new one.')
    gone = [entry for entry in absent if entry.key not in seeds]
    purge.erase(db, gone)
    return len(gone)
