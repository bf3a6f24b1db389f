"""The mentions of terms and pairs, and which batches of the parse have been searched for what."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from bootie.entries import Entry
from bootie.store.texts import Place, save_sentences

Stated = tuple[str, str, str, Place, Place]  # A pair's key and label, a pattern, a head and a tail.

_LEFT_OUT = "(select parse from batches where is_left_out)"


class Batch(NamedTuple):
    id: int
    stored_bytes: int
    tokens: int | None  # None until it has been indexed.
    seed_rank: int | None  # See `actions/sample.py`.
    is_left_out: int


def batches(db: Database) -> list[Batch]:
    sql = """
        select id, length(arrays), tokens, seed_rank, coalesce(is_left_out, 0)
        from parses left join batches on parse = id order by id
    """
    return [Batch(*row) for row in db.execute(sql)]


def left_out(db: Database) -> list[int]:
    """List the batches that are not learned from."""
    return [row[0] for row in db.execute(f"select * from {_LEFT_OUT} order by 1")]


def sample_size(db: Database) -> tuple[int, int] | None:
    """Count the tokens that are learned from, and all tokens, if the two differ."""
    sql = "select sum(tokens * (not is_left_out)), sum(tokens) from batches"
    learned, total = db.execute(sql).fetchone()
    return (learned, total) if learned != total else None


def save_sizes(db: Database, tokens: Mapping[int, int]) -> None:
    sql = "insert into batches (parse, tokens) values (?, ?) on conflict do update set tokens = ?"
    db.conn.executemany(sql, ((batch, size, size) for batch, size in tokens.items()))


def lower_seed_ranks(db: Database, ranks: Mapping[int, int]) -> None:
    sql = "update batches set seed_rank = min(:rank, coalesce(seed_rank, :rank)) where parse = :id"
    db.conn.executemany(sql, ({"id": batch, "rank": rank} for batch, rank in ranks.items()))


def leave_out(db: Database, ids: Iterable[int]) -> None:
    db.execute("update batches set is_left_out = 0")
    db.conn.executemany("update batches set is_left_out = 1 where parse = ?", zip(ids))


def indexed(db: Database) -> set[tuple[str, str, str]]:
    """Return the kinds, keys and labels that the mentions were last brought up to date with."""
    return set(db.execute("select * from indexed"))


def save_indexed(db: Database, rows: Iterable[tuple[str, str, str]]) -> None:
    db.execute("delete from indexed")
    db.conn.executemany("insert into indexed values (?, ?, ?)", rows)


def mentioned(db: Database) -> set[str]:
    return {row[0] for row in db.execute("select distinct key from mention_spans")}


def occurs_outside_sample(db: Database, entry: Entry) -> bool:
    table = "mention_spans" if entry.kind == "term" else "pair_spans"
    sql = f"select 1 from {table} where key = ? and batch in {_LEFT_OUT}"
    return db.execute(sql, [entry.key]).fetchone() is not None


def insert_mentions(db: Database, keys: Iterable[str], places: Sequence[Place]) -> None:
    rows = zip(keys, places, save_sentences(db, places), strict=True)
    db.conn.executemany(
        "insert into mention_spans values (?, ?, ?, ?, ?, ?)",
        sorted((key, *place[:3], sentence, place.batch) for key, place, sentence in rows),
    )


def delete_mentions(db: Database, keys: Iterable[str], places: Iterable[Place]) -> None:
    rows = ((key, place.document, place.start) for key, place in zip(keys, places, strict=True))
    db.conn.executemany(
        "delete from mention_spans where key = ? and document = ? and start_char = ?", rows
    )


def insert_statements(db: Database, stated: Sequence[Stated]) -> None:
    sentences = save_sentences(db, [head for *_, head, _ in stated])
    db.conn.executemany(
        "insert into pair_spans values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (key, label, pattern, sentence, head.start, head.end, tail.start, tail.end, head.batch)
            for (key, label, pattern, head, tail), sentence in zip(stated, sentences, strict=True)
        ),
    )


def clear_sample_mentions(db: Database) -> None:
    db.execute(f"delete from mention_spans where batch not in {_LEFT_OUT}")


def clear_sample_statements(db: Database) -> None:
    db.execute(f"delete from pair_spans where batch not in {_LEFT_OUT}")


def clear(db: Database, keys: Collection[str], *, outside_sample: bool = False) -> None:
    """Delete the mentions of some terms and pairs."""
    where = f" and batch in {_LEFT_OUT}" * outside_sample
    for table in ("mention_spans", "pair_spans"):
        db.conn.executemany(f"delete from {table} where key = ?{where}", zip(keys))


def clear_except(db: Database, ids: Iterable[int]) -> None:
    """Delete every mention that is in none of some batches."""
    for table in ("mention_spans", "pair_spans"):
        db.execute(f"delete from {table} where batch not in ({','.join(map(str, ids))})")


def forget_removed_documents(db: Database) -> None:
    db.execute("delete from mention_spans where document not in (select number from documents)")
