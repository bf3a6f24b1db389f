"""The labels that each iteration gave to documents, or to occurrences of a word."""

from collections.abc import Iterable
from typing import Any

from sqlite_utils import Database

from bootie.store.log import LATEST

Place = tuple[int, int, int]  # A document's number, and a start and end in it.


def save(db: Database, iteration_id: int, rows: Iterable[tuple[Any, ...]]) -> None:
    """Store places, each with its label, its score and the iteration that first gave that label."""
    values = sorted((iteration_id, *row) for row in rows)
    db.conn.executemany("insert into labellings values (?, ?, ?, ?, ?, ?, ?)", values)


def latest(db: Database) -> dict[Place, tuple[str, int]]:
    sql = f"select document, start_char, end_char, label, since from labellings where {LATEST}"
    return {(row[0], row[1], row[2]): (row[3], row[4]) for row in db.execute(sql)}


def rows(db: Database, document: str | None = None) -> list[dict[str, Any]]:
    sql = """
        select * from document_labels where :id is null or document = :id
        order by document, start_char
    """
    return list(db.query(sql, {"id": document}))


def counts(db: Database) -> dict[str, int]:
    return dict(db.execute("select label, count(*) from document_labels group by label").fetchall())
