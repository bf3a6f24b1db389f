"""What can stand at either end of a relation: a name, a noun phrase, a number or a date."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from bootie.corpus.candidates import Candidates
from bootie.corpus.matching import PhraseIndex, find_terms
from bootie.corpus.names import Names
from bootie.corpus.parsed import Pos
from bootie.corpus.spans import Spans, following, lies_within, previous
from bootie.corpus.tokens import Tokens
from bootie.patterns.dependencies import RELATIONS
from bootie.patterns.links import SUBJECTS
from bootie.patterns.notation import OBJECT
from bootie.patterns.pair_notation import BetweenPattern, PairPattern
from bootie.tasks.figures import WEEKDAYS, dates_and_numbers
from bootie.tasks.short_names import full_names


class Sort(IntEnum):
    NAME = 0
    COMMON = 1
    NUMBER = 2
    DATE = 3
    ADDRESS = 4  # Two names and a comma: "Paris, Texas".
    HALF = 5  # Of a name that begins with another: "Acme" and "Roadster" in "Acme Roadster".


class Arguments:
    """Distinct spans in reading order. They may overlap. Each array has an entry for each."""

    def __init__(
        self,
        tokens: Tokens,
        names: Names,
        candidates: Candidates,
        given_terms: Sequence[str],
        given_patterns: Sequence[PairPattern],
        like: Arguments | None,
    ) -> None:
        """For new text, `like` is the project's own arguments, and each document stands alone."""
        self.tokens, self.names = tokens, names
        dates, numbers = dates_and_numbers(tokens)
        in_date = dates.cover(len(tokens))
        is_free = candidates.is_whole & (candidates.spans.total(in_date) == 0)
        is_free &= ~tokens.pos_in(Pos.PRON)[candidates.spans.start] | (candidates.spans.length > 1)
        whole_names = candidates.spans.where(is_free & candidates.is_name)
        whole_names = _without_weekdays(
            tokens, whole_names.where(whole_names.best_apart(whole_names.length))
        )
        numbers = numbers.where(~whole_names.cover(len(tokens))[numbers.start])
        #: The stretches that the grammar should take as one word.
        self.unbroken = Spans.joined(whole_names, dates)
        self.is_named = self.unbroken.cover(len(tokens))

        given = find_terms(tokens, names, given_terms)
        halves = _halves(tokens, whole_names, given)
        #: Where the user's terms are both halves of one name.
        self.splits_given = np.isin(halves.code, given.code).reshape(2, -1).all(axis=0).any()
        given = given.where(~lies_within(given, Spans.joined(whole_names, dates, given)))
        is_given_name = names.is_name[given.end - 1] | tokens.has_capital[given.start]
        taken = in_date | Spans.joined(candidates.spans.where(is_free), given).cover(len(tokens))
        addresses = _addresses(tokens, whole_names)
        # The user's longer term wins, but an address still says that one place is in the other.
        longer = given.where(~np.isin(given.code, addresses.code))
        whole_names, common = (
            spans.where(~lies_within(spans, longer))
            for spans in (whole_names, candidates.spans.where(is_free & ~candidates.is_name))
        )
        groups = [
            (Sort.DATE, dates),
            (Sort.NUMBER, numbers),
            (Sort.ADDRESS, addresses),
            (Sort.NAME, whole_names),
            (Sort.COMMON, common),
            (Sort.NAME, given.where(is_given_name)),
            (Sort.COMMON, given),
            (Sort.COMMON, _mistagged(tokens, taken, given_patterns)),
            (Sort.HALF, halves),
        ]
        spans = Spans.joined(*(group for _, group in groups))
        first = np.unique(spans.code, return_index=True)[1]
        self.spans = spans.where(first)
        self.sort = np.repeat([sort for sort, _ in groups], [g.size for _, g in groups])[first]
        self.is_name = np.isin(self.sort, (Sort.NAME, Sort.ADDRESS, Sort.HALF))
        self.is_given = np.isin(self.spans.code, given.code)
        self.hashes = tokens.hashes(self.spans)
        named = np.flatnonzero(self.sort == Sort.NAME)
        independent = like.independent if like else self.hashes[self.is_given]
        meant, found = full_names(tokens, names, self.spans.where(named), independent, like is None)
        self.independent: np.ndarray = found
        #: The argument that each stands for: itself, or the full name that it shortens.
        self.meant = np.arange(self.spans.size)
        self.meant[named] = named[meant]
        #: The hash of the term that each stands for.
        self.terms = self.hashes[self.meant]

    @cached_property
    def case_tells(self) -> np.ndarray:
        """False for a word like "Insomnia" at a sentence's start, which may be no name."""
        return (
            self.names.capital_tells[self.spans.end - 1]
            | ~self.tokens.has_capital[self.spans.start]
        )

    @cached_property
    def is_wordy(self) -> np.ndarray:
        """Mark the names that are made of ordinary words, as titles and fragments are."""
        is_rare = self.names.in_lower_case <= self.names.in_capitals
        return np.isin(self.sort, (Sort.NAME, Sort.HALF)) & (self.spans.total(is_rare) == 0)

    def text(self, argument: int) -> str:
        return self.tokens.text(self.spans.start[argument], self.spans.end[argument])


def _without_weekdays(tokens: Tokens, names: Spans) -> Spans:
    """Read "hired Ada Tuesday" as news writes it."""
    has_day = tokens.word_in(WEEKDAYS)[names.end - 1] & (names.length > 1)
    return Spans(names.start, names.end - has_day)


def _mistagged(tokens: Tokens, taken: np.ndarray, patterns: Sequence[PairPattern]) -> Spans:
    """Find the words that the tagger took for no noun, though they stand where only one can."""
    stands = tokens.relation_in(SUBJECTS | RELATIONS[OBJECT])
    opens, closes = (
        tokens.opens_sentence,
        ~following(tokens.is_alphanumeric & ~tokens.opens_sentence),
    )
    for pattern in patterns:
        if isinstance(pattern, BetweenPattern) and any(map(str.isalpha, pattern.between)):
            found = PhraseIndex([pattern.between]).find(tokens)
            beside = np.r_[found.start - 1, found.end].clip(0, len(tokens) - 1)
            stands[beside] |= (opens | closes)[beside]
    is_word = (
        tokens.has_letter & tokens.opens_word & ~tokens.is_stop_word & ~tokens.pos_in(Pos.PRON)
    )
    at = np.flatnonzero(stands & is_word & ~taken)
    return Spans(at, at + 1)


def _halves(tokens: Tokens, names: Spans, given: Spans) -> Spans:
    """Cut names after any start that is a name by itself. First halves come before all seconds."""
    name, at = names.positions()
    inside = tokens.after_space[at] & (at > names.start[name])
    first, second = Spans(names.start[name], at), Spans(at, names.end[name])
    inside[inside] = np.isin(
        tokens.hashes(first.where(inside)), tokens.hashes(Spans.joined(names, given))
    )
    return Spans.joined(first.where(inside), second.where(inside))


def _addresses(tokens: Tokens, names: Spans) -> Spans:
    """Join two names across a comma, unless they are part of a longer list."""
    has_comma, has_and = (
        (following(names.start) == names.end + 1) & following(tokens.word_in(words))[names.end - 1]
        for words in (",", ["and", "or"])
    )
    first = np.flatnonzero(has_comma & ~previous(has_comma) & ~following(has_comma | has_and))
    joined = Spans(names.start[first], names.end[first + 1])
    return joined.where(tokens.sentence[joined.start] == tokens.sentence[joined.end - 1])
