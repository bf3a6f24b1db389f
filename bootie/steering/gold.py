"""Correcting a document a passage at a time, and giving the corrections out as gold."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from sqlite_utils import Database

from bootie.errors import BootieError
from bootie.readers.documents import Document
from bootie.readers.gold import Gold, GoldRelation, GoldSpan, labels_of
from bootie.store import attributes, browse, connection, gold, labellings, reports, taggers, texts
from bootie.tasks.base import spec_of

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
    labels, values = labellings.rows(db, document_id), attributes.rows(db, document_id)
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
    given = spec_of(db).given_values(document).items()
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


def save(db: Database, passage: Passage, spans: Sequence[Mark], relations: Sequence[Link]) -> None:
    if not (spec := spec_of(db)).finds_spans:
        raise BootieError(
            f"A project of {spec.name} has no spans to correct.\nGive it labelled text."
        )
    _check(passage.text, spans, relations, reports.relations(db))
    corrected = {
        "start": passage.start,
        "end": passage.start + len(passage.text),
        "spans": [span._replace(label=span.label.strip()) for span in spans],
        "relations": sorted(set(relations)),
    }
    _replace(db, passage, [corrected])


def discard(db: Database, passage: Passage) -> None:
    _replace(db, passage, [])


def documents(db: Database) -> list[Gold]:
    found = [
        Gold(
            text,
            [GoldSpan(*span) for span in spans if span.label],
            [],
            [GoldRelation(spans[head][:2], spans[tail][:2], name) for head, tail, name in links],
        )
        for _, text, spans, links in _saved(db)
    ]
    if not any(document.spans or document.relations for document in found):
        raise BootieError(
            "The project has no saved gold.\nName a file of labelled text, or, in a project of "
            'terms or relations, correct some documents in "bootie review".'
        )
    return found


def for_training(
    db: Database, paths: list[Path], with_saved: bool, forget: bool
) -> tuple[list[Path] | list[Gold], list[Gold]]:
    """Return the gold that was named and the gold that was saved, or else the last training's."""
    if paths or with_saved or forget:
        return paths, documents(db) if with_saved else []
    kept, with_saved = taggers.kept_gold(db)
    has_spans = with_saved and any(span.label for *_, spans, _ in _saved(db) for span in spans)
    files = list(map(Gold.from_json, kept))
    return files if labels_of(files) else [], documents(db) if has_spans else []


def records(db: Database) -> Iterator[dict[str, Any]]:
    """Yield each passage as `tag` would, which labels a bare argument as in "works for head"."""
    for id_, text, spans, links in _saved(db):
        roles = {link.tail: f"{link.label} tail" for link in links}
        roles |= {link.head: f"{link.label} head" for link in links}
        listed = [
            {"start": start, "end": end, "label": label or roles[n], "text": text[start:end]}
            for n, (start, end, label) in enumerate(spans)
        ]
        relations = [link._asdict() for link in links]
        yield {"id": id_, "text": text, "spans": listed, "relations": relations}


def _saved(db: Database) -> Iterator[tuple[str, str, list[Mark], list[Link]]]:
    """Yield passages and not documents, since the rest of a long one has not been checked."""
    for id_, text, passages in gold.documents(db):
        for each in passages:
            own = text[each["start"] : each["end"]]
            name = id_ if own == text else f"{id_}#{each['start']}"
            spans = [Mark(*span) for span in each["spans"]]
            yield name, own, spans, [Link(*link) for link in each["relations"]]


def _replace(db: Database, passage: Passage, new: list[gold.Passage]) -> None:
    number, end = number_of(db, passage.document.id), passage.start + len(passage.text)
    others = [
        p for p in gold.passages(db, number) if p["end"] <= passage.start or end <= p["start"]
    ]
    gold.save(db, number, sorted(others + new, key=lambda each: each["start"]))


def _check(text: str, spans: Sequence[Mark], links: Sequence[Link], relations: list[str]) -> None:
    linked = {end for link in links for end in link[:2]}
    for number, (start, end, label) in enumerate(spans):
        words = text[start:end]
        if not 0 <= start < end <= len(text) or words != words.strip():
            raise BootieError(
                f"Characters {start} to {end} are not a span of the passage.\n"
                "Count from its start, and leave out the spaces at either end."
            )
        if not label.strip() and number not in linked:
            raise BootieError(f'"{words}" has no label and is in no relation.\nGive it either.')
    if any(first.end > second.start for first, second in pairwise(spans)):
        raise BootieError("Two spans overlap, or are out of order.\nList them as they occur.")
    for head, tail, label in links:
        if label not in relations or not 0 <= min(head, tail) < max(head, tail) < len(spans):
            raise BootieError(
                f'"{label}" from span {head} to span {tail} is not a relation.\n'
                "Join two different spans by one of the project's relations."
            )
