"""Matching what one command reads with the documents that are stored.

Its lists are temporary tables, as there may be many millions of documents. A document is *leaving*
from the moment that its file no longer seems to have it. It is deleted only at the end, as its text
may yet turn up in another row or file.
"""

from collections.abc import Iterator
from typing import NamedTuple

from sqlite_utils import Database

from bootie.store import texts

_TABLES = {
    "read_ids": "(id text primary key, source text) without rowid",
    "leaving": "(number integer primary key, id text, digest text)",
    "alike": "(digest text, meta text, number integer, primary key (digest, meta, number))",
    "compared": "(digest text primary key) without rowid",
}
_STORED = "select number, id, source, digest, meta from documents"


class Stored(NamedTuple):
    number: int
    id: str
    source: str
    digest: str
    meta: str

    @property
    def file(self) -> str:
        return texts.file_of(self.source)


def begin(db: Database) -> None:
    for name, columns in _TABLES.items():
        db.execute(f"drop table if exists temp.{name}")
        db.execute(f"create temp table {name} {columns}")
    db.execute("create index temp.leaving_by_digest on leaving (digest)")


def begin_file(db: Database, file: str) -> None:
    """Let go of the file's rows that have no ids of their own, since they may have shifted."""
    for name in ("read_ids", "alike", "compared"):
        db.conn.execute(f"delete from {name}")
    db.conn.execute("delete from copies where file = ?", [file])
    sql = """
        select number from documents
        where id > :file || ':' and id < :file || ';' and instr(source, :file || ', ') = 1
    """
    for (number,) in db.conn.execute(sql, {"file": file}).fetchall():
        let_go(db, number)


def claim(db: Database, document_id: str, source: str) -> str | None:
    """Note an id, and return where the file first had it if that was elsewhere."""
    sql = "insert or ignore into read_ids values (?, ?)"
    if db.conn.execute(sql, (document_id, source)).rowcount:
        return None
    return db.execute("select source from read_ids where id = ?", [document_id]).fetchone()[0]


def with_id(db: Database, document_id: str) -> Stored | None:
    row = db.conn.execute(f"{_STORED} where id = ?", [document_id]).fetchone()
    return row and Stored(*row)


def let_go(db: Database, number: int) -> None:
    """Mark a document as leaving, and free its id: a blob equals no text."""
    sql = "insert into leaving select number, id, digest from documents where number = ?"
    db.conn.execute(sql, [number])
    db.conn.execute("update documents set id = cast(number as blob) where number = ?", [number])


def take_back(db: Database, digest: str) -> Stored | None:
    """Keep the first of the leaving documents that have some text."""
    sql = """
        delete from leaving where number = (select min(number) from leaving where digest = ?)
        returning number
    """
    return _stored(db, db.conn.execute(sql, [digest]).fetchone())


def same_record(db: Database, document_id: str, digest: str, last: int) -> Stored | None:
    """Find some text under an id, or under that id and a file's name, up to a `last` number."""
    sql = f"""
        {_STORED} where (id = :id or id > :id || ' (' and id < :id || ' )')
        and +digest = :digest and +number <= :last
    """
    row = db.conn.execute(sql, {"id": document_id, "digest": digest, "last": last}).fetchone()
    return row and Stored(*row)


def same_row(db: Database, file: str, digest: str, meta: str, last: int) -> Stored | None:
    """Find some text and fields that came from another file. Each answers only once for a file."""
    if db.conn.execute("insert or ignore into compared values (?)", [digest]).rowcount:
        sql = """
            insert into alike select digest, meta, number from documents
            where digest = :digest and number <= :last
            and source != :file and instr(source, :file || ', ') != 1
            and number not in (select number from leaving)
        """
        db.conn.execute(sql, {"digest": digest, "last": last, "file": file})
    sql = """
        delete from alike where rowid = (select rowid from alike where digest = ? and meta = ?)
        returning number
    """
    return _stored(db, db.conn.execute(sql, [digest, meta]).fetchone())


def leaving(db: Database) -> Iterator[tuple[int, str]]:
    """Give the number and former id of each document that nothing has taken back."""
    return iter(db.execute("select number, id from leaving").fetchall())


def save_copy(db: Database, number: int, document_id: str, source: str) -> None:
    """Note that another file has a stored document too."""
    values = [texts.file_of(source), number, document_id, source]
    db.conn.execute("insert or replace into copies values (?, ?, ?, ?)", values)


def forget_copies(db: Database, path: str) -> int:
    """Forget that a file, or those in a folder, had copies. Return how many they had."""
    sql = """
        delete from copies
        where file = :path or instr(file, :path || '/') = 1 or :path = '.' and file not like '../%'
    """
    return db.execute(sql, {"path": path}).rowcount


def hand_over(db: Database, number: int) -> bool:
    """Let a document belong to another file that has it, and say whether there is one."""
    sql = """
        delete from copies where document = :number and file = (
            select min(file) from copies
            where document = :number and id not in (select id from documents)
        ) returning id, source
    """
    if copy := db.conn.execute(sql, {"number": number}).fetchone():
        db.conn.execute("update documents set id = ?, source = ? where number = ?", [*copy, number])
    return copy is not None


def _stored(db: Database, number: tuple[int] | None) -> Stored | None:
    return number and Stored(*db.conn.execute(f"{_STORED} where number = ?", number).fetchone())
