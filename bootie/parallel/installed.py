"""Telling whether two runs, or two machines, would make the same of a batch."""

import json
from collections.abc import Iterable
from hashlib import blake2b, file_digest
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

Versions = dict[str, str | None]

_PACKAGE = Path(__file__).parent.parent


def installed(model: str | None) -> Versions:
    """Give the version of all that a result depends on, or None for what is missing.

    Code and weights can change under one version number, so each comes with a digest of its files.
    spaCy is not imported for this.
    """
    found: Versions = {
        "bootie": f"{version('bootie')} ({_digest(_PACKAGE.rglob('*.py'))})",
        "spaCy": version("spacy"),
    }
    if model and not model.startswith("blank:"):
        found[model] = _model_version(model)
    return found


def located(model: str) -> str:
    """A folder must still be found when bootie is run from somewhere else."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model


def _model_version(model: str) -> str | None:
    package = find_spec(model) if model.isidentifier() else None
    folder = Path(package.origin).parent if package and package.origin else Path(model)
    try:
        number = json.loads((folder / "meta.json").read_bytes()).get("version")
    except OSError, ValueError:
        return None
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return f"{number} ({_digest(files)})"


def _digest(files: Iterable[Path]) -> str:
    digest = blake2b(digest_size=6)
    for path in sorted(files, key=Path.as_posix):
        with path.open("rb") as file:
            digest.update(file_digest(file, "sha256").digest())
    return digest.hexdigest()
