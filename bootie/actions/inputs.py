"""Turning the paths that the user gave into seeds and corpus files."""

import json
import logging
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from bootie import coupling
from bootie.corpus.documents import Document, document_from, read_documents
from bootie.corpus.files import find_files
from bootie.corpus.formats import FORMATS, Reading
from bootie.corpus.opening import STANDARD_INPUT
from bootie.corpus.records import field_name
from bootie.entries import Entry
from bootie.errors import BootieError, count, quoted
from bootie.seeds import Seed, holds_documents, read_seeds, seed_files, seeds_from

logger = logging.getLogger(__name__)


class SeedFiles(NamedTuple):
    seeds: list[Entry]
    files: list[Path]
    label_files: list[Path]
    labelled_files: list[Path]  # Those of the files that hold documents.
    named: list[Seed]  # Those that came with a canonical name.


def read_seed_files(given: Any, reading: Reading) -> SeedFiles:
    """Read files and folders of seeds, or take lines by label."""
    if isinstance(given, Mapping):
        return SeedFiles(seeds_from(given), [], [], [], [])
    found = seed_files(as_paths(given))
    if others := [
        p.name for p in found.skipped if p.name != coupling.FILE_NAME and p.name[0] != "."
    ]:
        logger.warning(f"Skipped {quoted(others)} among the seeds: name seed files *.txt.")
    beside = {path.with_name(coupling.FILE_NAME) for path in found.files}
    label_files = sorted(path for path in beside if path.exists())
    files = [path for path in found.files if path.name != coupling.FILE_NAME]
    labelled = [path for path in files if holds_documents(path, reading)]
    read = read_seeds([path for path in files if path not in labelled], reading.encoding)
    seeds = [seed.entry for seed in read]
    if given and not seeds and not labelled and (files or not label_files):
        raise BootieError(
            f"There are no seeds in {', '.join(map(str, as_paths(given)))}.\n"
            'Write one term, or one pattern such as "[X] was hired", on each line.'
        )
    return SeedFiles(seeds, files, label_files, labelled, [seed for seed in read if seed.canonical])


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


def documents(paths: Any, texts: Iterable[str], reading: Reading, base: Path) -> Iterator[Document]:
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
