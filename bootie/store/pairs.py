"""Pairs, and the places that state them."""

from collections import defaultdict
from collections.abc import Sequence

from sqlite_utils import Database

from bootie.store.reports import Row
from bootie.store.texts import Place, save_sentences

Stated = tuple[str, str, str, Place, Place]  # A pair's key and label, a pattern, a head and a tail.


def rows(db: Database, label: str | None) -> list[Row]:
    return list(db.query("select * from pairs where :l is null or label = :l", {"l": label}))


def edges(db: Database) -> list[Row]:
    """Return the held pairs, with keys that are equal for all spellings of a term."""
    sql = "select * from keyed_pairs where status in ('seed', 'accepted', 'promoted')"
    return list(db.query(sql))


def mentions(db: Database, document: str | None = None) -> list[Row]:
    sql = """
        select * from pair_mentions where :id is null or document = :id
        order by document, head_start, tail_start, label
    """
    return list(db.query(sql, {"id": document}))


def evidence(db: Database) -> dict[tuple[str, str], set[str]]:
    """Return the patterns that spoke for each pair, by its key and label."""
    sql = """
        select findings.key, label, support.key from findings
        join iteration_log on iteration_log.id = iteration_id
        join support on support.finding = findings.id where kind = 'pair' and not rewound
    """
    found = defaultdict(set)
    for key, label, pattern in db.execute(sql):
        found[key, label].add(pattern)
    return found


def replace_mentions(db: Database, stated: Sequence[Stated]) -> None:
    db.execute("delete from pair_spans")
    sentences = save_sentences(db, [head for *_, head, _ in stated])
    db.conn.executemany(
        "insert into pair_spans values (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (key, label, pattern, sentence, head.start, head.end, tail.start, tail.end)
            for (key, label, pattern, head, tail), sentence in zip(stated, sentences, strict=True)
        ),
    )
