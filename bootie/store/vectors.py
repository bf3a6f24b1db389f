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
