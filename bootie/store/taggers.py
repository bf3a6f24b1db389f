"""The trained taggers. A project has at most one for terms and one for relations."""

import json
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any, NamedTuple

from sqlite_utils import Database

from bootie.store import connection

TERMS, RELATIONS = "tagger", "relation_tagger"  # Their tables.


class Sense(NamedTuple):
    """A mention to which the tagger gives another label than its term's."""

    document: int
    start: int
    end: int
    instead_of: str
    label: str


def basis(db: Database) -> str:
    """Return a digest of the lexicon, which tells whether a tagger has learned from this one."""
    sql = """
        select kind, key, label, status from standing where status != 'withdrawn'
        order by kind, key, label
    """
    return blake2b(json.dumps(db.execute(sql).fetchall()).encode(), digest_size=12).hexdigest()


def save(
    db: Database, basis: str, settings: dict[str, Any], arrays: bytes, table: str = TERMS
) -> None:
    values = [basis, json.dumps(settings, sort_keys=True), arrays]
    db.execute(f"insert into {table} values (1, ?, ?, ?)", values)


def clear(db: Database) -> None:
    for table in (TERMS, RELATIONS, "other_senses"):
        db.execute(f"delete from {table}")


def save_senses(db: Database, senses: Iterable[Sense]) -> None:
    db.conn.executemany("insert or ignore into other_senses values (?, ?, ?, ?, ?)", senses)


def read(db: Database, table: str = TERMS) -> bytes | None:
    row = db.execute(f"select arrays from {table}").fetchone()
    return row[0] if row else None


def keep_gold(db: Database, documents: Iterable[tuple[str, str]], uses_saved: bool) -> None:
    """Keep gold for the next training: the digest of each document's text, and its JSON."""
    db.execute("delete from training_gold")
    db.conn.executemany(
        "insert into training_gold"
        " values ((select digest from documents where digest = ? limit 1), ?)",
        documents,
    )
    connection.save_settings(db, {"trains_on_saved_gold": uses_saved})


def kept_gold(db: Database) -> tuple[list[str], bool]:
    """Return the documents that were kept, and whether the review page's gold goes with them."""
    documents = [row[0] for row in db.execute("select document from training_gold order by rowid")]
    return documents, connection.settings(db).get("trains_on_saved_gold", False)


def state(db: Database) -> str:
    """Say whether the tagger is "untrained", "trained" or "outdated"."""
    row = db.execute(f"select basis from {TERMS} union select basis from {RELATIONS}").fetchone()
    return "untrained" if row is None else "trained" if row[0] == basis(db) else "outdated"
