"""What surrounds each span: the patterns that it fits, found for all spans at once."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bootie.patterns import notation
from bootie.patterns.notation import (
    END,
    NUMBER,
    ROLES,
    SLOT,
    START,
    DependencyPattern,
    Pattern,
    SurfacePattern,
)
from bootie.text.hashes import extend_hashes, phrase_hash, word_hash
from bootie.text.spans import Spans
from bootie.text.tokens import Tokens
from bootie.text.words import is_number

# Tokens before and after the term, for each shape of surface pattern that is proposed.
WIDTHS = ((1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (0, 3), (1, 1), (2, 1), (1, 2))
MARKERS = (NUMBER, START, END, SLOT, *ROLES)
MOST_SYMBOLS = 4
# Relation names from spaCy's English scheme, Universal Dependencies and German TIGER.
RELATIONS = {
    notation.SUBJECT: {"nsubj", "sb"},
    notation.PASSIVE_SUBJECT: {"nsubjpass", "nsubj:pass"},
    notation.OBJECT: {"dobj", "obj", "dative", "iobj", "oa", "da"},
    notation.OWNER: {"poss", "nmod:poss", "ag"},
    notation.MODIFIER: {"compound", "amod", "npadvmod"},
}
CONJUNCT = {"conj"}
APPOSITION = {"appos", "app"}
OBLIQUE = {"obl", "nmod", "obl:mod", "obl:arg", "obl:agent"}
MOST_CONJUNCTS = 8
NOTHING = -1


class Fits(NamedTuple):
    """Spans, and for each the symbols of one pattern that it fits, padded with NOTHING."""

    span: np.ndarray
    symbols: np.ndarray


class Contexts:
    """The patterns around some overlapping spans.

    A pattern with words on one side only fits several spans at once: "[X] said" touches both
    "Ada Lovelace" and "Lovelace". It extracts the preferred ones, or failing those the longest.
    """

    def __init__(self, tokens: Tokens, spans: Spans, preferred: np.ndarray) -> None:
        self.tokens, self.spans, self.preferred = tokens, spans, preferred
        # A symbol numbers a word of the corpus or a marker.
        self.names = [*tokens.words, *MARKERS]
        self._marker = {name: len(tokens.words) + place for place, name in enumerate(MARKERS)}
        marker_hashes = np.array([word_hash(name) for name in MARKERS], np.uint64)
        self._hashes = np.concatenate([tokens.word_hashes, marker_hashes])
        self._symbol = np.where(tokens.form_is(is_number), self._marker[NUMBER], tokens.word)
        self._sentences = tokens.sentences_around(spans)
        self._owns_start = self._owners(spans.start)
        self._owns_end = self._owners(spans.end)

    def all_fits(self) -> Iterator[Fits]:
        """Yield every pattern of every span. Equal patterns come in the same batch."""
        for before, after in WIDTHS:
            span = self._fitting(before, after)
            columns = [
                *(self._before(span, step, self._symbol) for step in range(before, 0, -1)),
                np.full(len(span), self._marker[SLOT]),
                *(self._after(span, step, self._symbol) for step in range(1, after + 1)),
            ]
            yield self._padded(span, columns)
        for role, (span, positions) in self._dependencies.items():
            markers = [np.full(len(span), self._marker[name]) for name in (SLOT, role)]
            words = [np.where(at == NOTHING, NOTHING, self._symbol[at]) for at in positions]
            yield self._padded(span, markers + words)

    def hashes(self, symbols: np.ndarray) -> np.ndarray:
        """Return the `pattern_hash` of each row of symbols."""
        hashes = np.zeros(len(symbols), np.uint64)
        for column in symbols.T:
            extended = extend_hashes(hashes, self._hashes[column])
            hashes = np.where(column == NOTHING, hashes, extended)
        return hashes

    def pattern(self, symbols: np.ndarray) -> Pattern:
        names = tuple(self.names[symbol] for symbol in symbols if symbol != NOTHING)
        if names[1] in ROLES:
            return DependencyPattern(names[1], names[2:])
        slot = names.index(SLOT)
        return SurfacePattern(names[:slot], names[slot + 1 :])

    def around(self, start: int, end: int) -> SurfacePattern:
        """Return the pattern of the two tokens on either side of any stretch."""
        tokens = self.tokens
        first, after = (
            tokens.sentences.start[tokens.sentence[start]],
            tokens.sentences.end[tokens.sentence[end - 1]],
        )
        left = [START, *(self.names[n] for n in self._symbol[max(first, start - 2) : start])]
        right = [*(self.names[n] for n in self._symbol[end : min(after, end + 2)]), END]
        return SurfacePattern(tuple(left[-2:]), tuple(right[:2]))

    def extracted_by(self, pattern: Pattern) -> np.ndarray:
        """Return the spans that one pattern extracts, whatever its shape."""
        if isinstance(pattern, DependencyPattern):
            span, positions = self._dependencies[pattern.role]
            fits = np.ones(len(span), bool)
            for place, at in enumerate(positions):
                if place < len(pattern.words):
                    name = pattern.words[place]
                    fits &= (at != NOTHING) & self._are(self._symbols_for(name)[at], name)
                else:
                    fits &= at == NOTHING
            return np.unique(span[fits])
        span = self._fitting(len(pattern.before), len(pattern.after))
        for step, name in enumerate(reversed(pattern.before), 1):
            span = span[self._are(self._before(span, step, self._symbols_for(name)), name)]
        for step, name in enumerate(pattern.after, 1):
            span = span[self._are(self._after(span, step, self._symbols_for(name)), name)]
        return span

    def _fitting(self, before: int, after: int) -> np.ndarray:
        """Return the spans with room in their sentences for a pattern of this shape."""
        spans, sentences = self.spans, self._sentences
        fits = spans.start - before >= sentences.start - 1
        fits &= spans.end + after <= sentences.end + 1
        if not after:
            fits &= self._owns_start
        if not before:
            fits &= self._owns_end
        return np.flatnonzero(fits)

    def _before(self, span: np.ndarray, step: int, symbols: np.ndarray) -> np.ndarray:
        at = self.spans.start[span] - step
        inside = at >= self._sentences.start[span]
        return np.where(inside, symbols.take(at, mode="clip"), self._marker[START])

    def _after(self, span: np.ndarray, step: int, symbols: np.ndarray) -> np.ndarray:
        at = self.spans.end[span] - 1 + step
        inside = at < self._sentences.end[span]
        return np.where(inside, symbols.take(at, mode="clip"), self._marker[END])

    def _symbols_for(self, name: str) -> np.ndarray:
        # A number that the user wrote out means that number.
        return self._symbol if name == NUMBER else self.tokens.word

    def _are(self, symbols: np.ndarray, name: str) -> np.ndarray:
        return self._hashes[symbols] == np.uint64(word_hash(name))

    def _owners(self, anchor: np.ndarray) -> np.ndarray:
        """Of the spans that share an anchor, choose those that a pattern there extracts."""
        rank = np.where(self.preferred, len(self.tokens) + 1, self.spans.length).astype(np.int32)
        best = np.zeros(len(self.tokens) + 1, np.int32)
        np.maximum.at(best, anchor, rank)
        return rank == best[anchor]

    @cached_property
    def _dependencies(self) -> dict[str, tuple[np.ndarray, list[np.ndarray]]]:
        """For each role: the spans that play it, and where the words they play it for are."""
        heads = head_tokens(self.tokens, self.spans)
        owners = np.flatnonzero(self._owners(heads))
        found = dependencies_of(self.tokens, self.spans.where(owners), heads[owners])
        return {role: (owners[span], positions) for role, (span, positions) in found.items()}

    @staticmethod
    def _padded(span: np.ndarray, columns: list[np.ndarray]) -> Fits:
        symbols = np.full((len(span), MOST_SYMBOLS), NOTHING, np.int32, order="F")
        for place, column in enumerate(columns):
            symbols[:, place] = column
        return Fits(span, symbols)


def pattern_hash(pattern: Pattern) -> int:
    return phrase_hash(pattern.symbols)


def head_tokens(tokens: Tokens, spans: Spans) -> np.ndarray:
    """Return the token on which the rest of each span depends."""
    span, at = spans.positions()
    governor = at + tokens.parsed.head[at]
    leaves = (governor < spans.start[span]) | (governor >= spans.end[span]) | (governor == at)
    leaves &= tokens.opens_word[at] & tokens.is_alphanumeric[at]
    heads = spans.start.copy()
    np.maximum.at(heads, span[leaves], at[leaves])
    return heads


def dependencies_of(
    tokens: Tokens, spans: Spans, heads: np.ndarray
) -> dict[str, tuple[np.ndarray, list[np.ndarray]]]:
    """For each role, list the spans that play it and where the words they play it for are."""
    governor = np.arange(len(tokens), dtype=np.int32) + tokens.parsed.head
    is_conjunct = tokens.relation_in(CONJUNCT) & tokens.opens_word

    # In "hired Ada and Grace", Grace is an object too.
    first = heads
    for _ in range(MOST_CONJUNCTS):
        first = np.where(is_conjunct[first], governor[first], first)

    def plays(relations: set[str]) -> np.ndarray:
        return (tokens.relation_in(relations) & tokens.opens_word)[first]

    def usable(word: np.ndarray) -> np.ndarray:
        outside = (word < spans.start) | (word >= spans.end)
        return (word != NOTHING) & outside & tokens.has_letter[word]

    found = {}
    for role, relations in RELATIONS.items():
        span = np.flatnonzero(plays(relations) & usable(governor[first]))
        found[role] = (span, [governor[first][span]])

    # English hangs a noun from its preposition; Universal Dependencies does the reverse.
    under = plays({"pobj"})
    marked = plays(OBLIQUE)
    case = dependents(tokens, governor, {"case"})[first]
    preposition = np.where(under, governor[first], np.where(marked, case, NOTHING))
    word = np.where(under, governor[governor[first]], governor[first])
    span = np.flatnonzero(usable(preposition) & usable(word) & (word != preposition))
    direct, (verb,) = found[notation.OBJECT]
    found[notation.OBJECT] = (
        np.concatenate([direct, span]),
        [
            np.concatenate([verb, word[span]]),
            np.r_[np.full(len(direct), NOTHING), preposition[span]],
        ],
    )

    for role, relations in ((notation.APPOSED, APPOSITION), (notation.LISTED, CONJUNCT)):
        above = np.where(
            (tokens.relation_in(relations) & tokens.opens_word)[heads], governor[heads], NOTHING
        )
        below = dependents(tokens, governor, relations)[heads]
        up, down = np.flatnonzero(usable(above)), np.flatnonzero(usable(below))
        found[role] = (np.concatenate([up, down]), [np.concatenate([above[up], below[down]])])
    return found


def dependents(tokens: Tokens, governor: np.ndarray, relations: set[str]) -> np.ndarray:
    """For each token, return its last dependent of some kind."""
    dependents = np.full(len(tokens), NOTHING, np.int32)
    at = np.flatnonzero(tokens.relation_in(relations) & tokens.opens_word).astype(np.int32)
    np.maximum.at(dependents, governor[at], at)
    return dependents
