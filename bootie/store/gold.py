"""The passages that the user corrected. A document's row holds a JSON list of them."""

import json
from typing import Any

from sqlite_utils import Database

Passage = dict[str, Any]  # Its start and end, and its spans and relations.


def passages(db: Database, document: int) -> list[Passage]:
    row = db.execute("select spans from gold where document = ?", [document]).fetchone()
    return json.loads(row[0]) if row else []


def save(db: Database, document: int, corrected: list[Passage]) -> None:
    db.execute("delete from gold where document = ?", [document])
    if corrected:
        db.execute("insert into gold values (?, ?)", [document, json.dumps(corrected)])


def documents(db: Database) -> list[tuple[str, str, list[Passage]]]:
    """Return the id, text and passages of each document that has any, even if it was replaced."""
    sql = """
        select id, text, spans from gold join documents on number = document
        union all select id, text, gold from replaced_documents where gold is not null order by id
    """
    return [(id_, text, json.loads(saved)) for id_, text, saved in db.execute(sql)]


def labels(db: Database) -> set[str]:
    sql = """
        select distinct json_extract(span.value, '$[2]') from gold, json_each(spans) as passage,
        json_each(passage.value, '$.spans') as span
    """
    return {label for (label,) in db.execute(sql) if label}


def count(db: Database) -> int:
    sql = "select (select count(*) from gold) + count(gold) from replaced_documents"
    return db.execute(sql).fetchone()[0]
