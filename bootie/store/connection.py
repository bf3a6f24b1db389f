"""Making, opening and locking the project file."""

import glob
import json
import logging
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from bootie.errors import BootieError
from bootie.labels import Coupling
from bootie.store import schema

APPLICATION_ID = 0x626F6F74  # "boot", in the SQLite header.
SECONDS_TO_WAIT = 20
DRAFT_PREFIX = ".bootie-"

_FAULTS = {
    sqlite3.SQLITE_BUSY: "is being changed by another program.\nTry again when that has finished.",
    sqlite3.SQLITE_FULL: "cannot grow, as the disk is full.\nFree some space and try again.",
    sqlite3.SQLITE_IOERR: "cannot be read or written.\nCheck that the disk has room, and retry.",
    sqlite3.SQLITE_READONLY: "is read-only.\nWork on a copy, in a folder that you can write to.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened.\nCheck its permissions and its folder's.",
    sqlite3.SQLITE_CORRUPT: "is damaged.\nRestore it from a backup.",
    sqlite3.SQLITE_NOTADB: "is not a bootie project.\nName another file with --db.",
}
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


def open_project(path: Path) -> Database:
    """Open a project and bring its schema up to date. No other file is made or changed."""
    if not path.exists():
        raise BootieError(
            f'There is no project at {path}.\nMake one with "bootie init", or name it with --db.'
        )
    with explaining_faults(path), ExitStack() as on_fault:
        db = on_fault.enter_context(closing(_connect(path, "rw")))
        if db.execute("pragma application_id").fetchone()[0] != APPLICATION_ID:
            raise BootieError(f"{path} {_FAULTS[sqlite3.SQLITE_NOTADB]}")
        if (stored := schema.format_of(db)) > schema.FORMAT:
            raise BootieError(f"{path} was written by a newer bootie.\nUpgrade bootie to open it.")
        if stored < schema.FORMAT:
            schema.upgrade(db)
        on_fault.pop_all()
    return db


@contextmanager
def creating(path: Path, replace: bool) -> Iterator[Database]:
    """Build a project out of sight, and put it at `path` only if all goes well.

    One that it replaces is first copied aside, if the user has worked on it.
    """
    if path.exists():
        # Not even --force overwrites a file that is something else.
        open_project(path).close()
        if not replace:
            raise _already_exists(path)
    if not path.parent.is_dir():
        raise BootieError(f"There is no folder {path.parent}.\nMake it, or correct --db.")
    erase_drafts(path)
    with (
        explaining_faults(path),
        tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=path.parent) as folder,
    ):
        draft = Path(folder, path.name)
        db = _connect(draft, "rwc")
        with closing(db):
            # The lock is held to the end, and tells a live draft from an abandoned one.
            db.execute("pragma locking_mode = exclusive")
            db.execute(f"pragma application_id = {APPLICATION_ID}")
            schema.upgrade(db)
            with db.atomic():
                yield db
            # With a write-ahead log, readers never wait for a writer.
            db.enable_wal()
            if path.exists():
                if not replace:
                    raise _already_exists(path)
                with closing(open_project(path)) as old:
                    with transaction(old, path, writes=True):
                        pass  # A backup would wait for another writer without end.
                    keep_if_worked_on(old, path)
                    db.conn.backup(old.conn)
                return
        # A killed run may have left its log beside a project that was then deleted.
        for suffix in ("-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        draft.replace(path)


@contextmanager
def transaction(db: Database, path: Path, *, writes: bool) -> Iterator[None]:
    """See one state of the project throughout, and change all or nothing."""
    with explaining_faults(path):
        # The lock comes first, so that a writer never acts on what another has since changed.
        db.execute("begin immediate" if writes else "begin")
        try:
            yield
            db.execute("commit")
        finally:
            # After Ctrl-C this may run only once the connection is closed, which also rolls back.
            with suppress(sqlite3.ProgrammingError):
                db.conn.rollback()


@contextmanager
def explaining_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error) as error:  # SQLite cannot check a stored array.
        raise BootieError(f"{path} {_FAULTS[sqlite3.SQLITE_CORRUPT]}") from error
    except sqlite3.DatabaseError as error:
        fault = _FAULTS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if fault is None:
            raise
        raise BootieError(f"{path} {fault}") from error


def data_version(db: Database) -> int:
    """Return a number that changes whenever another connection writes."""
    return db.execute("pragma data_version").fetchone()[0]


def erase_log(db: Database) -> None:
    """Empty the write-ahead log, which may still hold deleted text."""
    db.execute("pragma wal_checkpoint(truncate)")


def erase_drafts(path: Path) -> None:
    """Delete what any killed `creating` left of this project, as it holds the corpus's text."""
    for folder in path.parent.glob(f"{DRAFT_PREFIX}*"):
        uri = f"{(folder / path.name).resolve().as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(uri, uri=True, timeout=0)) as draft:
                draft.execute("begin exclusive")
        except sqlite3.OperationalError:
            continue  # It is still being written, or is some other file's.
        except sqlite3.DatabaseError:
            pass  # The crash damaged it.
        shutil.rmtree(folder, ignore_errors=True)


def settings(db: Database) -> dict[str, Any]:
    return {name: json.loads(value) for name, value in db.execute("select * from settings")}


def task(db: Database) -> str:
    return settings(db).get("task", "terms")


def copy(db: Database, path: Path) -> None:
    with closing(sqlite3.connect(path)) as target:
        db.conn.backup(target)


def coupling(db: Database) -> Coupling:
    return Coupling(settings(db).get("labels", {}))


def save_settings(db: Database, values: dict[str, Any]) -> None:
    rows = [(name, json.dumps(value)) for name, value in values.items()]
    db.conn.executemany("insert or replace into settings values (?, ?)", rows)


def delete_settings(db: Database, names: list[str]) -> None:
    db.conn.executemany("delete from settings where name = ?", zip(names))


def _connect(path: Path, mode: str) -> Database:
    uri = f"{path.resolve().as_uri()}?mode={mode}"
    with ExitStack() as on_fault:
        connection = sqlite3.connect(uri, uri=True, timeout=SECONDS_TO_WAIT)
        db = Database(on_fault.enter_context(closing(connection)), execute_plugins=False)
        db.execute("pragma foreign_keys = on")
        db.execute("pragma secure_delete = on")
        on_fault.pop_all()
    return db


def _already_exists(path: Path) -> BootieError:
    return BootieError(
        f'{path} is already a project.\nCarry on with "bootie iterate" or "bootie add", '
        "name another with --db, or replace it with --force."
    )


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


def backups_of(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"{glob.escape(path.stem)}.before-*{glob.escape(path.suffix)}"))
