"""The user's work on documents that were replaced. It comes back if their text does."""

import json
from itertools import count

from sqlite_utils import Database

from bootie.store import texts

_VALUE = "name, value, sentence, start_char, end_char, infobox, iteration, status"
_ON_DOCUMENT = "kind = 'document' and not undone"


def digests_decided_on(db: Database) -> set[str]:
    sql = f"""
        select substr(key, 1, 24) from standing where kind = 'document'
        union select substr(key, 1, 24) from verdicts where {_ON_DOCUMENT}
    """
    return {digest for (digest,) in db.execute(sql)}


def set_aside(db: Database, number: int, document_id: str, decided: set[str]) -> str | None:
    """Keep a document that the user has worked on, and return the id that it is kept under."""
    sql = """
        select text, source, digest, spans from documents left join gold on document = number
        where number = ?
    """
    text, source, digest, gold = db.execute(sql, [number]).fetchone()
    sql = f"select {_VALUE} from decided_values where document = ?"
    values = db.execute(sql, [number]).fetchall()
    if not (gold or values or digest in decided):
        return None
    names = (f"{document_id} (replaced {version})" for version in count(1))
    name = next(name for name in names if not is_replaced(db, name))
    row = [name, text, source, digest, gold, json.dumps(values)]
    db.execute("insert into replaced_documents values (?, ?, ?, ?, ?, ?)", row)
    return name


def restore_work(db: Database) -> None:
    """Give kept work to the documents that have its text and no gold of their own."""
    sql = """
        select kept.id, min(number), gold, value_decisions
        from replaced_documents as kept cross join documents using (digest)
        where gold is null or number not in (select document from gold) group by digest
    """
    for name, number, gold, values in db.execute(sql).fetchall():
        if gold:
            db.execute("insert into gold values (?, ?)", [number, gold])
        db.conn.executemany(
            f"insert into value_decisions (batch, document, {_VALUE})"
            " values (0, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ([number, *value] for value in json.loads(values)),
        )
        erase_replaced(db, name)
    # A decision is tied to a text, but shows the id that the text has.
    db.execute(f"""
        update decisions set text = coalesce(
            (select min(id) from documents where digest = substr(key, 1, 24)),
            (select min(id) from replaced_documents where digest = substr(key, 1, 24)),
            text
        ) where {_ON_DOCUMENT} and not exists (
            select 1 from documents where id = decisions.text and digest = substr(key, 1, 24)
        )
    """)


def is_replaced(db: Database, name: str) -> bool:
    return bool(db.execute("select 1 from replaced_documents where id = ?", [name]).fetchone())


def replaced_ids(db: Database, path: str | None = None) -> list[str]:
    """List the kept documents' ids: all, or those that were read from a file or folder."""
    rows = db.execute("select id, source from replaced_documents order by id")
    return [name for name, source in rows if path is None or texts.is_under(source, path)]


def erase_replaced(db: Database, name: str) -> None:
    db.execute("delete from replaced_documents where id = ?", [name])
