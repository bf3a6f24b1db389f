"""Making and changing a project: its settings, and its seeds and documents together."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlite_utils import Database

from bootie.entries import SEED, Entry
from bootie.errors import BootieError, takes_no_seeds
from bootie.index import ingest
from bootie.index.mentions import Indexer
from bootie.models.defaults import choose_model
from bootie.models.embeddings import NO_ENCODER
from bootie.parallel.workers import Workers
from bootie.readers.documents import Document, corpus_files, read_labelled
from bootie.readers.formats import Reading
from bootie.results import Changes
from bootie.seeds import SeedFiles, read_seed_files
from bootie.steering import seeding
from bootie.steering.variants import take_names
from bootie.store import attributes, connection, log, vectors
from bootie.store.unfinished import Unfinished
from bootie.tasks.base import TaskSpec
from bootie.text.words import words_of


def settings_for(
    spec: TaskSpec, words: list[str], model: str | None, encoder: str | None, language: str | None
) -> dict[str, Any]:
    if spec.needs_words != bool(words) or not all(map(words_of, words)):
        raise BootieError(
            "--task senses and --word go together.\nGive both, as in --task senses --word bank."
        )
    model = choose_model(model, language, needs_grammar=spec.needs_grammar)
    return {"task": spec.name, "model": model} | spec.settings(model, encoder, words)


def parsing_for(
    spec: TaskSpec, db: Database, workers: Workers, unfinished: Unfinished
) -> ingest.Parsing:
    return ingest.Parsing(workers, unfinished, spec.uses_pipeline, spec.record_checker(db))


def index(
    spec: TaskSpec,
    db: Database,
    new: Sequence[Entry] = (),
    workers: Workers = None,
    *,
    is_new_project: bool = False,
) -> None:
    """Bring the mentions into line with a change, inside its transaction."""
    spec.check(db, new, is_new_project=is_new_project)
    if indexer := indexer_for(spec, db, workers):
        indexer.update(new, needs_one=is_new_project)


def indexer_for(spec: TaskSpec, db: Database, workers: Workers = None) -> Indexer | None:
    search_type = spec.part_search()
    return Indexer(db, search_type, workers) if search_type else None


def switch(
    spec: TaskSpec, db: Database, model: str | None, encoder: str | None, parsing: ingest.Parsing
) -> None:
    """Read the text with other models from now on. Only what the old ones made is dropped."""
    if model is None and encoder is None:
        raise BootieError("There is nothing to switch to.\nGive --model, --encoder or both.")
    old = connection.settings(db)
    chosen = choose_model(model or old["model"], None)
    new = {"model": chosen} | spec.settings(chosen, encoder or NO_ENCODER, old.get("words", []))
    if encoder is None:
        del new["encoder"]
    else:
        connection.delete_settings(db, ["encoder_version", "tokenizer_version", "phrase_encoder"])
        vectors.clear_states(db)
        vectors.clear(db)
    connection.save_settings(db, new)
    attributes.mark_outdated(db)
    if model is not None and spec.uses_pipeline:
        ingest.check_parsing(db, parsing)
        ingest.parse_again(db, parsing)


class Given(NamedTuple):
    """All that a command was given, read as far as can be before anything is stored."""

    seeds: SeedFiles
    labelled: list[tuple[Document, str]]
    files: list[Path] | None  # None if no corpus was named.
    reading: Reading
    base: Path


def read_given(spec: TaskSpec, seeds: Any, corpus: Any, reading: Reading, base: Path) -> Given:
    if seeds and not spec.takes_seeds:
        raise takes_no_seeds()
    found = read_seed_files(seeds, reading)
    if found.labelled_files and not spec.labels_documents:
        raise BootieError(
            f"{found.labelled_files[0]} holds documents, and the task is terms.\n"
            'Give it "term" and "label", or use "bootie init --task topics".'
        )
    labelled = list(read_labelled(found.labelled_files, reading, base))
    files = corpus_files(corpus, found.files) if corpus is not None else None
    return Given(found, labelled, files, reading, base)


def take_in(
    db: Database,
    given: Given,
    more_seeds: list[Entry],
    parsing: ingest.Parsing,
    *,
    undoable: bool,
    replace: bool = False,
) -> tuple[list[Entry], Changes]:
    """Return the seeds that are new, and what became of the documents."""
    seeds, changes = more_seeds + given.seeds.seeds, Changes()
    batch = log.next_batch(db) if undoable else 0
    seeding.declare(db, given.seeds.label_files, seeds)
    # Seeds go first if they can, so that a fault in them does not wait for the parse.
    added = [] if given.labelled else seeding.add_seeds(db, seeds, undoable=undoable)
    ingest.check_parsing(db, parsing)
    if given.files or (given.files is not None and not given.labelled):
        changes = ingest.add_documents(
            db, given.files, given.base, given.reading, parsing, replace=replace
        )
    if given.labelled:
        ingest.add_missing(db, [document for document, _ in given.labelled], parsing)
        added = seeding.add_seeds(db, seeds + as_seeds(given.labelled), undoable=undoable)
    take_names(db, given.seeds.named, batch)
    return added, changes._replace(seeds=len(added))


def as_seeds(labelled: list[tuple[Document, str]]) -> list[Entry]:
    return [
        Entry("document", each.key, each.id, label, SEED, each.source) for each, label in labelled
    ]
