"""The corpus as ordered pairs of terms (items), their statements, and their patterns."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from bootie.entries import ARROW, GIVEN, HELD, REJECTED, SEED, Entry, is_relational
from bootie.patterns.contexts import NOTHING
from bootie.patterns.pair_notation import (
    BetweenPattern,
    PairPattern,
    PathPattern,
    parse_pair_pattern,
)
from bootie.store.index import Stated
from bootie.tagging.rules import Read
from bootie.tasks.relations.arguments import Arguments, Sort
from bootie.tasks.relations.statements import (
    BETWEEN,
    NO_PATTERN,
    PATH,
    SHAPES,
    Sorts,
    Statements,
    between_matches,
)
from bootie.tasks.terms.corpus import TermCorpus
from bootie.text.hashes import HashTable, extend_hashes, phrase_hash
from bootie.text.matching import find_terms
from bootie.text.spans import Spans, lies_within
from bootie.text.tokens import StoredTokens
from bootie.text.words import words_of

Pair = tuple[str, str]
# If no more of a seed pattern's matches than this lack a name, no other such pairs are looked at.
NAMELESS_SHARE = 0.3
Evidence = Mapping[tuple[str, str], set[str]]


class Given(NamedTuple):
    """The user's word on relations, whichever relation it is for."""

    pairs: Sequence[Pair] = ()
    patterns: Sequence[PairPattern] = ()
    rejected_patterns: Sequence[PairPattern] = ()

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> Self:
        def patterns(statuses: Collection[str]) -> list[PairPattern]:
            keys = {e.key for e in entries if e.kind == "pattern" and e.status in statuses}
            return list(map(parse_pair_pattern, sorted(keys)))

        entries = [entry for entry in entries if is_relational(*entry[:2])]
        pairs = {sides_of(e.text) for e in entries if e.kind == "pair" and e.status in GIVEN}
        return cls(sorted(pairs), patterns(GIVEN), patterns([REJECTED]))


class Habits(NamedTuple):
    """What the project's corpus shows, and new text is too short to."""

    sorts: Sorts
    independent: np.ndarray  # The hashes of first words that are names by themselves.


class PairCorpus:
    def __init__(
        self, text: Read, given: Given, likely: Spans, habits: Habits | None = None
    ) -> None:
        """The `likely` spans are arguments, beside those that the rules find."""
        self.tokens, self.given = text.tokens, given
        terms = sorted({term for pair in given.pairs for term in pair})
        independent = habits.independent if habits else None
        arguments = self.arguments = Arguments(*text, terms, given.patterns, likely, independent)
        self.habits = habits or Habits(_sorts(arguments, given), arguments.independent)
        statements = self.statements = Statements(arguments, self.habits.sorts, given.patterns)

        # A short name stands for the full one, unless the user's pair has it short.
        written = statements.head, statements.tail
        head, tail = full = [arguments.meant[side] for side in written]
        own = pair_hashes(given.pairs)
        for one, other in (written, (written[0], full[1]), (full[0], written[1]), full):
            is_given = np.isin(_joined(arguments.hashes[one], arguments.hashes[other]), own)
            head, tail = np.where(is_given, one, head), np.where(is_given, other, tail)
        #: For each statement, the arguments whose words name its pair.
        self.sides = head, tail
        self.hashes, self.item = np.unique(
            _joined(arguments.hashes[head], arguments.hashes[tail]), return_inverse=True
        )
        self.size, self._items = len(self.hashes), HashTable(self.hashes)
        self.teaches = statements.is_fact & text.tokens.is_original[statements.extent.start]

    def items_for(self, pairs: Sequence[Pair]) -> np.ndarray:
        """Return the item for each pair, or -1."""
        return self._items.find(pair_hashes(pairs))

    @cached_property
    def reverse(self) -> np.ndarray:
        """The item that has each one's terms the other way round."""
        order, bounds = self._by_item
        return self.item[self.statements.reverse[order[bounds[:-1]]]]

    def statements_of(self, item: int) -> np.ndarray:
        order, bounds = self._by_item
        return order[bounds[item] : bounds[item + 1]]

    def pair(self, item: int) -> Pair:
        """Return the item's commonest spelling."""
        own, text = self.statements_of(item)[:200], self.arguments.text
        spellings = Counter((text(self.sides[0][n]), text(self.sides[1][n])) for n in own)
        return min(spellings, key=lambda pair: (-spellings[pair], "".join(pair).isupper(), pair))

    def has_mention(self, known: np.ndarray) -> np.ndarray:
        """Mark the items that are stated as fact. Unlike terms, pairs do not hide each other."""
        return np.bincount(self.item[self.teaches], minlength=self.size) > 0

    def best(self, scores: np.ndarray) -> np.ndarray:
        """Give each item the highest of its statements' scores, row by row."""
        best = np.zeros((len(scores), self.size), scores.dtype)
        for own, row in zip(best, scores, strict=True):
            scored = np.flatnonzero(row)
            np.maximum.at(own, self.item[scored], row[scored])
        return best

    def count_extracted(self, items: np.ndarray) -> np.ndarray:
        """Count, for each row of items, how many each pattern extracts."""
        return np.array([self.extracts[np.flatnonzero(row)].sum(axis=0) for row in items])

    @property
    def extracts(self) -> sparse.csr_array:
        return self.patterns.counts

    @cached_property
    def patterns(self) -> PairPatterns:
        return PairPatterns(self)

    @cached_property
    def _by_item(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.item, kind="stable")
        return order, np.searchsorted(self.item[order], np.arange(self.size + 1))


class PairPatterns:
    """The user's patterns, and then every other that fits a statement."""

    def __init__(self, corpus: PairCorpus) -> None:
        statements = self._statements = corpus.statements
        self._given = list(dict.fromkeys([*corpus.given.patterns, *corpus.given.rejected_patterns]))
        given = np.array([phrase_hash(pattern.symbols) for pattern in self._given], np.uint64)
        own = statements.patterns.ravel()
        places = np.flatnonzero((own != NO_PATTERN) & ~np.isin(own, given))
        hashes, first, column = np.unique(own[places], return_index=True, return_inverse=True)
        self._examples, self._columns = places[first], HashTable(np.r_[given, hashes])
        self.size, self.full_reach = len(given) + len(hashes), 2 * statements.size

        matches = [statements.matches(pattern) for pattern in self._given]
        rows = np.concatenate([places // len(SHAPES), *matches])
        given_columns = np.repeat(np.arange(len(given)), [len(found) for found in matches])
        columns = np.r_[len(given) + column, given_columns]
        #: Statements by patterns: 1 where the pattern fits a statement of fact.
        self.fits = _marks(rows, columns, statements.is_fact[rows], (statements.size, self.size))
        #: Items by patterns, not counting repeated sentences.
        self.counts = _marks(
            corpus.item[rows], columns, corpus.teaches[rows], (corpus.size, self.size)
        )
        self.item_counts = np.bincount(self.counts.indices, minlength=self.size)
        self.mention_counts = self.item_counts

    def columns_for(self, patterns: Sequence[PairPattern]) -> np.ndarray:
        """Return the column for each pattern, or -1."""
        return self._columns.find(np.array([phrase_hash(p.symbols) for p in patterns], np.uint64))

    def of(self, statement: int) -> np.ndarray:
        return self.fits.indices[self.fits.indptr[statement] : self.fits.indptr[statement + 1]]

    def statements_of(self, column: int) -> np.ndarray:
        fits = self._fits_by_pattern
        return fits.indices[fits.indptr[column] : fits.indptr[column + 1]]

    def pattern(self, column: int) -> PairPattern:
        if column < len(self._given):
            return self._given[column]
        return self._statements.pattern(
            *divmod(int(self._examples[column - len(self._given)]), len(SHAPES))
        )

    def reach(self, column: int) -> np.ndarray:
        """Number what a pattern covers. A path does not make the same words needless."""
        return 2 * self.statements_of(column) + isinstance(self.pattern(column), PathPattern)

    @cached_property
    def by_pattern(self) -> sparse.csc_array:
        return self.counts.tocsc()

    @cached_property
    def has_word(self) -> np.ndarray:
        """Mark the patterns worth reading: those with a word, and no needless one beside them."""
        statements, (row, shape) = self._statements, np.divmod(self._examples, len(SHAPES))
        between = statements.between.where(row).total(statements.tokens.has_letter) > 0
        on_path = statements.words[row, 0] != NOTHING
        has_word = np.where(
            shape == PATH, on_path, between & (shape == BETWEEN) & statements.is_near[row]
        )
        return np.r_[np.ones(len(self._given), bool), has_word]

    @cached_property
    def shape(self) -> np.ndarray:
        """Each pattern's shape, plainest first, with -1 for the user's."""
        return np.r_[np.full(len(self._given), -1), self._examples % len(SHAPES)]

    @cached_property
    def _fits_by_pattern(self) -> sparse.csc_array:
        return self.fits.tocsc()


def pair_hashes(pairs: Sequence[Pair]) -> np.ndarray:
    sides = np.array([[phrase_hash(words_of(term)) for term in pair] for pair in pairs], np.uint64)
    return _joined(*sides.reshape(-1, 2).T)


def _joined(heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
    # Stirred first, or ("a", "b c") would hash as ("b", "a c") does.
    return extend_hashes(heads ^ (heads >> np.uint64(31)), tails)


def _sorts(arguments: Arguments, given: Given) -> Sorts:
    """Most of a text's phrases are common nouns, so seeds with few save most of the work."""
    pairs, patterns, _ = given
    if any(isinstance(pattern, PathPattern) for pattern in patterns):
        return Sorts(frozenset(Sort) - {Sort.ADDRESS, Sort.HALF}, needs_name=False)
    used = {Sort.NAME, Sort.PRONOUN, *arguments.sort[arguments.is_given].tolist()}
    used |= {Sort.HALF} if arguments.splits_given else set()
    may_be_plain = ~arguments.is_name | ~arguments.case_tells
    plain = set(arguments.hashes[arguments.is_given & may_be_plain].tolist())
    needs_name = not any(plain.issuperset(phrase_hash(words_of(t)) for t in pair) for pair in pairs)
    for pattern in patterns:
        if isinstance(pattern, BetweenPattern):
            codes = between_matches(arguments, pattern)
            sides = np.array([codes >> 32, codes & 0xFFFFFFFF])
            used |= set(arguments.sort[sides].ravel().tolist())
            needs_name &= bool(may_be_plain[sides].all(axis=0).sum() <= NAMELESS_SHARE * len(codes))
    return Sorts(frozenset(used), needs_name)


def _marks(
    rows: np.ndarray, columns: np.ndarray, chosen: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    places = rows[chosen].astype(np.int32), columns[chosen].astype(np.int32)
    return sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape).sign()


def sides_of(text: str, separator: str = ARROW) -> tuple[str, str]:
    head, _, tail = text.partition(separator)
    return head, tail


def pair_corpus(
    terms: TermCorpus, entries: Sequence[Entry], seeds: Sequence[Entry] = ()
) -> PairCorpus:
    """Make the corpus with no model, but with every statement of what is held or in `seeds`."""
    entries = [*entries, *(seed._replace(status=SEED) for seed in seeds)]
    text = Read(terms.tokens, terms.names, terms.candidates)
    pairs = (e.text for e in entries if e.kind == "pair" and e.status in HELD)
    held = find_terms(
        text.tokens, text.names, sorted({t for pair in pairs for t in sides_of(pair)})
    )
    return PairCorpus(text, Given.of(entries), held.where(~lies_within(held, held)))


def statements_for(corpus: PairCorpus, kind: str, text: str) -> np.ndarray:
    """Return the statements that have a pair, or that a pattern fits."""
    if kind == "pair":
        (item,) = corpus.items_for([sides_of(text)])
        return corpus.statements_of(item) if item >= 0 else np.empty(0, int)
    return corpus.statements.matches(parse_pair_pattern(text))


def stated(
    corpus: PairCorpus, tokens: StoredTokens, entries: Sequence[Entry], evidence: Evidence
) -> list[Stated]:
    rows = list(_stated(corpus, entries, evidence))
    statements, chosen = corpus.statements, [row[-1] for row in rows]
    heads, tails = (
        tokens.places(statements.arguments.spans.where(side[chosen]))
        for side in (statements.head, statements.tail)
    )
    placed = zip(rows, heads, tails, strict=True)
    return [Stated(*row[:3], head, tail, row[3]) for row, head, tail in placed]


def _stated(
    corpus: PairCorpus, entries: Sequence[Entry], evidence: Evidence
) -> Iterator[tuple[str, str, str, bool, int]]:
    """Yield each held pair's statements that a held pattern, or one of its own, fits.

    Two terms also meet in sentences about other things. Those are listed only for the user's own
    pairs, and only if no such pattern fits any statement.
    """
    table, held = (
        corpus.patterns,
        [e for e in entries if is_relational(*e[:2]) and e.status in HELD],
    )
    patterns = [entry for entry in held if entry.kind == "pattern"]
    columns = table.columns_for([parse_pair_pattern(entry.key) for entry in patterns]).tolist()
    is_held = {(column, entry.label) for column, entry in zip(columns, patterns, strict=True)}
    text_of = cache(lambda column: str(table.pattern(column)))

    def rank(pair: Entry, column: int) -> tuple[bool, bool, int]:
        holds = (column, pair.label) in is_held
        speaks = holds or text_of(column) in evidence.get((pair.key, pair.label), ())
        return speaks, holds, -table.shape[column]

    for pair in (entry for entry in held if entry.kind == "pair"):
        best = {
            statement: max(fits, key=lambda column: rank(pair, column))
            for statement in statements_for(corpus, "pair", pair.text).tolist()
            if (fits := table.of(statement).tolist())
        }
        spoken = [statement for statement, column in best.items() if rank(pair, column)[0]]
        for statement in spoken or (best if pair.status in GIVEN else ()):
            yield pair.key, pair.label, text_of(best[statement]), bool(spoken), statement
