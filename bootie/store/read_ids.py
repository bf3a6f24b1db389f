"""The ids that one command has read. They are kept on disk, as there may be many millions."""

from sqlite_utils import Database


def begin(db: Database) -> None:
    db.execute("drop table if exists temp.intake")
    db.execute("create temp table intake (id text primary key, source text) without rowid")


def claim(db: Database, document_id: str, source: str) -> str | None:
    """Note an id, and return where it was first read if that was elsewhere."""
    if db.conn.execute(
        "insert or ignore into intake values (?, ?)", (document_id, source)
    ).rowcount:
        return None
    return db.execute("select source from intake where id = ?", [document_id]).fetchone()[0]


def unclaimed_rows(db: Database, path: str) -> list[int]:
    """List the documents that are known by their place in a file, and were not read again."""
    sql = """
        select number from documents
        where id > :path || ':' and id < :path || ';' and instr(source, :path || ', ') = 1
        and id not in (select id from intake)
    """
    return [row[0] for row in db.execute(sql, {"path": path})]
