"""What only the page asks of a project. None of it loads the parsed corpus."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any, NamedTuple

from sqlite_utils import Database

from bootie.entries import ARROW, HELD
from bootie.errors import BootieError, quoted
from bootie.project import Project
from bootie.results import Mention
from bootie.steering.decisions import named
from bootie.steering.gold import discard, passage
from bootie.store import browse, gold, log, reports, texts
from bootie.store.reports import Row
from bootie.tasks.base import TaskSpec
from bootie.text.words import term_key

EXCERPT_CHARACTERS = 140


class Outline(NamedTuple):
    spec: TaskSpec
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


class PageProject(Project):
    def outline(self) -> Outline:
        """Return the task, the labels and the number of iterations: less than `status`, sooner."""
        with self._transaction(writes=False):
            labels, relations = reports.labels(self.db), reports.relations(self.db)
            return Outline(self.spec, log.last_iteration(self.db), labels, relations)

    def browse(
        self, listing: str, *, search: str = "", sort: str = "", page: int = 1, **only: Any
    ) -> browse.Page:
        """Return a page of terms, patterns, pairs, documents, labelled documents or attributes.

        `sort` is a column, with "-" before it for the greatest first. `only` gives columns' values.
        """
        if listing not in browse.LISTINGS:
            raise BootieError(
                f'There is no list of "{listing}".\nUse {quoted([*browse.LISTINGS], 9)}.'
            )
        with self._transaction(writes=False):
            found = browse.page(self.db, listing, search, only, sort, page)
            has_texts = "text" in browse.LISTINGS[listing].searched
            return with_excerpts(self.db, found, search) if has_texts else found

    def is_known(self, text: str) -> bool:
        """Say whether `why` can answer from the log alone, and so at once."""
        with self._transaction(writes=False):
            if self.spec.fills_values:
                return True
            kind, key, _ = named(self.db, text)
            return kind == "document" or bool(reports.entries(self.db, kind, key))

    def examples(self, text: str, limit: int = 8) -> list[Mention]:
        """Return some mentions of a term or pair that a label holds."""
        with self._transaction(writes=False):
            kind, key, _ = named(self.db, text)
            return browse.examples(self.db, kind, key, limit)

    def labels_of(self, texts: Iterable[str]) -> dict[str, list[str]]:
        """Return the labels that hold each of some terms or pairs."""
        labels: dict[str, list[str]] = {}
        with self._transaction(writes=False):
            for row in browse.held(self.db):
                labels.setdefault(row["key"].replace("\t", ARROW), []).append(row["label"])
        return {text: labels.get(term_key(text), []) for text in texts}

    def growth(self) -> dict[str, list[Growth]]:
        """Return what each iteration promoted, and how surely, by label."""
        with self._transaction(writes=False):
            return growth(self.db)

    def graph(self, label: str | None = None, search: str = "") -> list[Edge]:
        """Return the held pairs under their canonical names, surest first."""
        with self._transaction(writes=False):
            return edges(self.db, self._label(label), search)

    def gold_labels(self) -> set[str]:
        """Return the labels of the spans in the saved gold."""
        with self._transaction(writes=False):
            return gold.labels(self.db)

    def discard_gold(self, document: str, part: int = 1) -> None:
        with self._transaction(writes=True):
            discard(self.db, passage(self.db, document, part, None))

    def gold_count(self) -> int:
        """Count the documents that have saved gold."""
        with self._transaction(writes=False):
            return gold.count(self.db)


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
    for row in sorted(reports.pair_rows(db, label), key=lambda row: -row["score"]):
        names = row["canonical_head"], row["canonical_tail"], row["head"], row["tail"]
        if row["status"] in HELD and any(search.casefold() in name.casefold() for name in names):
            head, tail = (spelling.setdefault(name.casefold(), name) for name in names[:2])
            key = head, tail, row["label"]
            edge = joined.get(key) or Edge(*key, row["score"], 0, names[2:])
            joined[key] = edge._replace(mentions=edge.mentions + row["mentions"])
    return list(joined.values())
