"""The log: what the user decided and what each iteration found. No row is ever deleted."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlite_utils import Database

from bootie.entries import Entry
from bootie.results import Scored
from bootie.store.texts import Place, save_sentences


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


def standing(db: Database) -> list[Entry]:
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
        where status = 'withdrawn' and not rewound group by kind, key, label having count(*) > 1
    """
    return set(db.execute(sql))


def last_iteration(db: Database) -> int:
    return db.execute("select coalesce(max(iteration), 0) from iterations").fetchone()[0]


def save_decisions(db: Database, entries: Iterable[Entry], *, undoable: bool = True) -> None:
    """Record what one command decided. The first seeds are batch 0, which `undo` leaves."""
    batch = db.execute("select coalesce(max(batch), 0) + 1 from decisions").fetchone()[0]
    when = (batch if undoable else 0, last_iteration(db))
    db.conn.executemany(
        "insert into decisions (batch, iteration, kind, key, text, label, status, origin)"
        " values (?, ?, ?, ?, ?, ?, ?, ?)",
        ((*when, *entry) for entry in entries),
    )


def undo_decisions(db: Database) -> list[Entry]:
    """Take back the latest batch of decisions, and return them."""
    rows = db.execute(
        "update decisions set undone = 1"
        " where batch = (select max(batch) from decisions where batch > 0 and not undone)"
        " returning kind, key, text, label, status, origin"
    )
    return [Entry(*row) for row in rows.fetchall()]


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


def annul_promotion(db: Database, withdrawal: Finding) -> None:
    """Withdraw something in the very iteration that promoted it, so that no rewind revives it."""
    (iteration_id,) = db.execute(
        "select iteration_id from standing join findings on findings.id = finding"
        " where standing.kind = ? and standing.key = ? and standing.label = ?",
        [withdrawal.entry.kind, withdrawal.entry.key, withdrawal.entry.label],
    ).fetchone()
    _insert_finding(db, iteration_id, withdrawal)


def save_stop_reason(db: Database, reason: str) -> None:
    db.execute(
        "update iteration_log set stop_reason = ? where not rewound and iteration = ?",
        [reason, last_iteration(db)],
    )


def rewind(db: Database, iteration: int) -> None:
    db.execute("update iteration_log set rewound = 1 where iteration > ?", [iteration])


def _insert_finding(
    db: Database, iteration_id: int, finding: Finding, batch: int | None = None
) -> int:
    return db.execute(
        "insert into findings values (null, ?, ?, ?, ?, ?, ?, ?, ?, ?) returning id",
        [iteration_id, *finding.entry[:5], finding.score, json.dumps(finding.detail), batch],
    ).fetchone()[0]
