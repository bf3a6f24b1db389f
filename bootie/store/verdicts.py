"""The audit: what the loop found, and the user's verdicts on a sample of it."""

from sqlite_utils import Database

from bootie.entries import PROMOTED, Entry
from bootie.store.log import LATEST


def save(db: Database, batch: int, entry: Entry, is_right: bool | None) -> None:
    values = [batch, entry.kind, entry.key, entry.label, is_right]
    db.execute(
        "insert into verdicts (batch, kind, key, label, is_right) values (?, ?, ?, ?, ?)", values
    )


def read(db: Database) -> dict[tuple[str, str], bool | None]:
    """Return each verdict by key and label. None is for one that was skipped."""
    sql = "select key, label, is_right from verdicts where not undone order by batch"
    return {
        (key, label): None if right is None else bool(right)
        for key, label, right in db.execute(sql)
    }


def found_items(db: Database) -> list[tuple[Entry, float]]:
    """Return the terms and pairs that the loop promoted, less those decided outside the audit."""
    sql = """
        select standing.kind, standing.key, standing.text, standing.label, standing.score
        from standing join findings on findings.id = finding
        where standing.kind != 'pattern' and findings.status = 'promoted' and (
            standing.status = 'promoted'
            or (standing.key, standing.label) in (select key, label from verdicts where not undone)
        )
    """
    return [(Entry._make((*row[:4], PROMOTED, "")), row[4]) for row in db.execute(sql)]


def found_documents(db: Database) -> list[tuple[Entry, float]]:
    """Return the same for documents, and those that the audit's own verdicts have taken out.

    One with several occurrences of a word has no one label.
    """
    sql = f"""
        with decided as (
            select key, label, status from standing where kind = 'document'
        ), keyed as (
            select *, digest || ':' || coalesce(trim(json_extract(meta, '$.start')), '') as key
            from documents
        ), found as (
            select key, id, label, score from labellings join keyed on number = document
            where {LATEST} group by number having count(*) = 1
        ), judged as (
            select keyed.key, keyed.id, verdicts.label, score
            from verdicts cross join keyed on digest = substr(verdicts.key, 1, 24)
            join labellings on document = number and labellings.label = verdicts.label
            join iteration_log on iteration_log.id = iteration_id
            where not undone and not rewound and is_right is not null and keyed.key = verdicts.key
        )
        select key, min(id), label, max(score) from (
            select * from judged union all select * from found where
            (key, label) not in (select key, label from decided)
            and key not in (select key from decided where status != 'rejected')
        ) group by key, label
    """
    return [
        (Entry("document", key, id_, label, PROMOTED), score)
        for key, id_, label, score in db.execute(sql)
    ]
