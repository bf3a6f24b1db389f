"""The extractors that each iteration trained, and the classes and values that it gave articles."""

import json
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from sqlite_utils import Database

from bootie.entries import ACCEPTED
from bootie.results import Filled
from bootie.store.log import LATEST


def fields(db: Database) -> list[tuple[str, str, str, str]]:
    """Return each document's id, source and meta, with "" in place of its text."""
    return db.execute("select id, '', source, meta from documents order by id").fetchall()


def save_extractors(
    db: Database, iteration_id: int, examples: dict[str, int], arrays: bytes
) -> None:
    values = [iteration_id, _basis(db), json.dumps(examples, sort_keys=True), arrays]
    db.execute("insert into extractors values (?, ?, ?, ?)", values)


def mark_outdated(db: Database) -> None:
    db.execute("update extractors set basis = ''")


def read_extractors(db: Database) -> bytes | None:
    row = db.execute(f"select arrays from extractors where {LATEST}").fetchone()
    return row[0] if row else None


def examples(db: Database) -> dict[str, int]:
    """Return how many of each attribute's known values were found in their articles."""
    row = db.execute(f"select examples from extractors where {LATEST}").fetchone()
    return json.loads(row[0]) if row else {}


def state(db: Database) -> str:
    """Say whether the extractors are "untrained", "trained" or "outdated"."""
    if db.execute("select 1 from iterations").fetchone() is None:
        return "untrained"
    row = db.execute(f"select basis from extractors where {LATEST}").fetchone()
    return "trained" if row and row[0] == _basis(db) else "outdated"


def save_filled(db: Database, iteration_id: int, articles: Iterable[tuple[int, Filled]]) -> None:
    """Store the class and values of some articles, each given with its document's number."""
    for number, article in articles:
        key = {"iteration": iteration_id, "document": number}
        db.execute(
            "insert into article_classes values (?, ?, ?, ?)",
            [*key.values(), article.infobox or "", article.infobox_from],
        )
        db.conn.executemany(
            "insert into attribute_values values"
            " (:iteration, :document, :name, :value, :score, :sentence, :start, :end)",
            (
                key | {"name": name, "value": value} | article.evidence[name]
                for name, value in article.attributes.items()
            ),
        )


def rows(db: Database, document: str | None = None) -> list[dict[str, Any]]:
    sql = "select * from attributes where :id is null or document = :id"
    return list(db.query(sql, {"id": document}))


def save_decision(db: Database, batch: int, row: dict[str, Any], status: str) -> None:
    """Accept or reject a row of the `attributes` view."""
    sql = """
        insert into value_decisions
        select :batch, number, :name, :value, :sentence, :start_char, :end_char, :infobox,
        :iteration, :status, 0 from documents where id = :document
    """
    db.execute(sql, row | {"batch": batch, "status": status})


def accepted(db: Database) -> list[tuple[int, str, str, str | None]]:
    """Return the document's number, name, value and class of each accepted value."""
    sql = "select document, name, value, infobox from decided_values where status = ? order by 1, 2"
    return db.execute(sql, [ACCEPTED]).fetchall()


def classes(db: Database) -> dict[str, tuple[str, str]]:
    """Return each article's class and where that came from, by its id."""
    sql = f"""
        select documents.id, infobox, infobox_from
        from article_classes join documents on number = document where {LATEST}
    """
    return {row[0]: row[1:] for row in db.execute(sql)}


def filled_counts(db: Database) -> dict[tuple[str, str], int]:
    """Count the filled values by class and attribute."""
    sql = "select coalesce(infobox, ''), name, count(*) from attributes group by 1, 2"
    return {(infobox, name): number for infobox, name, number in db.execute(sql)}


def _basis(db: Database) -> str:
    """Return a digest of the articles, which tells whether extractors have learned from these."""
    digest = blake2b(digest_size=12)
    for row in db.execute("select digest || meta from documents order by digest, meta"):
        digest.update(row[0].encode())
    for row in accepted(db):
        digest.update(repr(row).encode())
    return digest.hexdigest()
