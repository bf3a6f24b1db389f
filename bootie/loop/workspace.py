"""A project of terms, in memory."""

from collections.abc import Callable
from functools import cache

import numpy as np
from sqlite_utils import Database

from bootie.entries import (
    ACCEPTED,
    GIVEN,
    HELD,
    PROMOTED,
    REJECTED,
    SEED,
    WITHDRAWN,
    Entry,
    held_labels,
    is_relational,
)
from bootie.loop.loaded import Loaded
from bootie.loop.method import Lexicon, Method, Standing, Task, known
from bootie.loop.methods import DEFAULT_METHOD, load_method
from bootie.patterns.notation import parse_pattern
from bootie.store import connection, index, log
from bootie.tasks.terms import TermTask

STANDINGS = {
    SEED: Standing.GIVEN,
    ACCEPTED: Standing.GIVEN,
    PROMOTED: Standing.PROMOTED,
    REJECTED: Standing.REJECTED,
    WITHDRAWN: Standing.WITHDRAWN,
}


class Workspace(Loaded):
    task: TermTask
    relational: list[Entry]  # The pairs and their patterns, which are not among `entries`.
    _find_item: Callable[[str], int | None]
    _find_pattern: Callable[[str], int | None]

    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self._methods: dict[str, Method] = {}
        self._given: list[Entry] | None = None
        self._data_version: int | None = None
        # The spans and keys now in the mentions table, if this workspace put them there.
        self._written: tuple[np.ndarray, dict[int, str]] | None = None

    def refresh(self, *, exactly: bool = True) -> None:
        """Unless `exactly`, a decision on a term does not make the task be built again."""
        super().refresh()
        self.relational = [entry for entry in self.entries if is_relational(*entry[:2])]
        self.entries = [entry for entry in self.entries if not is_relational(*entry[:2])]
        given = sorted(entry for entry in self.entries if entry.status in GIVEN)
        changed = set(given) ^ set(self._given or ())
        if self._given is None or any(exactly or entry.status == SEED for entry in changed):
            earlier = None if self._given is None else self.task
            task = self.task = TermTask.for_entries(self.tokens, given, earlier)
            self._find_item = cache(task.find)
            self._find_pattern = cache(lambda key: task.patterns.find(parse_pattern(key)))
            self._given, self._written = given, None
        if (data_version := connection.data_version(self.db)) != self._data_version:
            self._data_version, self._written = data_version, None

    def method(self, name: str) -> Method:
        if name not in self._methods:
            self._methods[name] = load_method(name, self.embed)
        return self._methods[name]

    def index_of(self, entry: Entry) -> int | None:
        """Return the item or pattern that an entry names, if the corpus has it."""
        return (self._find_item if entry.kind == "term" else self._find_pattern)(entry.key)

    def lexicon(self) -> Lexicon:
        return read_lexicon(self.db, self.task, self.entries, self.index_of)

    def held_terms(self) -> dict[int, Entry]:
        """Return the terms that some label holds, by item."""
        held = (entry for entry in self.entries if entry.kind == "term" and entry.status in HELD)
        return {item: entry for entry in held if (item := self.index_of(entry)) is not None}

    def save_mentions(self) -> None:
        """Bring the sample's mentions into line with the terms that are now held."""
        self.refresh()
        task = self.task
        keys = {item: entry.key for item, entry in self.held_terms().items()}
        wanted = task.mentions_of(list(keys))
        if self._written is None:
            index.clear_sample_mentions(self.db)
        written, old_keys = self._written or (np.zeros_like(wanted), {})
        for change, spans, key_of in (
            (index.delete_mentions, written & ~wanted, old_keys),
            (index.insert_mentions, wanted & ~written, keys),
        ):
            places = self.tokens.places(task.spans.where(spans))
            change(self.db, [key_of[item] for item in task.item[spans].tolist()], places)
        self._written = wanted, keys

    def forget_mentions(self) -> None:
        """Take note that something else has written them."""
        self._written = None

    def _forget(self) -> None:
        self._given, self._methods = None, {}


def read_lexicon(
    db: Database, task: Task, entries: list[Entry], index_of: Callable[[Entry], int | None]
) -> Lexicon:
    """Set out where the terms, or the pairs, and their patterns stand."""
    labels = held_labels(entries)
    items = np.zeros((len(labels), task.size), np.int8)
    patterns = np.zeros((len(labels), task.patterns.size), np.int8)
    confidence, scores = np.zeros(items.shape, np.float32), log.promotion_scores(db, DEFAULT_METHOD)
    accepted = np.zeros(items.shape, bool)
    # What was withdrawn once may come back. Twice is final, so that the loop must end.
    final = log.withdrawn_twice(db)
    for entry in entries:
        name = entry.kind, entry.key, entry.label
        if entry.label not in labels or (entry.status == WITHDRAWN and name not in final):
            continue
        if (number := index_of(entry)) is not None:
            place = labels.index(entry.label), number
            (patterns if entry.kind == "pattern" else items)[place] = STANDINGS[entry.status]
            if entry.kind != "pattern":
                confidence[place], accepted[place] = scores.get(name, 0), entry.status == ACCEPTED
    iteration, available = log.last_iteration(db) + 1, task.has_mention(known(items))
    return Lexicon(
        labels, connection.coupling(db), iteration, items, patterns, available, confidence, accepted
    )
