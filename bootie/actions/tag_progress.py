"""Saying how far tagging has got."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from bootie.corpus.documents import read_documents
from bootie.corpus.files import DUMP, find_files, format_of
from bootie.corpus.formats import FORMATS, Reading
from bootie.errors import BootieError

SLOW = (DUMP, ".pdf")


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
