"""A project's relations, in memory."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Self

import numpy as np

from bootie.corpus.hashes import phrase_hash
from bootie.entries import ARROW, GIVEN, HELD, REJECTED, Entry, held_labels
from bootie.loop.method import Lexicon, Standing, holds
from bootie.loop.methods import SNOWBALLS
from bootie.loop.workspace import Workspace, read_lexicon
from bootie.patterns.pair_notation import parse_pair_pattern
from bootie.relations.scoring import PairAgreement, PairMethod
from bootie.relations.snowball import Snowball
from bootie.relations.types import Types
from bootie.relations.views import Views
from bootie.store import connection, pairs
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
        given = sorted(
            e
            for e in self.entries
            if e.status in GIVEN or (e.kind, e.status) == ("pattern", REJECTED)
        )
        if self.labels and (self.terms.tokens, given) != self._basis:
            self.task, self._basis = self.task_with(given), (self.terms.tokens, given)
            self._methods: dict[str, PairMethod] = {}
            self.__dict__.pop("views", None)
            index = cache(self._index)
            self.index_of = lambda entry: index(entry.kind, entry.key)
            self.pattern_text = cache(lambda column: str(self.task.patterns.pattern(column)))
        return self

    def task_with(self, given: Sequence[Entry]) -> PairTask:
        terms = self.terms.task
        found = sorted({sides_of(entry.text) for entry in given if entry.kind == "pair"})
        patterns = sorted({(e.key, e.status in GIVEN) for e in given if e.kind == "pattern"})
        wanted, rejected = (
            [parse_pair_pattern(key) for key, own in patterns if own == is_given]
            for is_given in (True, False)
        )
        return PairTask(terms.tokens, terms.names, terms.candidates, found, wanted, rejected)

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
        stated = list(self._stated()) if self.refreshed().labels else []
        places = []
        if stated:
            statements, chosen = self.task.statements, [row[-1] for row in stated]
            spans = statements.arguments.spans
            places = [
                self.terms.places(spans.where(s[chosen]))
                for s in (statements.head, statements.tail)
            ]
        rows = zip(stated, *places, strict=True)
        pairs.replace_mentions(self.db, [(*row[:3], head, tail) for row, head, tail in rows])

    def _stated(self) -> Iterator[tuple[str, str, str, int]]:
        """Yield each held pair's statements that a held pattern, or one of its own, fits.

        Two terms also meet in sentences about other things. Only if no such pattern fits any
        statement, as may be for a seed, are all of them listed.
        """
        task, table, evidence = self.task, self.task.patterns, pairs.evidence(self.db)
        held = holds(self.lexicon().patterns)
        for entry, item in self.held_pairs():
            is_held, own = held[self.labels.index(entry.label)], evidence[entry.key, entry.label]

            def rank(
                column: int, is_held: np.ndarray = is_held, own: set[str] = own
            ) -> tuple[bool, bool, int]:
                speaks = bool(is_held[column]) or self.pattern_text(column) in own
                return speaks, bool(is_held[column]), -table.shape[column]

            best = {
                n: max(fits, key=rank) for n in task.statements_of(item) if len(fits := table.of(n))
            }
            spoken = [n for n, column in best.items() if rank(column)[0]]
            for statement in spoken or best:
                yield entry.key, entry.label, self.pattern_text(best[statement]), statement

    def _index(self, kind: str, key: str) -> int | None:
        if kind == "pair":
            (index,) = self.task.items_for([sides_of(key, "\t")])
        else:
            (index,) = self.task.patterns.columns_for([parse_pair_pattern(key)])
        return None if index < 0 else int(index)


def sides_of(text: str, separator: str = ARROW) -> tuple[str, str]:
    head, _, tail = text.partition(separator)
    return head, tail
