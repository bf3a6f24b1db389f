"""The mentions of terms and pairs, and which batches of the parse have been searched for what."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from bootie.store.texts import Place, save_sentences

_LEFT_OUT = "(select parse from batches where is_left_out)"


class Stated(NamedTuple):
    key: str
    label: str
    pattern: str
    head: Place
    tail: Place
    is_fitted: bool  # Whether the pattern is held, or spoke for the pair.


class Batch(NamedTuple):
    id: int
    stored_bytes: int
    tokens: int | None  # None until it has been indexed.
    is_left_out: int


def batches(db: Database) -> list[Batch]:
    sql = """
        select id, length(arrays), tokens, coalesce(is_left_out, 0)
        from parses left join batches on parse = id order by id
    """
    return [Batch(*row) for row in db.execute(sql)]


def is_complete(db: Database) -> bool:
    """Say whether every batch has been indexed, as in a migrated project none has."""
    return not db.execute("select id from parses except select parse from batches").fetchone()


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


def save_seed_batches(db: Database, batches_by_key: Mapping[str, Iterable[int]]) -> None:
    rows = ((key, batch) for key, own in batches_by_key.items() for batch in own)
    db.conn.executemany("insert or ignore into seed_batches values (?, ?)", rows)


def seed_batches(db: Database) -> list[list[int]]:
    """List, for each present seed, the batches that have it."""
    sql = """
        select json_group_array(parse) from seed_batches
        where key in (select key from standing where status = 'seed') group by key
    """
    return [json.loads(row[0]) for row in db.execute(sql)]


def leave_out(db: Database, ids: Iterable[int]) -> None:
    db.execute("update batches set is_left_out = 0")
    db.conn.executemany("update batches set is_left_out = 1 where parse = ?", zip(ids))


def indexed(db: Database) -> set[tuple[str, str, str]]:
    """Return the kinds, keys and standings that the mentions were last found for."""
    return set(db.execute("select * from indexed"))


def save_indexed(db: Database, rows: Iterable[tuple[str, str, str]]) -> None:
    db.execute("delete from indexed")
    db.conn.executemany("insert into indexed values (?, ?, ?)", rows)


def mentioned(db: Database) -> set[str]:
    return {row[0] for row in db.execute("select distinct key from mention_spans")}


def is_outside_sample(db: Database, key: str) -> bool:
    """Say whether a term or pair is mentioned in text that is not learned from."""
    sql = f"""
        select 1 from mention_spans where key = :key and batch in {_LEFT_OUT}
        union all select 1 from pair_spans where key = :key and batch in {_LEFT_OUT}
    """
    return db.execute(sql, {"key": key}).fetchone() is not None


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
    """A pair that has any statement that a pattern fits keeps no others."""
    sentences = save_sentences(db, [each.head for each in stated])
    db.conn.executemany(
        "insert into pair_spans values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (*each[:3], sentence, *each.head[1:3], *each.tail[1:3], each.head.batch, each.is_fitted)
            for each, sentence in zip(stated, sentences, strict=True)
        ),
    )
    db.execute("""
        delete from pair_spans
        where not is_fitted and (key, label) in (select key, label from pair_spans where is_fitted)
    """)


def clear_sample_mentions(db: Database) -> None:
    db.execute(f"delete from mention_spans where batch not in {_LEFT_OUT}")


def clear_sample_statements(db: Database) -> None:
    db.execute(f"delete from pair_spans where batch not in {_LEFT_OUT}")


def clear_keys(db: Database, keys: Collection[str], *, outside_sample: bool = False) -> None:
    """Delete the mentions of some terms and pairs."""
    where = f" and batch in {_LEFT_OUT}" * outside_sample
    for table in ("mention_spans", "pair_spans"):
        db.conn.executemany(f"delete from {table} where key = ?{where}", zip(keys))


def clear_other_batches(db: Database, ids: Collection[int]) -> None:
    """Delete every mention that is in none of some batches."""
    for table in ("mention_spans", "pair_spans"):
        db.execute(f"delete from {table} where batch not in ({','.join(map(str, ids))})")


def forget_removed_documents(db: Database) -> None:
    db.execute("delete from mention_spans where document not in (select number from documents)")
    # A pair that has lost its best statements may have others, which were not kept.
    db.execute(
        "delete from indexed where kind = 'pair' and key not in (select key from pair_spans)"
    )
