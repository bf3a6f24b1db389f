"""Turning the paths that the user gave into seeds and corpus files."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from bootie import coupling
from bootie.corpus.documents import FORMATS, Reading
from bootie.corpus.files import Found, find_files
from bootie.errors import BootieError, count, quoted
from bootie.seeds import read_seeds, seed_files, seeds_from

logger = logging.getLogger(__name__)


class Inputs:
    def __init__(self, seeds: Any, corpus: Any, reading: dict[str, Any]) -> None:
        self.reading = Reading(**reading)
        found = Found() if isinstance(seeds, Mapping) else seed_files(as_paths(seeds))
        files = found.files
        if others := [
            p.name for p in found.skipped if p.name != coupling.FILE_NAME and p.name[0] != "."
        ]:
            logger.warning(f"Skipped {quoted(others)} among the seeds: name seed files *.txt.")
        beside = {path.with_name(coupling.FILE_NAME) for path in files}
        self.label_files = sorted(path for path in beside if path.exists())
        files = [path for path in files if path.name != coupling.FILE_NAME]
        if isinstance(seeds, Mapping):
            self.seeds = seeds_from(seeds)
        else:
            self.seeds = read_seeds(files, self.reading.encoding)
            if seeds and not self.seeds and (files or not self.label_files):
                raise BootieError(
                    f"There are no seeds in {', '.join(map(str, as_paths(seeds)))}.\n"
                    'Write one term, or one pattern such as "[X] was hired", on each line.'
                )

        found = find_files(as_paths(corpus), FORMATS, "--corpus")
        if found.skipped:
            names = quoted([path.name for path in found.skipped], 3)
            logger.warning(f"Skipped {count(len(found.skipped), 'file')} of other kinds: {names}.")
        # Seeds that are kept in the corpus's folder are not part of the corpus.
        taken = {path.resolve() for path in files}
        self.files = [path for path in found.files if path.resolve() not in taken]


def as_paths(given: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
