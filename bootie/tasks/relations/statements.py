"""Statements: two arguments that one sentence brings together, and what joins them."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bootie.patterns.contexts import NOTHING, head_tokens
from bootie.patterns.links import SUBJECT, Grammar, Paths, matching, shortest_paths
from bootie.patterns.notation import END, NUMBER, SECOND_SLOT, SLOT, START
from bootie.patterns.pair_notation import LINKS, BetweenPattern, PairPattern, PathPattern, step
from bootie.tasks.relations.arguments import Arguments, Sort
from bootie.tasks.relations.factuality import CUES, Factuality
from bootie.text.english import ARTICLES
from bootie.text.hashes import extend_hashes, phrase_hash, word_hash
from bootie.text.spans import Spans, previous
from bootie.text.words import is_number

LONG_LIST = 4
MODIFIERS = {"compound", "amod", "nmod", "nummod", "poss"}
COMPLEMENTS = {"dobj", "obj", "ccomp", "xcomp", "attr", "acomp"}
# The shapes of pattern that each statement may have, as columns of `Statements.patterns`.
PATH, BETWEEN, WITH_BEFORE, WITH_AFTER = SHAPES = range(4)
NO_PATTERN = np.uint64(0)
MOST_BETWEEN, MOST_BETWEEN_LIKELY = 7, 24  # Tokens.


class Sorts(NamedTuple):
    """The arguments that are worth pairing."""

    used: frozenset[int]
    needs_name: bool  # Whether one of the two must be a name.


class Statements:
    """Each array has an entry for each. Two arguments make two statements, one in each order."""

    def __init__(self, arguments: Arguments, sorts: Sorts, given: Sequence[PairPattern]) -> None:
        """Join arguments that are near, linked, or fit a given pattern.

        They must be of the `sorts`, unless they are likely ones, which may also be further apart.
        """
        self.arguments, self.tokens = arguments, arguments.tokens
        tokens, spans = self.tokens, arguments.spans
        used = np.flatnonzero(np.isin(arguments.sort, list(sorts.used)) | arguments.is_likely)
        factuality = Factuality(tokens)
        linked, paths = linked_pairs(arguments, used[arguments.sort[used] != Sort.HALF], factuality)
        matches = {p: between_matches(arguments, p) for p in given if isinstance(p, BetweenPattern)}
        near = neighbours(arguments, used, MOST_BETWEEN)
        if sorts.needs_name:
            is_sure = arguments.is_name | arguments.is_likely
            kept, has_name = (
                is_sure[[c >> 32, c & 0xFFFFFFFF]].any(axis=0) for c in (linked, near)
            )
            linked, paths, near = linked[kept], paths.where(np.asarray(kept)), near[has_name]
        likely = np.flatnonzero(arguments.is_likely & (arguments.sort != Sort.PRONOUN))
        far = neighbours(arguments, likely, MOST_BETWEEN_LIKELY)
        found = [linked, near, far, *matches.values()]
        codes = np.concatenate(found)
        self._codes, first = np.unique(
            np.r_[codes, (codes & 0xFFFFFFFF) << 32 | codes >> 32], return_index=True
        )
        #: Arguments, by their number.
        self.sides = np.array([self._codes >> 32, self._codes & 0xFFFFFFFF])
        self.head, self.tail = self.sides
        self.size = len(self.head)
        self.has_path = first < len(linked)
        self.steps, self.words, in_doubt = (
            np.concatenate([values, np.full((1, *values.shape[1:]), NOTHING, values.dtype)])[
                np.minimum(first, len(linked))
            ]
            for values in (paths.steps, paths.words, paths.in_doubt)
        )

        self.head_first = self.head < self.tail
        earlier, later = np.minimum(self.head, self.tail), np.maximum(self.head, self.tail)
        self.extent = Spans(spans.start[earlier], spans.end[later])
        self.between = _without_article(arguments, Spans(spans.end[earlier], spans.start[later]))
        in_doubt = np.where(self.has_path, in_doubt, factuality.near(self.extent))
        in_doubt |= (
            factuality.left_out[spans.start[earlier]] | factuality.left_out[spans.start[later]]
        )
        self.is_fact = ~in_doubt & ~factuality.asked[self.extent.start]
        # In "Acme bought Bolt's rival" the words between mislead, and the path leaves them.
        leaves = (self.words < self.extent.start[:, None]) | (
            self.words >= self.extent.end[:, None]
        )
        #: Whether a word of the path stands outside the arguments.
        self.reaches_out = (leaves & (self.words != NOTHING)).any(axis=1)
        has_word = self.between.total(tokens.has_letter & ~tokens.is_stop_word) > 0
        last = spans.end[later] - 1
        modifies = (tokens.relation_in(MODIFIERS) & (tokens.parsed.head > 0))[last]
        misleads = self.misleads = (self.reaches_out | modifies & ~self.has_path) & has_word
        #: Whether the words between the arguments are few, and to be trusted.
        self.is_near = (self.between.length <= MOST_BETWEEN) & ~misleads
        places = {p: np.searchsorted(self._codes, codes) for p, codes in matches.items()}
        self._matches = {
            p: own[~misleads[own] | bool(p.before or p.after)] for p, own in places.items()
        }
        for pattern, own in self._matches.items():
            # Whoever writes "[X] may cause [Y]" wants what it says.
            self.is_fact[own] |= bool(CUES.intersection(pattern.symbols))

    @cached_property
    def patterns(self) -> np.ndarray:
        """Statements by shapes: the `phrase_hash` of each pattern's symbols, or NO_PATTERN."""
        first, second = (np.uint64(word_hash(slot)) for slot in (SLOT, SECOND_SLOT))
        path = np.full(self.size, first)
        for place, steps in enumerate(self.steps.T):
            if place:
                words = self.words[:, place - 1]
                path = _extended(path, self.symbol_hashes[words], words != NOTHING)
            path = _extended(path, self.step_hashes[steps], steps != NOTHING)
        columns = [np.where(self.has_path, extend_hashes(path, second), NO_PATTERN)]

        before, after = (
            self._beside(self.extent.start - 1, START),
            self._beside(self.extent.end, END),
        )
        for opening in (np.zeros(self.size, np.uint64), before):
            hashes = extend_hashes(opening, np.where(self.head_first, first, second))
            rows, length = np.arange(self.size), self.between.length
            for place in range(MOST_BETWEEN_LIKELY):
                rows = rows[length[rows] > place]
                words = self.symbol_hashes[self.between.start[rows] + place]
                hashes[rows] = extend_hashes(hashes[rows], words)
            columns.append(extend_hashes(hashes, np.where(self.head_first, second, first)))
        columns.append(extend_hashes(columns[BETWEEN], after))
        found = np.column_stack(columns)
        found[~self.is_near, WITH_BEFORE:] = found[self.between.length == 0, BETWEEN] = NO_PATTERN
        # However many they are, the words between are the only evidence where there is no path.
        is_far = self.between.length > MOST_BETWEEN_LIKELY
        found[~self.is_near & self.has_path | is_far, BETWEEN] = NO_PATTERN
        return found

    @cached_property
    def is_listed(self) -> np.ndarray:
        """Mark the statements whose arguments only stand side by side, in one role."""
        tokens, is_named = self.tokens, self.arguments.is_named
        is_comma, is_and = tokens.word_in(","), tokens.word_in(["and", "or"])
        shares_role = (self.steps[:, 0] ^ 1 == self.steps[:, 1]) & (self.steps[:, 2] == NOTHING)
        # The parser often takes "Paris, Texas" for a list, and a list for a chain of appositions.
        shares_role &= self.between.total(~is_comma) > 0
        runs = Spans.runs(is_named | is_comma | is_and, tokens.opens_sentence)
        others = runs.total(previous(is_comma | is_and) & is_named)
        has_and = runs.total(previous(is_and) & is_named) > 0
        runs = runs.where(others + has_and >= LONG_LIST - 1)
        in_list = self.extent.total(~runs.cover(len(tokens))) == 0
        return shares_role | in_list & (self.between.length > 0)

    @cached_property
    def is_reciprocal(self) -> np.ndarray:
        """Mark the statements such as "Ada and William married": two subjects, and no object."""
        tokens = self.tokens
        governor = np.arange(len(tokens)) + tokens.parsed.head
        has_object = np.bincount(governor, tokens.relation_in(COMPLEMENTS), len(tokens)) > 0
        is_shared = (self.steps[:, :2] // 2 == SUBJECT).all(axis=1) & self.is_listed
        return is_shared & ~has_object[self.words[:, 0]]

    @cached_property
    def looseness(self) -> np.ndarray:
        """How unlikely each is to say anything of its two arguments, whatever the relation."""
        opens_name = np.zeros(len(self.tokens), bool)
        opens_name[self.arguments.unbroken.start] = True
        steps = ~self.has_path + 0.7 * (self.steps[:, -1] != NOTHING)
        gap = np.log1p(self.between.total(opens_name)) + 0.05 * self.between.length
        return (steps + gap + (self.is_listed & ~self.is_reciprocal)).astype(np.float32)

    @cached_property
    def reverse(self) -> np.ndarray:
        """The statement that has the same arguments in the other order."""
        return np.searchsorted(self._codes, self.tail << 32 | self.head)

    def pattern(self, statement: int, shape: int) -> PairPattern:
        if shape == PATH:
            steps = [self._step(number) for number in self.steps[statement] if number != NOTHING]
            words = map(self._symbol, self.words[statement, : len(steps) - 1])
            way = (symbol for pair in zip(words, steps[1:], strict=True) for symbol in pair)
            return PathPattern((steps[0], *way))
        start, end = self.extent.start[statement], self.extent.end[statement]
        is_last = end == len(self.tokens) or self.tokens.opens_sentence[end]
        before = START if self.tokens.opens_sentence[start] else self._symbol(start - 1)
        between = range(self.between.start[statement], self.between.end[statement])
        return BetweenPattern(
            (before,) * (shape == WITH_BEFORE),
            tuple(map(self._symbol, between)),
            (END if is_last else self._symbol(end),) * (shape == WITH_AFTER),
            bool(self.head_first[statement]),
        )

    def matches(self, pattern: PairPattern) -> np.ndarray:
        """Return the statements that a pattern fits, whatever its shape."""
        if isinstance(pattern, PathPattern):
            return np.flatnonzero(self.patterns[:, PATH] == np.uint64(phrase_hash(pattern.symbols)))
        if pattern in self._matches:
            return self._matches[pattern]
        return np.flatnonzero(np.isin(self._codes, between_matches(self.arguments, pattern)))

    @cached_property
    def symbol_hashes(self) -> np.ndarray:
        """For each token, the hash of its word, or of [NUM]."""
        tokens = self.tokens
        number = np.uint64(word_hash(NUMBER))
        return np.where(tokens.form_is(is_number), number, tokens.word_hashes[tokens.word])

    @cached_property
    def step_hashes(self) -> np.ndarray:
        used = np.unique(self.steps[self.steps != NOTHING])
        hashes = np.zeros(used.max(initial=0) + 2, np.uint64)  # The last answers for NOTHING.
        hashes[used] = [word_hash(self._step(number)) for number in used]
        return hashes

    def _step(self, number: int) -> str:
        role, upwards = divmod(number, 2)
        link = LINKS[role] if role < len(LINKS) else self.tokens.words[role - len(LINKS)]
        return step(link, bool(upwards))

    def _symbol(self, at: int) -> str:
        word = self.tokens.words[self.tokens.word[at]]
        return NUMBER if is_number(word) else word

    def _beside(self, at: np.ndarray, edge: str) -> np.ndarray:
        sentences = self.tokens.sentences_around(self.extent)
        inside = (sentences.start <= at) & (at < sentences.end)
        return np.where(
            inside, self.symbol_hashes.take(at, mode="clip"), np.uint64(word_hash(edge))
        )


def _without_article(arguments: Arguments, between: Spans) -> Spans:
    has_article = arguments.tokens.word_in(ARTICLES)[between.end - 1] & (between.length > 1)
    return Spans(between.start, between.end - has_article)


def _extended(hashes: np.ndarray, symbols: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return np.where(chosen, extend_hashes(hashes, symbols), hashes)


def between_matches(arguments: Arguments, pattern: BetweenPattern) -> np.ndarray:
    """Return the code of each statement that a pattern fits, whatever its arguments' sorts."""
    tokens, spans = arguments.tokens, arguments.spans
    sentences = tokens.sentences_around(spans)

    def fits(symbols: Sequence[str], start: np.ndarray) -> np.ndarray:
        found = np.ones(spans.size, bool)
        for place, symbol in enumerate(symbols):
            at = start + place
            if symbol in (START, END):
                found &= at == (sentences.start - 1 if symbol == START else sentences.end)
            else:
                word = tokens.form_is(is_number) if symbol == NUMBER else tokens.word_in([symbol])
                found &= word.take(at, mode="clip") & (sentences.start <= at) & (at < sentences.end)
        return found

    opens = fits(pattern.before, spans.start - len(pattern.before))
    earlier = np.flatnonzero(opens & fits(pattern.between, spans.end))
    later = np.flatnonzero(fits(pattern.after, spans.end))
    gap_end = spans.end[earlier] + len(pattern.between)
    has_article = tokens.word_in(ARTICLES).take(gap_end, mode="clip") & bool(pattern.between)
    earlier, gap_end = (
        np.r_[earlier, earlier[has_article]],
        np.r_[gap_end, gap_end[has_article] + 1],
    )
    one, other = matching(gap_end, spans.start[later])
    earlier, later = earlier[one], later[other]
    codes = earlier << 32 | later if pattern.head_first else later << 32 | earlier
    return codes[_can_pair(arguments, earlier, later)]


def linked_pairs(
    arguments: Arguments, used: np.ndarray, factuality: Factuality
) -> tuple[np.ndarray, Paths]:
    """Return the codes of the statements that have a path, and their paths."""
    tokens, spans = arguments.tokens, arguments.spans.where(used)
    grammar = Grammar(tokens, arguments.unbroken)
    node = grammar.node[head_tokens(tokens, spans)]
    node = np.where(arguments.sort[used] == Sort.ADDRESS, grammar.node[spans.start], node)
    is_end = np.bincount(node, minlength=len(tokens)) > 0
    is_barrier = arguments.is_named | ~tokens.has_letter
    paths = shortest_paths(grammar.links(), is_end, is_barrier, factuality.words)
    path, head = matching(paths.start, node)
    which, tail = matching(paths.end[path], node)
    path, head, tail = path[which], used[head[which]], used[tail]
    kept = _can_pair(arguments, np.minimum(head, tail), np.maximum(head, tail))
    return (head << 32 | tail)[kept], paths.where(path[kept])


def neighbours(arguments: Arguments, used: np.ndarray, most_between: int) -> np.ndarray:
    spans = arguments.spans.where(used)
    bounds = (np.searchsorted(spans.start, spans.end + gap) for gap in (0, most_between + 1))
    earlier, later = (used[places] for places in Spans(*bounds).positions())
    kept = _can_pair(arguments, earlier, later)
    return (earlier << 32 | later)[kept]


def _can_pair(arguments: Arguments, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    (start, end), sentence = arguments.spans, arguments.tokens.sentence
    is_apart = (end[earlier] <= start[later]) & (arguments.terms[earlier] != arguments.terms[later])
    # Half a name goes only with its other half.
    halves = (arguments.sort[[earlier, later]] == Sort.HALF).sum(axis=0)
    is_apart &= (halves == 0) | (halves == 2) & (end[earlier] == start[later])
    return is_apart & (sentence[start[earlier]] == sentence[start[later]])
