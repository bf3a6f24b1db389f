"""A document with what was found in it, a passage at a time."""

import json
from bisect import bisect_right
from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlite_utils import Database

from bootie.attributes.articles import article_from
from bootie.corpus.documents import Document
from bootie.errors import BootieError
from bootie.store import attributes, browse, connection, gold, labellings, texts

# Short enough for a person to check from end to end, as gold must be.
LONGEST_PASSAGE = 6000
_BREAKS = ("\n\n", "\n\r\n", ".\n", ".\r\n", "\n", ". ", " ")


class Mark(NamedTuple):
    """Offsets count from the start of the passage. An argument that no label holds has ""."""

    start: int
    end: int
    label: str


class Link(NamedTuple):
    """A relation between two marks, by their indices."""

    head: int
    tail: int
    label: str


class Passage(NamedTuple):
    document: Document
    number: int  # From 1.
    last: int
    start: int
    text: str
    spans: list[Mark]  # In order, and never overlapping.
    relations: list[Link]
    is_gold: bool  # Whether those are as the user saved them, or as bootie found them.
    labels: list[dict[str, Any]]  # The document's rows of `document_labels`.
    values: list[dict[str, Any]]  # An article's attributes. Those that were given have no score.

    @property
    def fields(self) -> dict[str, Any]:
        return json.loads(self.document.meta)


def starts_of(text: str, longest: int = LONGEST_PASSAGE) -> list[int]:
    """Cut a text at the strongest break in the second half of each stretch.

    >>> starts_of("One two. Three four five", longest=12)
    [0, 9, 20]
    """
    starts = [0]
    while (limit := starts[-1] + longest) < len(text):
        found = ((text.rfind(gap, limit - longest // 2, limit), gap) for gap in _BREAKS)
        starts.append(next((place + len(gap) for place, gap in found if place >= 0), limit))
    return starts


def number_of(db: Database, document_id: str) -> int:
    if (number := texts.find_document(db, document_id)) is None:
        raise BootieError(f'There is no document "{document_id}".\nIt may have been removed.')
    return number


def passage(db: Database, document_id: str, part: int, at: int | None) -> Passage:
    """Return a document's passage by its number, or else the one that has the character `at`."""
    number = number_of(db, document_id)
    document = Document(*texts.record(db, number))
    starts = starts_of(document.text)
    part = part if at is None else bisect_right(starts, max(at, 0))
    if not 1 <= part <= len(starts):
        raise BootieError(f'"{document_id}" has no part {part}.\nGive from 1 to {len(starts)}.')
    start, end = [*starts, len(document.text)][part - 1 : part + 1]
    task = connection.task(db)
    labels = labellings.rows(db, document_id) if task in ("topics", "senses") else []
    values = attributes.rows(db, document_id) if task == "attributes" else []
    saved = [
        each for each in gold.passages(db, number) if (each["start"], each["end"]) == (start, end)
    ]
    if saved:
        spans = [Mark(*span) for span in saved[0]["spans"]]
        links = [Link(*link) for link in saved[0]["relations"]]
    else:
        places = [(r["start_char"], r["end_char"], r["label"]) for r in labels if r["end_char"]]
        places += [(row["start_char"], row["end_char"], row["name"]) for row in values]
        spans, links = _found(db, number, start, end, places)
    if task == "attributes":
        given = article_from(document).attributes.items()
        values += [{"name": name, "value": value, "score": None} for name, value in given]
    text = document.text[start:end]
    return Passage(
        document, part, len(starts), start, text, spans, links, bool(saved), labels, values
    )


def _found(
    db: Database, number: int, start: int, end: int, first: list[tuple[int, int, str]]
) -> tuple[list[Mark], list[Link]]:
    """Where spans overlap, keep those given `first`, then arguments, then the innermost label."""
    within = connection.coupling(db).within
    terms = sorted(browse.spans_in(db, number), key=lambda span: (len(within(span[2])), span))
    label_at = {span[:2]: span[2] for span in reversed(terms)}
    statements = browse.statements_in(db, number)
    arguments = [(*at, label_at.get(at, "")) for each in statements for at in (each[:2], each[2:4])]
    inside = (span for span in (*first, *arguments, *terms) if start <= span[0] < span[1] <= end)
    spans = _apart(Mark(left - start, right - start, label) for left, right, label in inside)
    index = {(span.start + start, span.end + start): n for n, span in enumerate(spans)}
    return spans, [
        Link(index[each[:2]], index[each[2:4]], each[4])
        for each in statements
        if each[:2] in index and each[2:4] in index
    ]


def _apart(marks: Iterable[Mark]) -> list[Mark]:
    kept, covered = [], set[int]()
    for mark in marks:
        if covered.isdisjoint(characters := range(mark.start, mark.end)):
            covered.update(characters)
            kept.append(mark)
    return sorted(kept)
