"""Choosing a new project's settings, and bringing in seeds and documents together."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlite_utils import Database

from bootie.actions import ingest, inputs, seeding
from bootie.corpus.documents import Document
from bootie.corpus.formats import Reading
from bootie.corpus.text import words_of
from bootie.entries import SEED, Entry
from bootie.errors import BootieError, quoted, takes_no_seeds
from bootie.loop.embeddings import choose_encoder
from bootie.loop.methods import TASKS
from bootie.results import Changes
from bootie.steering import merging
from bootie.store import attributes, connection, log, vectors


def settings_for(
    task: str, words: Sequence[str], model: str | None, encoder: str | None
) -> dict[str, Any]:
    if task not in TASKS:
        raise BootieError(f'There is no task "{task}".\nChoose from {quoted(list(TASKS))}.')
    if (task == "senses") != bool(words) or not all(map(words_of, words)):
        raise BootieError(
            "--task senses and --word go together.\nGive both, as in --task senses --word bank."
        )
    if task == "attributes":
        from bootie.attributes.tags import choose_models

        return {"task": task} | choose_models(ingest.choose_model(model), encoder)
    # Only terms need grammar.
    chosen = ingest.choose_model(model if model or task == "terms" else "blank:en")
    settings = {"model": chosen, "task": task} | choose_encoder(encoder)
    return settings | ({"words": list(words)} if words else {})


def switch(db: Database, model: str | None, encoder: str | None, parsing: ingest.Parsing) -> None:
    """Read the text with other models from now on. Only what the old ones made is dropped."""
    if model is None and encoder is None:
        raise BootieError("There is nothing to switch to.\nGive --model, --encoder or both.")
    if connection.task(db) == "attributes":
        connection.save_settings(
            db, settings_for("attributes", [], model or connection.settings(db)["model"], encoder)
        )
        attributes.mark_outdated(db)
        return
    if encoder is not None:
        connection.delete_settings(db, ["encoder_version", "tokenizer_version"])
        connection.save_settings(db, choose_encoder(encoder))
        vectors.clear(db)
    if model is not None:
        connection.save_settings(db, {"model": ingest.choose_model(model)})
        ingest.check_parsing(db, parsing)
        ingest.parse_again(db, parsing)


class Given(NamedTuple):
    """All that a command was given, read as far as can be before anything is stored."""

    seeds: inputs.SeedFiles
    labelled: list[tuple[Document, str]]
    files: list[Path] | None  # None if no corpus was named.
    reading: Reading
    base: Path


def read_given(task: str, seeds: Any, corpus: Any, reading: Reading, base: Path) -> Given:
    if seeds and task == "attributes":
        raise takes_no_seeds()
    found = inputs.read_seed_files(seeds, reading)
    if found.labelled_files and task == "terms":
        raise BootieError(
            f"{found.labelled_files[0]} holds documents, and the task is terms.\n"
            'Give it "term" and "label", or use "bootie init --task topics".'
        )
    labelled = list(inputs.read_labelled(found.labelled_files, reading, base))
    files = inputs.corpus_files(corpus, found.files) if corpus is not None else None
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
    merging.take_names(db, given.seeds.named, batch)
    return added, changes._replace(seeds=len(added))


def as_seeds(labelled: list[tuple[Document, str]]) -> list[Entry]:
    return [
        Entry("document", each.key, each.id, label, SEED, each.source) for each, label in labelled
    ]
