"""A project's relations, in memory."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Self

import numpy as np

from bootie.corpus.hashes import phrase_hash
from bootie.entries import ARROW, HELD, Entry, held_labels
from bootie.loop.method import Lexicon, Standing
from bootie.loop.methods import SNOWBALLS
from bootie.loop.workspace import Workspace, read_lexicon
from bootie.patterns.pair_notation import parse_pair_pattern
from bootie.relations.mentions import given_of, pair_task, sides_of, stated
from bootie.relations.scoring import PairAgreement, PairMethod
from bootie.relations.snowball import Snowball
from bootie.relations.types import Types
from bootie.relations.views import Views
from bootie.store import connection, index, pairs
from bootie.tasks.pairs import PairTask


class Relations:
    task: PairTask
    index_of: Callable[[Entry], int | None]  # The item or pattern that an entry names, if any.
    pattern_text: Callable[[int], str]

    def __init__(self, terms: Workspace) -> None:
        self.terms, self.db = terms, terms.db
        self._basis: tuple[object, list[Entry]] | None = None

    def refreshed(self) -> Self:
        """Catch up with the workspace for terms, which has caught up with the store."""
        self.entries, self.labels = self.terms.relational, held_labels(self.terms.relational)
        given = given_of(self.entries)
        if self.labels and (self.terms.tokens, given) != self._basis:
            self.task, self._basis = pair_task(self.terms.task, given), (self.terms.tokens, given)
            self._methods: dict[str, PairMethod] = {}
            self.__dict__.pop("views", None)
            find = cache(self._find)
            self.index_of = lambda entry: find(entry.kind, entry.key)
            self.pattern_text = cache(lambda column: str(self.task.patterns.pattern(column)))
        return self

    @cached_property
    def views(self) -> Views:
        return Views(self.task, self.terms.embed)

    def method(self, name: str) -> PairMethod:
        """Return a method for relations. One that is only for terms leaves them to the default."""
        name = name if name in SNOWBALLS else ""
        if name not in self._methods:
            self._methods[name] = Snowball(name, self.views) if name else PairAgreement(self.views)
        return self._methods[name]

    def lexicon(self) -> Lexicon:
        return read_lexicon(self.db, self.task, self.entries, self.index_of)

    def types(self) -> Types:
        return Types(self.labels, self.terms.entries + self.entries, connection.coupling(self.db))

    def text(self, item: int) -> str:
        return ARROW.join(self.task.pair(item))

    def held_pairs(self) -> Iterator[tuple[Entry, int]]:
        """Yield the pairs that some relation holds and the corpus has, oldest first."""
        for entry in self.entries:
            is_held = entry.kind == "pair" and entry.status in HELD
            if is_held and (item := self.index_of(entry)) is not None:
                yield entry, item

    def vouching(self, term_labels: list[str]) -> np.ndarray:
        """Labels by terms: the score of the best pair that has the term in a slot of that label."""
        lexicon, slots, terms = self.lexicon(), self.types().labels, self.terms.task
        found = np.zeros((len(term_labels), terms.size + 1), np.float32)
        for entry, item in self.held_pairs():
            row = self.labels.index(entry.label)
            score = (
                1 if lexicon.items[row, item] == Standing.GIVEN else lexicon.confidence[row, item]
            )
            for label, key in zip(slots[2 * row :], entry.key.split("\t"), strict=False):
                if label in term_labels:
                    (term,) = terms.items_for(np.array([phrase_hash(key.split(" "))], np.uint64))
                    place = term_labels.index(label), term
                    found[place] = max(found[place], score)
        return found[:, :-1]

    def save_mentions(self) -> None:
        """Bring the sample's statements into line with the pairs that are now held."""
        index.clear_sample_statements(self.db)
        if self.refreshed().labels:
            rows = stated(self.task, self.terms.tokens, self.entries, pairs.evidence(self.db))
            index.insert_statements(self.db, rows)

    def _find(self, kind: str, key: str) -> int | None:
        if kind == "pair":
            (number,) = self.task.items_for([sides_of(key, "\t")])
        else:
            (number,) = self.task.patterns.columns_for([parse_pair_pattern(key)])
        return None if number < 0 else int(number)
