"""Erasing names from the log. Nothing else ever deletes from it."""

import json
from collections.abc import Collection

from sqlite_utils import Database

from bootie.entries import REGEX, SEED, Entry, Kind

_BY_KEY = ("findings", "decisions", "aliases", "verdicts", "indexed", "seed_batches")


def unwitnessed(db: Database) -> list[Entry]:
    """List the terms, patterns and pairs in the log for which no stored sentence vouches."""
    sql = """
        with seen as (select * from support where id in (select support from examples))
        select key, min(text) from (
            select key, text from findings
            union select key, text from support
            union select key, text from aliases
            union select key, text from decisions where kind != 'document'
        ) where key not in (
            select key from seen
            union select key from findings where id in (select finding from seen)
            union select key from mention_spans
        ) group by key
    """
    return [Entry(_kind(key), key, text, "", SEED) for key, text in db.execute(sql)]


def erase(db: Database, gone: Collection[Entry]) -> None:
    """Erase some entries, decisions on documents that have gone, and the models that saw them."""
    keys, texts = {entry.key for entry in gone}, {entry.text for entry in gone}
    listed, given = "(select value from json_each(:keys))", {"keys": json.dumps([*keys])}
    support = f"""
        select id from support
        where key in {listed} or finding in (select id from findings where key in {listed})
    """
    db.execute(f"delete from examples where support in ({support})", given)
    db.execute(f"delete from support where id in ({support})", given)
    for table in _BY_KEY:
        db.execute(f"delete from {table} where key in {listed}", given)
    db.conn.executemany("update aliases set canonical = text where canonical = ?", zip(texts))
    for table in ("decisions", "verdicts"):
        db.execute(f"""
            delete from {table} where kind = 'document' and substr(key, 1, 24) not in (
                select digest from documents union select digest from replaced_documents
            )
        """)
    for finding, stored in db.execute("select id, detail from findings").fetchall():
        if (detail := json.dumps(_without(json.loads(stored), keys, texts))) != stored:
            db.execute("update findings set detail = ? where id = ?", [detail, finding])
    db.execute(
        f"""
        update iteration_log set doubted_seeds = (
            select json_group_array(json(doubt.value)) from json_each(doubted_seeds) as doubt
            where json_extract(doubt.value, '$.key') not in {listed}
        )
        """,
        given,
    )
    db.execute("delete from training_gold where digest not in (select digest from documents)")
    for table in ("tagger", "relation_tagger", "other_senses", "vectors"):
        db.execute(f"delete from {table}")


def _kind(key: str) -> Kind:
    return "pattern" if "[X]" in key or key.startswith(REGEX) else "pair" if "\t" in key else "term"


def _without(detail: dict[str, object], keys: set[str], texts: set[str]) -> dict[str, object]:
    if detail.get("through") in keys:
        del detail["through"]
    if isinstance(grounds := detail.get("rests_on"), list):
        detail["rests_on"] = [key for key in grounds if key not in keys]
    if "cause" in detail and any(f'"{text}"' in str(detail["cause"]) for text in texts):
        detail["cause"] = "it rested on something that was purged"
    return detail
