"""What may fill each relation's two slots, and the examples that it learns from."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean

import numpy as np

from bootie.entries import HELD, REJECTED, Entry
from bootie.labels import SIDES, Coupling
from bootie.loop.lexicon import Lexicon, Status
from bootie.tasks.relations.arguments import Sort
from bootie.tasks.relations.corpus import PairCorpus
from bootie.tasks.relations.features import Views
from bootie.text.candidates import ONE_KIND
from bootie.text.hashes import phrase_hash

# A slot is taken to have a label that holds this share of its terms, and more than its rivals do.
INFERRED_FROM = 0.3
SEED_WEIGHT, LEAST_WEIGHT = 2.0, 0.05
# What a seed pattern extracts is an example, and so is a term that has a slot's label.
EXTRACTED_WEIGHT, LABELLED_WEIGHT = 1.0, 0.2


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
        self.members = [_hashes(self._keys[label, True] if label else ()) for label in self.labels]
        self._barred = [_hashes(self._against(label) if label else ()) for label in self.labels]

    def allows(self, corpus: PairCorpus) -> np.ndarray:
        """Relations by statements: whether neither argument is known to be of another type."""
        arguments, statements = corpus.arguments, corpus.statements
        if not any(self.labels):
            return np.ones((len(self.labels) // 2, statements.size), bool)
        fits = np.array([~np.isin(arguments.terms, barred) for barred in self._barred])
        for row, label, members in zip(fits, self.labels, self.members, strict=True):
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


class Examples:
    """`members` and `seeds` are relations by statements. The two for slots are by arguments."""

    def __init__(self, views: Views, lexicon: Lexicon, types: Types) -> None:
        self._views, corpus = views, views.corpus
        by_pattern, by_rejected = (
            corpus.patterns.fitted_by(lexicon.patterns == standing)
            for standing in (Status.GIVEN, Status.REJECTED)
        )
        extracted = np.zeros(lexicon.items.shape, bool)
        label, statement = np.nonzero(by_pattern & types.allows(corpus))
        extracted[label, corpus.item[statement]] = True
        extracted &= lexicon.open | lexicon.members
        # Few pairs have any weight, so only their statements are looked at.
        items = np.flatnonzero((extracted | (lexicon.items != Status.NONE)).any(axis=0))
        standing, own = (
            lexicon.items[:, items],
            np.flatnonzero(np.isin(corpus.item, items, kind="table") & corpus.teaches),
        )
        self._own, self._item = own, np.searchsorted(items, corpus.item[own])
        given = np.where(
            standing == Status.GIVEN, SEED_WEIGHT, EXTRACTED_WEIGHT * extracted[:, items]
        )
        trust = np.maximum(2 * lexicon.confidence[:, items] - 1, LEAST_WEIGHT)
        learned = trust * (standing == Status.PROMOTED)

        # Not every sentence with a known pair states the relation; the closest most likely do.
        features = {name: values[own] for name, values in views.closeness.items()}
        gap = features["no path"] + 0.7 * features["three steps"] + features["names between"]
        gap = gap + 2 * corpus.statements.is_listed[own]
        self._claim = np.maximum(np.exp(-gap), 3 * by_pattern[:, own]) * ~by_rejected[:, own]
        self.seeds, self.members = self._shared(given), self._shared(np.maximum(given, learned))
        self.rejected = self._shared(standing == Status.REJECTED)
        self.slot_seeds, self.slots = self._by_slot(self.seeds), self._by_slot(self.members)
        for row, terms in zip(self.slots, types.members, strict=True):
            labelled = views.distinct[np.isin(corpus.arguments.terms[views.distinct], terms)]
            # However many there are, they do not drown the relation's own arguments.
            row[labelled] += min(LABELLED_WEIGHT, row.sum() / (len(labelled) + 1))

    def _shared(self, weights: np.ndarray) -> np.ndarray:
        """Share each pair's weight among its statements."""
        total = np.array([np.bincount(self._item, row, weights.shape[1]) for row in self._claim])
        shared = np.zeros((len(weights), self._views.corpus.statements.size), np.float32)
        shared[:, self._own] = (weights / np.maximum(total, 1))[:, self._item] * self._claim
        return shared

    def _by_slot(self, weights: np.ndarray) -> np.ndarray:
        """Weigh the arguments. No term counts for more than a seed, however often it recurs."""
        statements, arguments = self._views.corpus.statements, self._views.corpus.arguments
        slots = []
        for row in weights:
            own = self._own[row[self._own] > 0]
            for side in (statements.head[own], statements.tail[own]):
                term = np.unique(arguments.terms[side], return_inverse=True)[1]
                cap = np.minimum(1, SEED_WEIGHT / np.bincount(term, row[own])[term])
                slots.append(np.bincount(side, row[own] * cap, arguments.spans.size))
        return np.array(slots, np.float32)


def by_side(values: np.ndarray, head: np.ndarray, tail: np.ndarray) -> np.ndarray:
    """Turn slots by arguments into relations by statements, adding up the two sides."""
    return values[0::2].take(head, axis=1) + values[1::2].take(tail, axis=1)
