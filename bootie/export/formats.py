"""Putting an export's files in place whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from sqlite_utils import Database

from bootie.errors import BootieError
from bootie.results import Export

# A folder is replaced only if it is an earlier pipeline, with nothing else in it.
PIPELINE_FILES = {
    *(
        "bootie",
        "bootie_relations",
        "tagger.npz",
        "config.cfg",
        "meta.json",
        "tokenizer",
        "cfg",
        "vocab",
    ),
    *("key2row", "lookups.bin", "strings.json", "vectors", "vectors.cfg"),
}


FOLDERS, TRAINING_DATA = ("spacy-model", "seeds"), ("docbin", "conll")


class Request(NamedTuple):
    db: Database
    path: Path
    dev: Path | None
    dev_share: float
    untrained: bool


def export(name: str, writer: str, request: Request) -> Export:
    """`writer` is "module:function". It is imported only now, as most need spaCy."""
    dev = request.dev
    if dev and name not in TRAINING_DATA:
        raise BootieError(f"{name} is not training data.\nUse --dev with docbin or conll only.")
    if dev and (_overlap(dev.resolve(), request.path.resolve()) or not 0 < request.dev_share < 1):
        raise BootieError(
            "The data cannot be split.\nGive --dev its own file, and a share below 1."
        )
    write = resolve_name(writer)
    with ExitStack() as stack:
        path = stack.enter_context(_draft(request.path, name))
        dev = dev and stack.enter_context(_draft(dev, name))
        return write(request._replace(path=path, dev=dev))


@contextmanager
def _draft(path: Path, name: str) -> Iterator[Path]:
    """Give a path to write to, and move what is there to `path` if all goes well."""
    if path.exists() and not _is_replaceable(path, name):
        raise BootieError(
            f"{path} exists, and is not something that this export may replace.\n"
            f"Give -o a new {'folder' if name in FOLDERS else 'file'}."
        )
    if str(path) == "-" or any(folder.is_file() for folder in path.parents):
        raise BootieError(f"{path} is not a place for a file.\nGive -o a path inside a folder.")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".bootie-", dir=path.parent) as folder:
        draft = Path(folder, "new")
        yield draft
        if path.is_dir():
            path.rename(Path(folder, "old"))
        draft.replace(path)


def _overlap(first: Path, second: Path) -> bool:
    return first.is_relative_to(second) or second.is_relative_to(first)


def _is_replaceable(path: Path, name: str) -> bool:
    if path.is_dir():
        inside = {child.name for child in islice(path.rglob("*"), 100)}
        is_spare = not inside and path.resolve() != Path.cwd()
        is_pipeline = name == "spacy-model" and "tagger.npz" in inside and inside <= PIPELINE_FILES
        return name in FOLDERS and (is_spare or is_pipeline)
    if name in FOLDERS or not path.is_file() or path.name.endswith(("-wal", "-shm")):
        return False
    with path.open("rb") as file:
        return file.read(15) != b"SQLite format 3"
