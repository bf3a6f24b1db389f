"""Summing a project up for the eye: its outline, its growth, and its graph of pairs."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from sqlite_utils import Database

from bootie.entries import HELD
from bootie.store import browse, connection, log, pairs, reports, texts
from bootie.store.reports import Row

EXCERPT_CHARACTERS = 140


class Outline(NamedTuple):
    task: str
    iterations: int
    labels: list[str]  # Relations included.
    relations: list[str]

    @property
    def plain_labels(self) -> list[str]:
        return [label for label in self.labels if label not in self.relations]


class Growth(NamedTuple):
    """What one iteration did for one label."""

    iteration: int
    total: int  # The terms or pairs promoted so far; for topics and senses, the items labelled.
    score: float | None  # The mean for this iteration's, if it had any.
    promoted: list[Row]  # Each with its text, score and present status, best first.

    @property
    def lost(self) -> int:
        return sum(row["status"] not in HELD for row in self.promoted)


class Edge(NamedTuple):
    head: str
    tail: str
    label: str
    score: float
    mentions: int
    pair: tuple[str, str]  # As the best of the pairs that it stands for spells them.


def outline(db: Database) -> Outline:
    task, iterations = connection.task(db), log.last_iteration(db)
    return Outline(task, iterations, reports.labels(db), reports.relations(db))


def with_excerpts(db: Database, page: browse.Page, search: str) -> browse.Page:
    """Give each document's row its opening, or the text around its word or what was sought."""
    for row in page.rows:
        _, text = texts.document(db, texts.find_document(db, row["document"]) or 0)
        place = row.get("start_char") or (text.lower().find(search.lower()) if search else 0)
        start = text.rfind(" ", 0, max(place - EXCERPT_CHARACTERS // 3, 0)) + 1
        start = max(start, place - EXCERPT_CHARACTERS // 2)
        end = start + EXCERPT_CHARACTERS
        row["excerpt"] = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
        row["at"] = max(place, 0)
    return page


def growth(db: Database) -> dict[str, list[Growth]]:
    promoted = defaultdict(list)
    for row in browse.promotions(db):
        promoted[row["label"], row["iteration"]].append(row)
    labelled, last = browse.labelled_by_iteration(db), log.last_iteration(db)
    found: dict[str, list[Growth]] = {label: [] for label in reports.labels(db)}
    for label, course in found.items():
        total = 0
        for iteration in range(1, last + 1):
            rows = promoted[label, iteration]
            total += len(rows)
            score = fmean(row["score"] for row in rows) if rows else None
            if labelled:
                total, score = labelled.get((label, iteration), (0, None))
            course.append(Growth(iteration, total, score, rows))
    return found


def edges(db: Database, label: str | None, search: str) -> list[Edge]:
    """Join the held pairs that have the same canonical names, and list the surest first."""
    spelling: dict[str, str] = {}
    joined: dict[tuple[str, str, str], Edge] = {}
    for row in sorted(pairs.rows(db, label), key=lambda row: -row["score"]):
        names = row["canonical_head"], row["canonical_tail"], row["head"], row["tail"]
        if row["status"] in HELD and any(search.casefold() in name.casefold() for name in names):
            head, tail = (spelling.setdefault(name.casefold(), name) for name in names[:2])
            key = head, tail, row["label"]
            edge = joined.get(key) or Edge(*key, row["score"], 0, names[2:])
            joined[key] = edge._replace(mentions=edge.mentions + row["mentions"])
    return list(joined.values())
