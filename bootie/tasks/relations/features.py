"""Statements and their arguments as sparse rows, in columns that the project's corpus fixes."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from bootie.learn.lift import shares
from bootie.loop.lexicon import Embed
from bootie.patterns.contexts import NOTHING, head_tokens
from bootie.tasks.relations.arguments import Arguments, Sort
from bootie.tasks.relations.corpus import PairCorpus
from bootie.tasks.relations.statements import BETWEEN, NO_PATTERN, PATH, Statements
from bootie.text.hashes import HashTable, extend_hashes, word_hash
from bootie.text.spans import Spans
from bootie.text.words import shape_of

# In place of a lemmatiser: "employs" and "employed" start alike.
STEM = 5
LARGE = 500_000  # Rows.

Feature = tuple[np.ndarray, list[np.ndarray]]  # The rows that have it, and what makes its hash.


class Bag(NamedTuple):
    rows: np.ndarray
    hashes: np.ndarray
    size: int


class Columns:
    def __init__(self, bag: Bag) -> None:
        hashes = np.sort(bag.hashes)
        is_repeat = hashes[1:] == hashes[:-1]
        # What occurs once can only match new text, which a large corpus has enough else to match.
        hashes = hashes[1:][is_repeat] if bag.size > LARGE else hashes
        hashes = hashes[np.diff(hashes, prepend=hashes[:1] + np.uint64(1)) != 0]
        self._table, self.size = HashTable(hashes), len(hashes)

    def matrix(self, bag: Bag) -> sparse.csr_array:
        column = self._table.find(bag.hashes)
        places = tuple(values[column >= 0].astype(np.int32) for values in (bag.rows, column))
        ones = np.ones(len(places[0]), np.float32)
        return sparse.csr_array((ones, places), (bag.size, self.size)).sign()


class Bags[Kind](NamedTuple):
    """One of something for each set of features."""

    patterns: Kind  # By statement: the plainest patterns, which are evidence by themselves.
    path: Kind  # By statement: the parts of its path, which a paraphrase may keep.
    surface: Kind  # By statement: the words between and beside its arguments.
    spelling: Kind  # By argument.
    company: Kind  # By argument: what stands beside it.


def bags_of(statements: Statements) -> Bags[Bag]:
    stem = np.array([word_hash(word[:STEM]) for word in statements.tokens.words], np.uint64)
    stem, arguments = stem[statements.tokens.word], statements.arguments
    return Bags(
        _bag(_patterns(statements, stem), statements.size),
        _bag(_path(statements, stem), statements.size),
        _bag(_surface(statements), statements.size),
        _bag(_spelling(arguments), arguments.spans.size),
        _bag(_company(arguments), arguments.spans.size),
    )


def frames(statements: Statements) -> np.ndarray:
    """Hash the roles at a statement's two ends, or with no path its order. They carry direction."""
    steps = statements.step_hashes[statements.steps]
    last = (statements.steps != NOTHING).sum(axis=1) - 1
    ends = extend_hashes(steps[:, 0], steps[np.arange(statements.size), last])
    return np.where(statements.has_path, ends, statements.head_first.astype(np.uint64))


def key_words(statements: Statements) -> tuple[np.ndarray, np.ndarray]:
    """List statements, and the tokens that give each its sense: those on its path, or between."""
    row, place = np.nonzero(statements.words != NOTHING)
    is_near = ~statements.has_path & statements.is_near
    near, at = statements.between.where(is_near).positions()
    tokens = statements.tokens
    tells = (tokens.has_letter & ~tokens.is_stop_word & ~statements.arguments.is_named)[at]
    rows = np.r_[row, np.flatnonzero(is_near)[near[tells]]]
    return rows, np.r_[statements.words[row, place], at[tells]]


def _patterns(statements: Statements, stem: np.ndarray) -> Iterator[Feature]:
    rows = np.flatnonzero(statements.has_path)
    words = np.where(statements.words == NOTHING, 0, stem[statements.words])
    yield rows, [*statements.step_hashes[statements.steps[rows]].T, *words[rows].T]
    rows = np.flatnonzero(statements.is_near)
    is_halved = statements.arguments.sort[statements.head[rows]] == Sort.HALF
    yield rows, [statements.patterns[rows, BETWEEN], statements.head_first[rows], is_halved]


def _path(statements: Statements, stem: np.ndarray) -> Iterator[Feature]:
    steps = statements.step_hashes[statements.steps]
    last = (statements.steps != NOTHING).sum(axis=1) - 1
    rows = np.flatnonzero(statements.has_path)
    yield rows, [statements.patterns[rows, PATH]]
    yield rows, list(steps[rows].T)
    yield rows, [steps[rows, 0]]
    yield rows, [steps[rows, last[rows]]]
    rows = np.flatnonzero(last > 0)
    yield rows, [steps[rows, 0], stem[statements.words[rows, 0]]]
    yield rows, [steps[rows, last[rows]], stem[statements.words[rows, last[rows] - 1]]]
    rows, place = np.nonzero(statements.words != NOTHING)
    yield rows, [stem[statements.words[rows, place]]]


def _surface(statements: Statements) -> Iterator[Feature]:
    order = statements.head_first
    for hashes in statements.patterns.T[BETWEEN:]:
        rows = np.flatnonzero(hashes != NO_PATTERN)
        yield rows, [hashes[rows]]
    near = np.flatnonzero(statements.is_near)
    between = statements.between.where(near)
    yield near, [order[near], np.digitize(between.length, [1, 2, 4])]
    row, at = between.positions()
    yield near[row], [order[near[row]], statements.symbol_hashes[at]]
    rows = np.flatnonzero(statements.is_near & (statements.between.length > 1))
    for at in (statements.between.start[rows], statements.between.end[rows] - 1):
        yield rows, [order[rows], statements.symbol_hashes[at]]


def _spelling(arguments: Arguments) -> Iterator[Feature]:
    tokens, spans = arguments.tokens, arguments.spans.where(arguments.meant)
    first, last, words = spans.start, spans.end - 1, tokens.word_hashes[tokens.word]
    shape = np.array([word_hash(shape_of(form)) for form in tokens.parsed.forms], np.uint64)
    ending = np.array([word_hash(word[-3:]) for word in tokens.words], np.uint64)
    length = np.minimum(Spans(first + 1, spans.end).total(tokens.after_space), 3)
    rows = np.arange(spans.size)
    yield rows, [length]
    yield rows, [length > 0, words[first]]
    yield rows, [words[last]]
    yield rows, [ending[tokens.word[last]]]
    rows = np.flatnonzero(arguments.case_tells[arguments.meant])
    yield rows, [tokens.parsed.pos[last[rows]]]
    for at in (first[rows], last[rows]):
        yield rows, [length[rows] > 0, shape[tokens.parsed.form[at]]]


def _company(arguments: Arguments) -> Iterator[Feature]:
    tokens, spans = arguments.tokens, arguments.spans
    rows, words = np.arange(spans.size), tokens.word_hashes[tokens.word]
    sentences = tokens.sentences_around(spans)
    yield rows, [np.where(spans.start > sentences.start, words[spans.start - 1], 0)]
    yield rows, [np.where(spans.end < sentences.end, words.take(spans.end, mode="clip"), 0)]
    head = head_tokens(tokens, spans)
    role = np.array(list(map(word_hash, tokens.parsed.relations)), np.uint64)
    role = role[tokens.parsed.relation[head]]
    yield rows, [role, words[head + tokens.parsed.head[head]]]


def _bag(features: Iterator[Feature], size: int) -> Bag:
    rows, hashes = [], []
    for number, (own, parts) in enumerate(features, 1):
        total = np.full(len(own), number, np.uint64)
        for part in parts:
            total = extend_hashes(total, part.astype(np.uint64))
        rows.append(own.astype(np.int32))
        hashes.append(total)
    return Bag(np.concatenate(rows), np.concatenate(hashes), size)


class Rows:
    """The statements and arguments of the project's corpus, or of new text, as matrices."""

    def __init__(self, corpus: PairCorpus, embed: Embed | None, like: Views | None = None) -> None:
        self.corpus, self.embed, statements = corpus, embed, corpus.statements
        bags = bags_of(statements)
        self.columns: Bags[Columns] = like.columns if like else Bags(*map(Columns, bags))
        self.features = Bags(*map(Columns.matrix, self.columns, bags, strict=True))
        #: How many features each row has, whether or not the project's corpus has them too.
        self.totals = Bags(*(np.bincount(bag.rows, minlength=bag.size) for bag in bags))
        self.frames = frames(statements)
        rows, at = key_words(statements)
        ones, shape = np.ones(len(rows), np.float32), (statements.size, len(corpus.tokens.words))
        self.key_words = sparse.csr_array((ones, (rows, corpus.tokens.word[at])), shape)

    @cached_property
    def closeness(self) -> dict[str, np.ndarray]:
        """The features that hold whatever the relation, each with a value for each statement."""
        statements, arguments, tokens = (
            self.corpus.statements,
            self.corpus.arguments,
            self.corpus.tokens,
        )
        sides = [statements.head, statements.tail]
        opens_name = np.zeros(len(tokens), bool)
        opens_name[arguments.unbroken.start] = True
        features = {
            "constant": np.ones(statements.size),
            "no path": ~statements.has_path & any(tokens.parsed.relations),
            "three steps": statements.steps[:, -1] != NOTHING,
            "distance": np.log1p(statements.between.length),
            "names between": np.log1p(statements.between.total(opens_name)),
            "names of plain words": arguments.is_wordy[sides].sum(axis=0),
        }
        return {name: values.astype(np.float32) for name, values in features.items()}


class Views(Rows):
    """The project's own rows, and the background that a relation must stand out from."""

    def __init__(self, corpus: PairCorpus, embed: Embed | None) -> None:
        super().__init__(corpus, embed)
        arguments = corpus.arguments
        used = np.unique(corpus.statements.head[corpus.teaches])
        #: An argument for each term, however often it is used.
        self.distinct = used[np.unique(arguments.terms[used], return_index=True)[1]]
        terms = np.zeros((1, arguments.spans.size), np.float32)
        terms[0, self.distinct] = 1
        facts = corpus.teaches[None].astype(np.float32)
        self.shares = Bags(
            *map(shares, self.features, (facts, facts, facts, terms, terms), strict=True)
        )
