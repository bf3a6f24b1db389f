"""The formats, and putting their files in place whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from bootie.errors import BootieError, no_seeds, quoted
from bootie.results import Export
from bootie.store import connection, reports, tagger


class Request(NamedTuple):
    db: Database
    path: Path
    dev: Path | None
    dev_share: float
    untrained: bool


class Format(NamedTuple):
    writer: str  # Imported only when it is wanted, as most need spaCy.
    is_folder: bool = False
    can_split: bool = False
    for_items: str | None = None  # The writer for topics and senses, if they have the format.
    for_attributes: str | None = None
    for_pairs: str | None = None  # It takes the place of `writer` in a project with relations.

    def writer_for(self, task: str, has_relations: bool = False) -> str | None:
        if has_relations and self.for_pairs:
            return self.for_pairs
        return {"terms": self.writer, "attributes": self.for_attributes}.get(task, self.for_items)


FORMATS = {
    "spacy-patterns": Format(
        "entity_ruler.write_patterns", for_items="entity_ruler.write_patterns"
    ),
    "spacy-model": Format("pipeline.write_pipeline", is_folder=True),
    "docbin": Format("training_data.write_docbin", can_split=True, for_items="labels.write_docbin"),
    "conll": Format("training_data.write_conll", can_split=True),
    "csv": Format(
        "lexicon.write_table",
        for_items="labels.write_table",
        for_attributes="attributes.write_table",
        for_pairs="pairs.write_table",
    ),
    "jsonl": Format(
        "lexicon.write_json_lines",
        for_items="labels.write_json_lines",
        for_attributes="attributes.write_articles",
        for_pairs="pairs.write_json_lines",
    ),
    "graphml": Format("pairs.write_graph"),
    "seeds": Format("lexicon.write_seeds", is_folder=True, for_items="lexicon.write_seeds"),
}
# A folder is replaced only if it is an earlier pipeline, with nothing else in it.
PIPELINE_FILES = {
    *("bootie", "tagger.npz", "config.cfg", "meta.json", "tokenizer", "cfg", "vocab"),
    *("key2row", "lookups.bin", "strings.json", "vectors", "vectors.cfg"),
}


def export(name: str, request: Request) -> Export:
    if name not in FORMATS:
        raise BootieError(f'"{name}" is not a format.\nChoose from {quoted(list(FORMATS), 20)}.')
    form, dev = FORMATS[name], request.dev
    if dev and not form.can_split:
        raise BootieError(f"{name} is not training data.\nUse --dev with docbin or conll only.")
    if dev and (_overlap(dev.resolve(), request.path.resolve()) or not 0 < request.dev_share < 1):
        raise BootieError(
            "The data cannot be split.\nGive --dev its own file, and a share below 1."
        )
    task = connection.task(request.db)
    is_empty = not reports.labels(request.db) and tagger.state(request.db) == "untrained"
    if is_empty and task != "attributes":
        raise no_seeds()
    if not (writer := form.writer_for(task, bool(reports.relations(request.db)))):
        others = [other for other in FORMATS if FORMATS[other].writer_for(task)]
        cause = "is not for attributes" if task == "attributes" else "is only for terms"
        raise BootieError(f"{name} {cause}.\nChoose from {quoted(others)}.")
    module, function = writer.split(".")
    write = getattr(import_module(f"bootie.export.{module}"), function)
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
            f"Give -o a new {'folder' if FORMATS[name].is_folder else 'file'}."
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
        return FORMATS[name].is_folder and (is_spare or is_pipeline)
    if FORMATS[name].is_folder or not path.is_file() or path.name.endswith(("-wal", "-shm")):
        return False
    with path.open("rb") as file:
        return file.read(15) != b"SQLite format 3"
