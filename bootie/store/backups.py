"""Copies of the projects that `init --force` replaced."""

import glob
import logging
import shutil
from itertools import count
from pathlib import Path

from sqlite_utils import Database

# The first seeds, in batch 0, are in the user's own files.
_WORK = """
    select 1 from gold
    union all select 1 from replaced_documents
    union all select 1 from value_decisions where not undone
    union all select 1 from verdicts where not undone
    union all select 1 from decisions where batch and not undone
    union all select 1 from aliases where batch and not undone
"""

logger = logging.getLogger(__name__)


def keep_if_worked_on(db: Database, path: Path) -> None:
    if not db.execute(f"{_WORK} limit 1").fetchall():
        return
    names = (path.with_stem(f"{path.stem}.before-{number}") for number in count(1))
    backup = next(name for name in names if not name.exists())
    # It holds the same text, so it is no more widely readable than the project.
    backup.touch()
    shutil.copymode(path, backup)
    db.execute("vacuum into ?", [str(backup)])
    logger.warning(f"The old project had gold or decisions of yours, so it is kept as {backup}.")


def of(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"{glob.escape(path.stem)}.before-*{glob.escape(path.suffix)}"))
