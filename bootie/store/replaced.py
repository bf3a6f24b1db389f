"""What a new project can take from the one that it replaces, so that trying new seeds is quick."""

from itertools import zip_longest

from sqlite_utils import Database

from bootie.store import connection


def parsed_batch(old: Database, key: str) -> bytes | None:
    """Return a batch with its header, if the same text was parsed in the same way."""
    row = old.execute("select header, arrays from parses where key = ?", [key]).fetchone()
    return row and b"\n".join(row)


def take_vectors(db: Database, old: Database) -> None:
    """They are kept under the text's own words, so they may go only with the same text."""
    versions = ("encoder_version", "tokenizer_version")
    ours, theirs = ([*map(connection.settings(each).get, versions)] for each in (db, old))
    digests = (each.execute("select digest from documents order by 1") for each in (db, old))
    if ours == theirs and all(one == other for one, other in zip_longest(*digests)):
        db.conn.executemany(
            "insert into vectors values (?, ?)", old.execute("select * from vectors")
        )
