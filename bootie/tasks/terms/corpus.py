"""The corpus as candidate terms (items), their occurrences, and the patterns around them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from scipy import sparse

from bootie.entries import ARROW, GIVEN, REGEX, Entry, is_expression
from bootie.index.search import nearest
from bootie.patterns.contexts import Contexts
from bootie.patterns.expressions import find_expression
from bootie.patterns.notation import Pattern, is_pattern, parse_pattern
from bootie.patterns.table import PatternTable
from bootie.text.candidates import ONE_KIND, Candidates, Names, find_candidates
from bootie.text.hashes import HashTable, among, phrase_hash
from bootie.text.matching import find_terms, which_phrase
from bootie.text.spans import Spans, lies_within
from bootie.text.tokens import Tokens
from bootie.text.words import term_key, words_of


class TermCorpus:
    """A corpus as items and patterns. It depends on the user's own, never on what was learned."""

    def __init__(
        self,
        tokens: Tokens,
        given_terms: Sequence[str],
        given_patterns: Sequence[Pattern],
        earlier: TermCorpus | None = None,
        exact: Collection[str] = (),
    ) -> None:
        """An `earlier` task on the same tokens saves finding their names and candidates again.

        The `exact` words are items apart from their other cases.
        """
        self._exact = exact
        self.tokens = tokens
        self._given_patterns = given_patterns
        self._mentions: tuple[np.ndarray, np.ndarray] | None = None
        self.names: Names = earlier.names if earlier else Names(tokens)
        self.candidates: Candidates = (
            earlier.candidates if earlier else find_candidates(tokens, self.names)
        )
        self.occurrences = find_occurrences(tokens, self.names, self.candidates, given_terms)
        self.spans = self.occurrences.spans
        for word in exact:
            is_word = tokens.form_is(word.__eq__)[self.spans.start] & (self.spans.length == 1)
            self.occurrences.hashes[is_word] = phrase_hash([word])
        self.hashes, item = np.unique(self.occurrences.hashes, return_inverse=True)
        self.item = item.astype(np.int32)
        self.size, self._items = len(self.hashes), HashTable(self.hashes)
        self.contexts = Contexts(tokens, self.spans, self.occurrences.is_whole)

        # The user's pattern vouches for the boundaries of what it extracts.
        self._vouched = np.zeros(self.spans.size, bool)
        for pattern in given_patterns:
            self._vouched[self.contexts.extracted_by(pattern)] = True
        self.is_whole = self.occurrences.is_whole | self._vouched
        self.is_mention = ~self.occurrences.cuts_name | self.is_whole | self.occurrences.is_given

        free_standing = ~self.occurrences.cuts_name | self.is_whole
        teaches = free_standing | self.is_mention & (self.count(free_standing) == 0)[self.item]
        self.teaches = teaches & tokens.is_original[self.spans.start]

    @classmethod
    def for_entries(
        cls, tokens: Tokens, given: Sequence[Entry], earlier: TermCorpus | None = None
    ) -> Self:
        terms = [entry.text for entry in given if entry.kind == "term"]
        patterns = [
            parse_pattern(entry.key)
            for entry in given
            if entry.kind == "pattern" and not is_expression(entry)
        ]
        exact = {e.key for e in given if e.kind == "term" and e.key != term_key(e.key)}
        return cls(tokens, terms, patterns, earlier, exact)

    def count(self, chosen: np.ndarray) -> np.ndarray:
        """Count each item's occurrences among the chosen ones."""
        return np.bincount(self.item[chosen], minlength=self.size)

    def find(self, term: str) -> int | None:
        (item,) = self.items_for(self.hash_of(term))
        return None if item < 0 else int(item)

    def hash_of(self, term: str) -> np.ndarray:
        return _hash(term, term in self._exact)

    def items_for(self, hashes: np.ndarray) -> np.ndarray:
        """Return the item that has each hash, or -1."""
        return self._items.find(hashes)

    def text(self, item: int) -> str:
        """Return the item's commonest spelling."""
        spans = self.spans.where(self.occurrences_of(item)[:200])
        spellings = Counter(map(self.tokens.text, spans.start, spans.end, strict=True))
        return min(spellings, key=lambda text: (-spellings[text], text.isupper(), text))

    def occurrences_of(self, item: int) -> np.ndarray:
        order, bounds = self._by_item
        return order[bounds[item] : bounds[item + 1]]

    def mentions(self, known: np.ndarray) -> np.ndarray:
        """Mark the mentions of every item that lie inside no longer mention of a known one."""
        # An iteration asks three times, mostly about the same items.
        if self._mentions is None or not np.array_equal(known, self._mentions[0]):
            outer = self.spans.where(self.is_mention & known[self.item])
            self._mentions = known.copy(), self.is_mention & ~lies_within(self.spans, outer)
        return self._mentions[1]

    def held_mentions(self, held: Sequence[Entry]) -> tuple[list[str], Spans]:
        """Find the mentions of some terms, which hide each other, and give each one's key."""
        tokens, key_of = (
            self.tokens,
            {n: e.key for e in held if (n := self.find(e.key)) is not None},
        )
        is_taken = np.isin(self.item, list(key_of)) & self.is_mention
        # The rules for candidates know which uses of one word are nouns, but miss many phrases.
        taken = {key_of[item] for item in np.unique(self.item[is_taken]).tolist()}
        others = [e for e in held if e.status not in GIVEN and (" " in e.key or e.key not in taken)]
        matched = find_terms(tokens, self.names, [entry.text for entry in others])
        matched = matched.where(~among(matched.code, self.spans.code[is_taken]))
        which = which_phrase(tokens, matched, [entry.key for entry in others])
        whole_names = self.spans.where(self.occurrences.is_whole & self.occurrences.is_name)
        stands_free = ~lies_within(matched, whole_names)
        is_free_somewhere = np.bincount(which, stands_free, len(others)) > 0
        is_free_somewhere |= np.array([entry.key in taken for entry in others], bool)
        kept = stands_free | ~is_free_somewhere[which]

        spans = Spans.joined(self.spans.where(is_taken), matched.where(kept))
        keys = [key_of[item] for item in self.item[is_taken].tolist()]
        keys += [others[number].key for number in which[kept].tolist()]
        outer = np.flatnonzero(~lies_within(spans, spans))
        return [keys[number] for number in outer.tolist()], spans.where(outer)

    def extracted(self, pattern: str) -> Spans:
        if pattern.startswith(REGEX):
            return find_expression(self.tokens, pattern)
        return self.spans.where(self.contexts.extracted_by(parse_pattern(pattern)))

    def has_mention(self, known: np.ndarray) -> np.ndarray:
        return self.count(self.mentions(known)) > 0

    def patterns_of(self, item: int) -> np.ndarray:
        return self.extracts.indices[self.extracts.indptr[item] : self.extracts.indptr[item + 1]]

    def count_extracted(self, items: np.ndarray) -> np.ndarray:
        """Count, for each row of items, how many each pattern extracts."""
        return np.array([self.extracts[np.flatnonzero(row)].sum(axis=0) for row in items], float)

    def extracted_by(self, patterns: np.ndarray) -> np.ndarray:
        """Mark, for each row of patterns, the items that any of them extracts."""
        return self.count_extracting(patterns) > 0

    def count_extracting(self, patterns: np.ndarray) -> np.ndarray:
        """Count, for each row of patterns, how many extract each item."""
        return np.array(
            [
                self.patterns.by_pattern[:, np.flatnonzero(row)].sign().sum(axis=1)
                for row in patterns
            ]
        )

    def resembles(self, examples: np.ndarray) -> np.ndarray:
        """Mark the items with sound boundaries that are names, or not, as the examples are."""
        share = self.is_name[examples].mean() if examples.any() else 0.5
        if share >= ONE_KIND:
            return self.is_sound & self.is_name
        if share <= 1 - ONE_KIND:
            return self.is_sound & ~self.is_name
        return self.is_sound

    @cached_property
    def is_name(self) -> np.ndarray:
        return 2 * self.count(self.occurrences.is_name) > self.count(np.ones(len(self.item), bool))

    @cached_property
    def is_sound(self) -> np.ndarray:
        """Items with trusted boundaries. A phrase of several common words must recur to earn it."""
        plain_word = self.tokens.after_space & ~self.names.is_name
        is_phrase = Spans(self.spans.start + 1, self.spans.end).total(plain_word) > 0
        needed = np.where(self.count(is_phrase) > 0, 2, 1)
        return (self.count(self.is_whole & self.teaches) >= needed) | (
            self.count(self._vouched) > 0
        )

    @cached_property
    def frequency(self) -> np.ndarray:
        """How often each item occurs, not counting repeated sentences."""
        return self.count(self.teaches)

    @cached_property
    def patterns(self) -> PatternTable:
        return PatternTable(self.contexts, self.item, self.teaches, self._given_patterns)

    @cached_property
    def extracts(self) -> sparse.csr_array:
        """Items by patterns: 1 where the pattern extracts the item, however often."""
        return self.patterns.weighted(np.sign)

    @cached_property
    def _by_item(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.item, kind="stable")
        return order.astype(np.int32), np.searchsorted(self.item[order], np.arange(self.size + 1))


@dataclass(frozen=True)
class Occurrences:
    """Distinct spans in reading order. The flags mean what they do for `Candidates`."""

    spans: Spans
    hashes: np.ndarray
    is_whole: np.ndarray
    is_name: np.ndarray
    cuts_name: np.ndarray
    is_given: np.ndarray


def find_occurrences(
    tokens: Tokens, names: Names, candidates: Candidates, given_terms: Sequence[str]
) -> Occurrences:
    given = find_terms(tokens, names, given_terms)
    given = given.where(~lies_within(given, given))
    hashes = tokens.hashes(candidates.spans)
    # The user's terms have the last word, on their own mentions and on anything inside them.
    free = ~among(hashes, tokens.hashes(given)) & ~lies_within(candidates.spans, given)
    free &= ~_is_minor_sense(tokens, names, candidates, hashes)

    spans = Spans.joined(candidates.spans.where(free), given)
    order = np.argsort(spans.code, kind="stable")

    def merged(for_candidates: np.ndarray, for_given: np.ndarray) -> np.ndarray:
        return np.concatenate([for_candidates[free], for_given])[order]

    given_cuts = among(given.code, candidates.spans.code[candidates.cuts_name])
    return Occurrences(
        spans=spans.where(order),
        hashes=merged(hashes, tokens.hashes(given)),
        is_whole=merged(candidates.is_whole, ~given_cuts),
        is_name=merged(
            candidates.is_name, names.is_name[given.start] & names.is_name[given.end - 1]
        ),
        cuts_name=merged(candidates.cuts_name, given_cuts),
        is_given=merged(np.zeros(len(free), bool), np.ones(given.size, bool)),
    )


def _is_minor_sense(
    tokens: Tokens, names: Names, candidates: Candidates, hashes: np.ndarray
) -> np.ndarray:
    """Where a word is both a name and a common noun ("Turkey"), mark the rarer use."""
    start = candidates.spans.start
    is_name = names.in_capitals[start] > names.in_lower_case[start]
    is_rarer = np.where(is_name, ~tokens.has_capital[start], candidates.is_name)
    return (candidates.spans.length == 1) & is_rarer & among(hashes, hashes[~is_rarer])


def matches(corpus: TermCorpus, text: str) -> Spans:
    """Find where a term occurs, or what a pattern extracts."""
    if is_pattern(text):
        return corpus.extracted(text)
    return find_terms(corpus.tokens, corpus.names, [text])


def near_spellings(corpus: TermCorpus, term: str) -> list[str]:
    if is_pattern(term) or ARROW in term:
        return []
    similar_words = [
        near for word in words_of(term) for near in nearest(word, corpus.tokens.words, 5)
    ]
    shared = corpus.spans.total(corpus.tokens.word_in(similar_words))
    overlap = np.zeros(corpus.size)
    overlap[corpus.item] = shared + shared / corpus.spans.length
    items = np.argsort(-overlap, kind="stable")[:200].tolist()
    return nearest(term, (corpus.text(item) for item in items if overlap[item]))


@lru_cache(maxsize=1 << 16)
def _hash(term: str, is_exact: bool) -> np.ndarray:
    return np.array([phrase_hash([term] if is_exact else words_of(term))], np.uint64)
