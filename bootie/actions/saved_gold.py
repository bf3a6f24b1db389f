"""Saving a corrected passage, and giving the saved ones out as gold."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from sqlite_utils import Database

from bootie.actions.passages import Link, Mark, Passage, number_of
from bootie.corpus.gold import Gold, GoldRelation, GoldSpan
from bootie.errors import BootieError
from bootie.store import connection, gold, reports


def save(db: Database, passage: Passage, spans: Sequence[Mark], relations: Sequence[Link]) -> None:
    if (task := connection.task(db)) != "terms":
        raise BootieError(f"A project of {task} has no spans to correct.\nGive it labelled text.")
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
