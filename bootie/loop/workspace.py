"""A project of terms, in memory."""

from collections.abc import Callable
from functools import cache

import numpy as np
from sqlite_utils import Database

from bootie.entries import ACCEPTED, GIVEN, HELD, PROMOTED, REJECTED, SEED, WITHDRAWN, Entry
from bootie.loop.loaded import Loaded
from bootie.loop.method import Lexicon, Method, Standing, known
from bootie.loop.methods import DEFAULT_METHOD, load_method
from bootie.patterns.notation import parse_pattern
from bootie.store import connection, log, texts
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
    _find_item: Callable[[str], int | None]
    _find_pattern: Callable[[str], int | None]

    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self._methods: dict[str, Method] = {}
        self._given: list[Entry] | None = None
        self._data_version: int | None = None
        # The spans and keys now in the mentions table, if this workspace put them there.
        self._written: tuple[np.ndarray, dict[int, str]] | None = None

    def refresh(self) -> None:
        super().refresh()
        if (given := sorted(e for e in self.entries if e.status in GIVEN)) != self._given:
            task = self.task = TermTask(
                self.tokens,
                [entry.text for entry in given if entry.kind == "term"],
                [parse_pattern(entry.key) for entry in given if entry.kind == "pattern"],
            )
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
        task = self.task
        labels = sorted({entry.label for entry in self.entries if entry.status in HELD})
        standing = {
            "term": np.zeros((len(labels), task.size), np.int8),
            "pattern": np.zeros((len(labels), task.patterns.size), np.int8),
        }
        # What was withdrawn once may come back. Twice is final, so that the loop must end.
        final = log.withdrawn_twice(self.db)
        for entry in self.entries:
            if entry.status == WITHDRAWN and (entry.kind, entry.key, entry.label) not in final:
                continue
            if entry.label in labels and (index := self.index_of(entry)) is not None:
                standing[entry.kind][labels.index(entry.label), index] = STANDINGS[entry.status]
        available = task.has_mention(known(standing["term"]))
        iteration = log.last_iteration(self.db) + 1
        confidence = np.zeros(standing["term"].shape, np.float32)
        for key, label, score in log.promotion_scores(self.db, DEFAULT_METHOD):
            if label in labels and (item := self._find_item(key)) is not None:
                confidence[labels.index(label), item] = score
        coupling = connection.coupling(self.db)
        return Lexicon(
            labels,
            coupling,
            iteration,
            standing["term"],
            standing["pattern"],
            available,
            confidence,
        )

    def held_terms(self) -> dict[int, Entry]:
        """Return the terms that some label holds, by item."""
        held = (entry for entry in self.entries if entry.kind == "term" and entry.status in HELD)
        return {item: entry for entry in held if (item := self.index_of(entry)) is not None}

    def save_mentions(self) -> None:
        self.refresh()
        task = self.task
        keys = {item: entry.key for item, entry in self.held_terms().items()}
        held = np.zeros(task.size, bool)
        held[list(keys)] = True
        wanted = task.mentions(held) & held[task.item]
        if self._written is None:
            texts.clear_mentions(self.db)
        written, old_keys = self._written or (np.zeros_like(wanted), {})
        for change, spans, key_of in (
            (texts.delete_mentions, written & ~wanted, old_keys),
            (texts.insert_mentions, wanted & ~written, keys),
        ):
            items = task.item[spans].tolist()
            change(self.db, [key_of[item] for item in items], self.places(task.spans.where(spans)))
        self._written = wanted, keys

    def _forget(self) -> None:
        self._given, self._methods = None, {}
