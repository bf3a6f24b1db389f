"""The encoder's output, which is slow to compute and safe to throw away."""

import json
from collections.abc import Iterable, Mapping

from sqlite_utils import Database


def read(db: Database, texts: Iterable[str]) -> dict[str, bytes]:
    sql = "select text, vector from vectors where text in (select value from json_each(?))"
    return dict(db.execute(sql, [json.dumps(list(texts))]).fetchall())


def save(db: Database, vectors: Mapping[str, bytes]) -> None:
    db.conn.executemany("insert or ignore into vectors values (?, ?)", vectors.items())


def clear(db: Database) -> None:
    db.execute("delete from vectors")


def read_states(db: Database, keys: Iterable[str]) -> dict[str, bytes]:
    sql = "select key, states from states where key in (select value from json_each(?))"
    return dict(db.execute(sql, [json.dumps(list(keys))]).fetchall())


def save_states(db: Database, rows: Iterable[tuple[str, int, bytes]]) -> None:
    """Store each passage's key, document and states."""
    db.conn.executemany("insert or ignore into states values (?, ?, ?)", rows)


def clear_states(db: Database) -> None:
    db.execute("delete from states")
