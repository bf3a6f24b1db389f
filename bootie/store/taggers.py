"""The trained tagger. A project has at most one."""

import json
from hashlib import blake2b
from typing import Any

from sqlite_utils import Database


def basis(db: Database) -> str:
    """Return a digest of the lexicon, which tells whether a tagger has learned from this one."""
    sql = """
        select kind, key, label, status from standing where status != 'withdrawn'
        order by kind, key, label
    """
    return blake2b(json.dumps(db.execute(sql).fetchall()).encode(), digest_size=12).hexdigest()


def save(db: Database, basis: str, settings: dict[str, Any], arrays: bytes) -> None:
    values = [basis, json.dumps(settings, sort_keys=True), arrays]
    db.execute("insert or replace into tagger values (1, ?, ?, ?)", values)


def read(db: Database) -> bytes | None:
    row = db.execute("select arrays from tagger").fetchone()
    return row[0] if row else None


def used_gold(db: Database) -> bool:
    return (
        db.execute("select 1 from tagger where json_extract(settings, '$.gold')").fetchone()
        is not None
    )


def state(db: Database) -> str:
    """Say whether the tagger is "untrained", "trained" or "outdated"."""
    row = db.execute("select basis from tagger").fetchone()
    return "untrained" if row is None else "trained" if row[0] == basis(db) else "outdated"
