"""What fills each relation's two slots. Each slot is found as a label of terms would be."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bootie.entries import SEED, Entry
from bootie.learn.similarity import unit
from bootie.loop.lexicon import best_first
from bootie.models.states import States, passages, unpacked
from bootie.tasks.relations.arguments import Arguments, Sort
from bootie.tasks.terms.corpus import TermCorpus
from bootie.tasks.terms.occurrences import LEAST_PROBABILITY
from bootie.tasks.terms.scored import ScoredTerms
from bootie.text.hashes import HashTable, among
from bootie.text.parsed import Parsed
from bootie.text.spans import Spans
from bootie.text.words import term_key

READ_TOKENS = 48_000
LEAST_CHANCE = 0.02  # For a span to be an argument.
# Of the terms that a seed pattern extracts, so many are compared, and so many become examples.
MOST_COMPARED, MOST_TYPICAL = 60, 12
# A pattern that is meant for names also matches "bought 100" and "bought shares".
NAME_WEIGHT = 2
ODD_BELOW, TYPICAL_FROM = 0.3, 0.4  # As shares of the likeness that the more typical half have.
BEST_FINDS, BEST_CHANCE, MOST_BOLDNESS = 5, 0.8, 20


class Fillers(NamedTuple):
    """Distinct spans, which may overlap, and each one's chance of being of each slot's type."""

    spans: Spans
    chances: np.ndarray  # Slots by spans: the first relation's head, its tail, and so on.

    def of(self, arguments: Arguments, floors: np.ndarray | None = None) -> np.ndarray:
        """Slots by arguments. A short name or a pronoun fits as well as its full name does.

        `floors` is slots by sorts: the least chance of an argument of each.
        """
        place = HashTable(self.spans.code).find(arguments.spans.code.astype(np.uint64))
        chances = np.pad(self.chances, ((0, 0), (0, 1)))[:, place]
        chances = np.maximum(chances, chances[:, arguments.meant])
        return chances if floors is None else np.maximum(chances, floors[:, arguments.sort])


class Examples(NamedTuple):
    """Some terms of a slot's type, and the hashes of some that stand in it but are not."""

    terms: list[str]
    odd: np.ndarray


class Lesson(NamedTuple):
    text: Parsed
    states: np.ndarray | None
    fillers: Fillers


class Slots:
    def __init__(
        self,
        terms: TermCorpus,
        examples: Sequence[Examples],
        states: States | None,
        also_read: Spans,
    ) -> None:
        """Find the like of each slot's examples. Slots are no rivals, as two may have one type."""
        labels = list(map(str, range(len(examples))))
        entries = [
            Entry("term", term_key(text), text, label, SEED)
            for label, own in zip(labels, examples, strict=True)
            for text in own.terms
        ]
        corpus = TermCorpus.for_entries(terms.tokens, entries, terms)
        rivals = np.zeros((len(labels), len(labels)), bool)
        scored = ScoredTerms(corpus, entries, labels, rivals, states, READ_TOKENS, also_read)
        is_given = np.zeros(scored.probability.shape, bool)
        for entry in entries:
            if (item := scored.find(entry.key)) is not None:
                is_given[int(entry.label), item] = True
        by_string = np.maximum(scored.probability, is_given)
        is_possible = (by_string >= LEAST_PROBABILITY).any(axis=0)
        possible = scored.possible_mentions(is_possible[scored.item], scored.probability, is_given)
        chances = np.array(
            list(map(_emboldened, possible.chances(rivals), ~possible.is_given, strict=True))
        )
        hashes = scored.tokens.hashes(possible.spans)
        chances *= possible.is_given | ~np.array([among(hashes, own.odd) for own in examples])
        is_likely = chances.max(axis=0, initial=0) >= LEAST_CHANCE
        spans, chances = possible.spans.where(is_likely), chances[:, is_likely]
        self.fillers = Fillers(scored.originals.to_corpus(spans), chances)

        is_chosen = scored.teachable()
        inside = spans.total(~is_chosen) == 0
        #: What a tagger can learn the slots from: some text, its states if any, and its fillers.
        self.lesson = Lesson(
            scored.tokens.parsed.where(is_chosen),
            scored.views.states if len(scored.views.read) else None,
            Fillers(spans.where(inside).within(is_chosen), chances[:, inside]),
        )

    def usual_sorts(self, arguments: Arguments) -> np.ndarray:
        """Slots by sorts: whether a slot's fillers are often of each."""
        by_sort = self.fillers.of(arguments) @ np.eye(len(Sort), dtype=np.float32)[arguments.sort]
        by_sort[:, [Sort.LEARNED, Sort.PRONOUN]] = 0
        return by_sort > by_sort.max(axis=1, keepdims=True) / 2


def sifted(
    arguments: Arguments, extracted: np.ndarray, given: np.ndarray, states: States | None
) -> Examples:
    """Sort a slot's extracted arguments by how like they are to the given ones and each other."""
    extracted, given = (_distinct(arguments, own) for own in (extracted, given))
    every = np.r_[extracted, given]
    sorts = np.eye(len(Sort), dtype=bool)[
        np.where(arguments.is_name, Sort.NAME, arguments.sort)[every]
    ]
    sorts[~arguments.case_tells[every], : Sort.COMMON + 1] = True
    votes = sorts.sum(axis=0) * np.where(np.arange(len(Sort)) == Sort.NAME, NAME_WEIGHT, 1)
    wanted = sorts[len(extracted) :].any(axis=0) if len(given) else votes == votes.max()
    has_sort = sorts[: len(extracted)] @ wanted
    typical, odd = extracted[has_sort][:MOST_COMPARED], extracted[~has_sort]
    if states and len(typical) and len(typical) + len(given) > 2:
        vectors = _in_context(arguments, np.r_[typical, given], states)
        weights = np.r_[np.ones(len(typical)), np.full(len(given), 1 + len(typical) / 4)]
        likeness = np.vecdot(vectors, unit(weights @ vectors - weights[:, None] * vectors))
        likeness = likeness[: len(typical)] / max(np.quantile(likeness, 0.75), 1e-3)
        odd = np.r_[odd, typical[likeness < ODD_BELOW]]
        typical = typical[best_first(likeness, likeness >= TYPICAL_FROM, MOST_TYPICAL)]
    return Examples(list(map(arguments.text, typical[:MOST_TYPICAL])), arguments.hashes[odd])


def _distinct(arguments: Arguments, chosen: np.ndarray) -> np.ndarray:
    """Take one argument for each term, and first those that recur."""
    chosen = arguments.meant[chosen[arguments.sort[chosen] != Sort.PRONOUN]]
    _, first, counts = np.unique(arguments.hashes[chosen], return_index=True, return_counts=True)
    return chosen[first[np.argsort(-counts.clip(max=3), kind="stable")]]


def _emboldened(chances: np.ndarray, is_new: np.ndarray) -> np.ndarray:
    """Raise a slot's odds until its best finds are likely.

    With few seeds or little text the finder doubts everything, but still ranks it rightly.
    """
    best = np.sort(chances[is_new])[-BEST_FINDS:]
    if not len(best) or (level := best.mean()) >= BEST_CHANCE:
        return chances
    factor = min(BEST_CHANCE / (1 - BEST_CHANCE) * (1 - level) / (level + 1e-6), MOST_BOLDNESS)
    return factor * chances / (1 + (factor - 1) * chances)


def _in_context(arguments: Arguments, chosen: np.ndarray, states: States) -> np.ndarray:
    tokens, spans = arguments.tokens, arguments.spans.where(chosen)
    around = passages(tokens)
    around = around.where(around.total(spans.cover(len(tokens))) > 0)
    rows = unpacked(states.read(tokens, around))
    rows, spans = rows - rows.mean(axis=0), spans.within(around.cover(len(tokens)))
    return unit(np.array([rows[start:end].mean(axis=0) for start, end in zip(*spans, strict=True)]))
