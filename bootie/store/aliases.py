"""Which terms name one thing, as the user has said."""

from collections.abc import Iterable

from sqlite_utils import Database

from bootie.store.reports import Row

Alias = tuple[str, str, str, bool]  # A term's key and text, a name, and whether they are the same.


def save(db: Database, batch: int, aliases: Iterable[Alias]) -> None:
    sql = "insert into aliases (batch, key, text, canonical, is_same) values (?, ?, ?, ?, ?)"
    db.conn.executemany(sql, ((batch, *alias) for alias in aliases))


def canonical_names(db: Database) -> dict[str, tuple[str, str]]:
    """Return the text and canonical name of each term that has one, by its key."""
    return {key: (text, name) for key, text, name in db.execute("select * from canonical_names")}


def history(db: Database, key: str) -> list[tuple[int, str]]:
    """Return the canonical names that a term has had, in order, each with its place in the log."""
    sql = "select id, canonical from aliases where key = ? and is_same and not undone order by id"
    return db.execute(sql, [key]).fetchall()


def kept_apart(db: Database) -> list[tuple[str, str]]:
    return db.execute(
        "select text, canonical from aliases where not is_same and not undone"
    ).fetchall()


def named_things(db: Database) -> list[tuple[str, str, str, int]]:
    """Return the key, text, label and mentions of each held term, and of the held pairs' terms."""
    sql = """
        with held as (select * from keyed_pairs where status in ('seed', 'accepted', 'promoted'))
        select key, text, label, (select count(*) from mention_spans where key = standing.key)
        from standing where kind = 'term' and status in ('seed', 'accepted', 'promoted')
        union all select head_key, min(head), label, sum(mentions) from held group by 1, 3
        union all select tail_key, min(tail), label, sum(mentions) from held group by 1, 3
    """
    return db.execute(sql).fetchall()


def is_defined(db: Database, key: str, short: str) -> bool:
    """Say whether the text has a term with a short form in brackets straight after it."""
    sql = """
        select 1 from mention_spans as m join sentences as s on s.id = m.sentence
        where key = ? and instr(substr(text, m.end_char - s.start_char + 1, 20), '(' || ?) in (1, 2)
    """
    return db.execute(sql, [key, short]).fetchone() is not None


def share_with(db: Database, key: str, other: str) -> float:
    """Return the share of a term's documents that have another term too, or 1 if it has none."""
    sql = """
        select coalesce(avg(document in (select document from mention_spans where key = ?)), 1)
        from (select distinct document from mention_spans where key = ?)
    """
    return db.execute(sql, [other, key]).fetchone()[0]


def merged_terms(db: Database, label: str | None) -> list[Row]:
    return list(db.query("select * from merged_terms where :l is null or label = :l", {"l": label}))


def merged_pairs(db: Database, label: str | None) -> list[Row]:
    return list(db.query("select * from merged_pairs where :l is null or label = :l", {"l": label}))
