"""Turning the paths that the user gave into seeds and corpus files."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from bootie import coupling
from bootie.corpus.documents import FORMATS, Reading, document_from, read_documents
from bootie.corpus.files import find_files
from bootie.entries import Entry
from bootie.errors import BootieError, count, quoted
from bootie.seeds import read_seeds, seed_files, seeds_from

logger = logging.getLogger(__name__)


class SeedFiles(NamedTuple):
    seeds: list[Entry]
    files: list[Path]
    label_files: list[Path]


def read_seed_files(given: Any, encoding: str) -> SeedFiles:
    """Read files and folders of seeds, or take lines by label."""
    if isinstance(given, Mapping):
        return SeedFiles(seeds_from(given), [], [])
    found = seed_files(as_paths(given))
    if others := [
        p.name for p in found.skipped if p.name != coupling.FILE_NAME and p.name[0] != "."
    ]:
        logger.warning(f"Skipped {quoted(others)} among the seeds: name seed files *.txt.")
    beside = {path.with_name(coupling.FILE_NAME) for path in found.files}
    label_files = sorted(path for path in beside if path.exists())
    files = [path for path in found.files if path.name != coupling.FILE_NAME]
    seeds = read_seeds(files, encoding)
    if given and not seeds and (files or not label_files):
        raise BootieError(
            f"There are no seeds in {', '.join(map(str, as_paths(given)))}.\n"
            'Write one term, or one pattern such as "[X] was hired", on each line.'
        )
    return SeedFiles(seeds, files, label_files)


def corpus_files(given: Any, seeds: Iterable[Path] = (), taker: str = "--corpus") -> list[Path]:
    """List the files to read. Seeds that are kept in the corpus's folder are not among them."""
    found = find_files(as_paths(given), FORMATS, taker)
    if found.skipped:
        names = quoted([path.name for path in found.skipped], 3)
        logger.warning(f"Skipped {count(len(found.skipped), 'file')} of other kinds: {names}.")
    taken = {path.resolve() for path in seeds}
    return [path for path in found.files if path.resolve() not in taken]


def documents(
    paths: Any, texts: Iterable[str], reading: Reading, base: Path
) -> Iterator[tuple[str, str]]:
    """Give the id and text of each document in some files, and then number some more texts."""
    files = corpus_files(paths, taker='"bootie tag"')
    if paths and not files:
        raise BootieError(
            f"There is no text in {', '.join(map(str, as_paths(paths)))}.\n"
            f"Give a file or folder of {', '.join(FORMATS)}."
        )
    read = (each[:2] for path in files for each in read_documents(path, reading, base))
    numbered = enumerate([texts] if isinstance(texts, str) else texts, 1)
    given = (document_from({"text": text}, Reading(), str(n), "")[:2] for n, text in numbered)
    return chain(read, given)


def as_paths(given: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
