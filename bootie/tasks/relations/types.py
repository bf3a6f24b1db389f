"""The labels of terms that a relation's slots have, and the terms that those rule out."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean

import numpy as np

from bootie.entries import HELD, REJECTED, Entry
from bootie.labels import SIDES, Coupling
from bootie.tasks.relations.arguments import Sort
from bootie.tasks.relations.corpus import PairCorpus
from bootie.text.candidates import ONE_KIND
from bootie.text.hashes import phrase_hash

# A slot is taken to have a label that holds this share of its terms, and more than its rivals do.
INFERRED_FROM = 0.3


class Types:
    """Each list has an entry for each slot: the first relation's head, its tail, and so on."""

    def __init__(
        self, relations: Sequence[str], entries: Sequence[Entry], coupling: Coupling
    ) -> None:
        self._coupling = coupling
        self._keys: dict[tuple[str, bool], set[str]] = defaultdict(set)
        for entry in entries:
            if entry.kind == "term" and entry.status in (*HELD, REJECTED):
                self._keys[entry.label, entry.status in HELD].add(entry.key)
        self._is_name = {e.key: e.text != e.text.lower() for e in entries if e.kind == "term"}
        self._term_labels = sorted(label for label, is_held in self._keys if is_held)
        pairs = [entry for entry in entries if entry.kind == "pair" and entry.status in HELD]
        self.labels: list[str | None] = [
            coupling.argument_label(relation, side)
            or self._inferred({e.key.split("\t")[place] for e in pairs if e.label == relation})
            for relation in relations
            for place, side in enumerate(SIDES)
        ]
        #: For each relation, its pairs' terms, whether or not the text in memory has them.
        self.pairs = [
            [
                [phrase_hash(key.split(" ")) for key in e.key.split("\t")]
                for e in pairs
                if e.label == name
            ]
            for name in relations
        ]
        #: The hashes of the terms that have each slot's label, and of those that cannot.
        self._members = [_hashes(self._keys[label, True] if label else ()) for label in self.labels]
        self._barred = [_hashes(self._against(label) if label else ()) for label in self.labels]

    def allows(self, corpus: PairCorpus) -> np.ndarray:
        """Relations by statements: whether neither argument is known to be of another type."""
        arguments, statements = corpus.arguments, corpus.statements
        if not any(self.labels):
            return np.ones((len(self.labels) // 2, statements.size), bool)
        fits = np.array([~np.isin(arguments.terms, barred) for barred in self._barred])
        for row, label, members in zip(fits, self.labels, self._members, strict=True):
            # "The firm" is no more one of the companies than "it" is.
            if (
                label
                and (keys := self._keys[label, True])
                and mean(map(self._is_name.__getitem__, keys)) >= ONE_KIND
            ):
                row &= (arguments.sort != Sort.COMMON) | np.isin(arguments.terms, members)
        return fits[0::2][:, statements.head] & fits[1::2][:, statements.tail]

    def _against(self, label: str) -> set[str]:
        rivals = [other for other in self._term_labels if self._coupling.excludes(label, other)]
        return self._keys[label, False].union(*(self._keys[rival, True] for rival in rivals))

    def _inferred(self, keys: set[str]) -> str | None:
        held = {label: len(keys & self._keys[label, True]) for label in self._term_labels}
        # Of nested labels that hold as many, the outermost claims least.
        depth = {label: len(self._coupling.above(label)) for label in held}
        label = max(held, key=lambda label: (held[label], -depth[label]), default=None)
        if label is None or held[label] <= 2 * len(keys & self._against(label)):
            return None
        return label if held[label] >= INFERRED_FROM * len(keys) else None


def _hashes(keys: set[str] | tuple[()]) -> np.ndarray:
    return np.array(sorted(phrase_hash(key.split(" ")) for key in keys), np.uint64)
