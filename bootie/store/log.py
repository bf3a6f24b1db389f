"""The log: what the user decided and what each iteration found. Only a purge deletes from it."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlite_utils import Database

from bootie.entries import REMOVED, Entry
from bootie.results import Scored
from bootie.store.texts import Place, save_sentences

LATEST = "iteration_id = (select max(id) from iteration_log where not rewound)"

# The tables that `undo` reaches, each with its rows as entries. One with no status is not reported.
_UNDOABLE = {
    "decisions": "kind, key, text, label, status, origin",
    "aliases": "'term', key, text, canonical,"
    " iif(is_same, iif(text = canonical, '', 'merged'), 'separated'), ''",
    "value_decisions": "'document', name, value, name, status, ''",
    "verdicts": "kind, key, key, label, iif(is_right is null, 'skipped', ''), ''",
}


class Support(NamedTuple):
    """A pattern that speaks for a term, or a term for a pattern."""

    key: str
    text: str
    sentences: int
    examples: list[Place]


class Finding(NamedTuple):
    """A promotion or a withdrawal."""

    entry: Entry
    score: float
    detail: dict[str, Any]
    support: Sequence[Support] = ()

    @property
    def scored(self) -> Scored:
        return Scored(self.entry.text, self.entry.label, self.score)


def entries(db: Database) -> list[Entry]:
    """Return the present status of every term and pattern that has one, oldest first."""
    sql = (
        "select kind, key, text, label, status, origin from standing order by iteration, key, label"
    )
    return [Entry(*row) for row in db.execute(sql)]


def promotion_scores(db: Database, method: str) -> dict[tuple[str, str, str], float]:
    """Return the score of each term or pair that a method promoted, by kind, key and label."""
    sql = """
        select kind, key, label, score
        from findings join iteration_log on iteration_log.id = iteration_id
        where kind != 'pattern' and status = 'promoted' and not rewound
        and coalesce(json_extract(detail, '$.method'), method) = ? order by findings.id
    """
    return {(kind, key, label): score for kind, key, label, score in db.execute(sql, [method])}


def withdrawn_twice(db: Database) -> set[tuple[str, str, str]]:
    """Return the kind, key and label of whatever has been withdrawn more than once."""
    sql = """
        select kind, key, label from findings join iteration_log on iteration_log.id = iteration_id
        where status = 'withdrawn' and batch is null and not rewound
        group by kind, key, label having count(*) > 1
    """
    return set(db.execute(sql))


def last_iteration(db: Database) -> int:
    return db.execute("select coalesce(max(iteration), 0) from iterations").fetchone()[0]


def latest_id(db: Database) -> int | None:
    """Return a number that changes with each iteration and rewind."""
    return db.execute("select max(id) from iteration_log where not rewound").fetchone()[0]


def seeds_version(db: Database) -> tuple[int, int]:
    sql = (
        "select count(*), max(id) from decisions where status in ('seed', 'removed') and not undone"
    )
    return db.execute(sql).fetchone()


def decided(db: Database) -> dict[tuple[str, str], str]:
    """Return the status of whatever a decision has settled or withdrawn, by its key and label."""
    sql = """
        select key, label, status from live_findings where batch is not null
        union all
        select * from (select key, label, status from decisions where not undone order by id)
    """
    found = {(key, label): status for key, label, status in db.execute(sql)}
    return {name: status for name, status in found.items() if status != REMOVED}


def resting_on(db: Database, keys: Sequence[str]) -> list[tuple[str, str, str, str]]:
    """Return the key, label, supporters and detail of each promotion that some key aided."""
    sql = """
        with wanted as (select value from json_each(?))
        select key, label, (select json_group_array(key) from support where finding = f.id), detail
        from live_findings as f
        where status = 'promoted' and (
            id in (select finding from support where key in wanted)
            or exists (select 1 from json_each(detail, '$.rests_on') where value in wanted)
        ) and id = (select max(id) from live_findings where key = f.key and label = f.label)
    """
    return db.execute(sql, [json.dumps(list(keys))]).fetchall()


def next_batch(db: Database) -> int:
    """Return a number for all that one command decides, which `undo` takes back together."""
    return 1 + max(
        db.execute(f"select coalesce(max(batch), 0) from {t}").fetchone()[0] for t in _UNDOABLE
    )


def save_decisions(db: Database, entries: Iterable[Entry], *, undoable: bool = True) -> int:
    """Record decisions, and return their batch. `undo` leaves batch 0, the first seeds."""
    when = (next_batch(db) if undoable else 0, last_iteration(db))
    db.conn.executemany(
        "insert into decisions (batch, iteration, kind, key, text, label, status, origin)"
        " values (?, ?, ?, ?, ?, ?, ?, ?)",
        ((*when, *entry) for entry in entries),
    )
    return when[0]


def undo_decisions(db: Database) -> list[Entry]:
    """Take back the latest batch, and return what it had done."""
    latest = (
        f"select coalesce(max(batch), 0) from {table} where not undone" for table in _UNDOABLE
    )
    batch = max(db.execute(sql).fetchone()[0] for sql in latest) or None
    rows = db.execute(
        "select kind, key, text, label, status, '' from live_findings where batch = ?", [batch]
    ).fetchall()
    for table, columns in reversed(_UNDOABLE.items()):
        sql = f"update {table} set undone = 1 where batch = ? returning {columns}"
        rows[:0] = db.execute(sql, [batch]).fetchall()
    return [Entry(*row) for row in rows if row[4]]


def save_iteration(
    db: Database,
    iteration: int,
    method: str,
    settings: dict[str, Any],
    findings: list[Finding],
    doubted_seeds: list[Finding],
) -> int:
    """Record an iteration, and return its id in the log."""
    doubts = [
        {"key": seed.entry.key, "label": seed.entry.label, "cause": seed.detail["cause"]}
        for seed in doubted_seeds
    ]
    iteration_id = db.execute(
        "insert into iteration_log (iteration, method, settings, doubted_seeds)"
        " values (?, ?, ?, ?) returning id",
        [iteration, method, json.dumps(settings, sort_keys=True), json.dumps(doubts)],
    ).fetchone()[0]
    examples: list[tuple[int, Place]] = []
    for finding in findings:
        finding_id = _insert_finding(db, iteration_id, finding)
        for support in finding.support:
            support_id = db.execute(
                "insert into support values (null, ?, ?, ?, ?) returning id",
                [finding_id, *support[:3]],
            ).fetchone()[0]
            examples += [(support_id, place) for place in support.examples]
    sentences = save_sentences(db, [place for _, place in examples])
    db.conn.executemany(
        "insert into examples values (?, ?, ?, ?)",
        (
            (support_id, sentence, place.start, place.end)
            for (support_id, place), sentence in zip(examples, sentences, strict=True)
        ),
    )
    return iteration_id


def annul_promotion(db: Database, withdrawal: Finding, batch: int | None = None) -> None:
    """Withdraw something in the very iteration that promoted it, so that no rewind revives it."""
    (iteration_id,) = db.execute(
        "select max(iteration_id) from live_findings where kind = ? and key = ? and label = ?",
        [withdrawal.entry.kind, withdrawal.entry.key, withdrawal.entry.label],
    ).fetchone()
    if iteration_id is not None:
        _insert_finding(db, iteration_id, withdrawal, batch)


def save_stop_reason(db: Database, reason: str) -> None:
    db.execute(
        "update iteration_log set stop_reason = ? where not rewound and iteration = ?",
        [reason, last_iteration(db)],
    )


def rewind(db: Database, iteration: int) -> None:
    db.execute("update iteration_log set rewound = 1 where iteration > ?", [iteration])
    db.execute("update decisions set iteration = :n where iteration > :n", {"n": iteration})


def _insert_finding(
    db: Database, iteration_id: int, finding: Finding, batch: int | None = None
) -> int:
    return db.execute(
        "insert into findings values (null, ?, ?, ?, ?, ?, ?, ?, ?, ?) returning id",
        [iteration_id, *finding.entry[:5], finding.score, json.dumps(finding.detail), batch],
    ).fetchone()[0]
