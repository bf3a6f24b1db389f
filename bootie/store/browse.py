"""Queries for a page of rows, for one document, and for the course of a run."""

import re
from typing import NamedTuple

from sqlite_utils import Database

from bootie.errors import BootieError, quoted
from bootie.results import Mention
from bootie.store.reports import Row

PAGE_SIZE = 50
_HELD = "status in ('seed', 'accepted', 'promoted')"
_FOUND = ("label", "status", "iteration", "score")
_NEWEST = "iteration desc, score desc, label"


class Listing(NamedTuple):
    rows: str  # A view, or a query in brackets.
    columns: tuple[str, ...]  # Those shown, by any of which it can be sorted.
    searched: tuple[str, ...]
    order: str  # Also what breaks ties.


LISTINGS = {
    "terms": Listing(
        "terms", ("term", *_FOUND, "mentions", "canonical"), ("term", "canonical"), f"{_NEWEST}, 1"
    ),
    "patterns": Listing("patterns", ("pattern", *_FOUND), ("pattern",), f"{_NEWEST}, 1"),
    "pairs": Listing(
        "pairs", ("head", "tail", *_FOUND, "mentions"), ("head", "tail"), f"{_NEWEST}, 1, 2"
    ),
    "documents": Listing(
        "(select id as document, source, text,"
        " number in (select document from gold) as corrected from documents)",
        ("document", "source", "corrected"),
        ("document", "text"),
        "document",
    ),
    "labelled": Listing(
        "(select document_labels.*, text from document_labels join documents on id = document)",
        ("document", "label", "iteration", "score", "start_char"),
        ("document", "text"),
        "document, start_char",
    ),
    "attributes": Listing(
        "attributes",
        ("document", "name", "value", "score", "sentence"),
        ("document", "name", "value"),
        "document, name",
    ),
}


class Page(NamedTuple):
    rows: list[Row]
    total: int
    number: int  # From 1.

    @property
    def last(self) -> int:
        return max(1, -(-self.total // PAGE_SIZE))


def page(db: Database, name: str, search: str, only: Row, sort: str, number: int) -> Page:
    """List the rows that have `search` in their text, and the values in `only`."""
    listing = LISTINGS[name]
    named = [*only, sort.removeprefix("-")] if sort else list(only)
    if unknown := [column for column in named if column not in listing.columns]:
        raise BootieError(
            f"The {name} have no column {quoted(unknown)}.\nUse {quoted(listing.columns, 9)}."
        )
    conditions = [f"{column} = :{column}" for column in only]
    if search:
        conditions.append(_containing(db, listing.searched, search))
    chosen = f"from {listing.rows} where {' and '.join(conditions) or 1}"
    values = only | {"like": "%" + re.sub("[%_^]", r"^\g<0>", search) + "%"}
    # Counting apart would do the work twice, but for plain documents, where an index does it all.
    total = "count(*) over ()" if search or name != "documents" else f"(select count(*) {chosen})"
    order = listing.order
    if sort:
        order = f"{sort.removeprefix('-')} collate nocase {'desc' * (sort[0] == '-')}, {order}"
    number = min(max(number, 1), 2**32)
    sql = f"""
        select {", ".join(listing.columns)}, {total} as total {chosen}
        order by {order} limit {PAGE_SIZE} offset {(number - 1) * PAGE_SIZE}
    """
    rows = list(db.query(sql, values))
    if not rows and number > 1:
        return page(db, name, search, only, sort, 1)
    totals = [row.pop("total") for row in rows]
    return Page(rows, totals[0] if rows else 0, number)


def _containing(db: Database, columns: tuple[str, ...], search: str) -> str:
    """LIKE is the quicker, but knows the cases of ASCII only."""
    folded = search.casefold()
    cases = [(each.lower(), each.upper()) for each in set(search) if not each.isascii()]

    def has(text: str) -> bool:
        # Looking for the rare letters first saves folding most texts.
        may = all(lower in text or upper in text for lower, upper in cases)
        return may and folded in text.casefold()

    db.conn.create_function("has", 1, has)
    test = "has({})" if cases else "{} like :like escape '^'"
    return f"({' or '.join(map(test.format, columns))})"


def held(db: Database) -> list[Row]:
    """Return the terms and pairs that a label holds."""
    return list(db.query(f"select * from standing where kind in ('term', 'pair') and {_HELD}"))


def spans_in(db: Database, document: int) -> list[tuple[int, int, str]]:
    sql = "select start_char, end_char, label from labelled_spans where document = ?"
    return db.execute(sql, [document]).fetchall()


def statements_in(db: Database, document: int) -> list[tuple[int, int, int, int, str]]:
    """Return the start and end of each statement's head and of its tail, and its relation."""
    sql = f"""
        select distinct head_start, head_end, tail_start, tail_end, label
        from sentences join pair_spans on pair_spans.sentence = sentences.id
        where document = ? and (key, label) in (select key, label from standing where {_HELD})
        order by 1, 3
    """
    return db.execute(sql, [document]).fetchall()


def examples(db: Database, kind: str, key: str, most: int) -> list[Mention]:
    """Return the first places that have a term or a pair."""
    places = "select sentence, start_char as start, end_char as finish from mention_spans"
    if kind == "pair":
        places = """
            select distinct sentence, min(head_start, tail_start) as start,
            max(head_end, tail_end) as finish from pair_spans
        """
    sql = f"""
        select documents.id, start, finish, sentences.text, sentences.start_char
        from ({places} where key = ? limit ?) join sentences on sentences.id = sentence
        join documents on number = document
    """
    return list(map(Mention._make, db.execute(sql, [key, most])))


def promotions(db: Database) -> list[Row]:
    """Return each term's and pair's latest promotion, best first, with its present status."""
    sql = """
        with promoted as (
            select max(id), kind, key, label, text, iteration, score from live_findings
            where status = 'promoted' and kind in ('term', 'pair') group by kind, key, label
        )
        select label, promoted.text, promoted.iteration, promoted.score, status
        from promoted join standing using (kind, key, label) order by promoted.score desc, key
    """
    return list(db.query(sql))


def labelled_by_iteration(db: Database) -> dict[tuple[str, int], tuple[int, float]]:
    """Count the items that each label had after each iteration, and average their scores."""
    sql = """
        select label, iteration, count(*), avg(score) from labellings
        join iteration_log on iteration_log.id = iteration_id where not rewound group by 1, 2
    """
    return {(row[0], row[1]): (row[2], row[3]) for row in db.execute(sql)}
