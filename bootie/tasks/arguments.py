"""What can stand at either end of a relation: a name, a noun phrase, a number or a date."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from bootie.corpus.candidates import Candidates
from bootie.corpus.dates import MONTH
from bootie.corpus.hashes import extend_hashes
from bootie.corpus.matching import find_terms
from bootie.corpus.names import Names
from bootie.corpus.parsed import Pos
from bootie.corpus.spans import Spans, following, lies_within, previous
from bootie.corpus.text import is_number
from bootie.corpus.tokens import Tokens
from bootie.patterns.links import matching

PLACING = ("in", "near", "into", "across", "outside", "throughout")
COMPASS = [way + end for way in ("north", "south", "east", "west") for end in ("", "ern")] + ["new"]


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
        self, tokens: Tokens, names: Names, candidates: Candidates, given_terms: Sequence[str]
    ) -> None:
        """`names` and `candidates` may have been found with each document's words kept apart."""
        self.tokens, self.names = tokens, names
        dates, numbers = _dates_and_numbers(tokens)
        in_date = dates.cover(len(tokens))
        is_free = candidates.is_whole & (candidates.spans.total(in_date) == 0)
        is_free &= ~tokens.pos_in(Pos.PRON)[candidates.spans.start] | (candidates.spans.length > 1)
        whole_names = candidates.spans.where(is_free & candidates.is_name)
        whole_names = whole_names.where(whole_names.best_apart(whole_names.length))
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
        groups = [
            (Sort.DATE, dates),
            (Sort.NUMBER, numbers),
            (Sort.ADDRESS, _addresses(tokens, whole_names)),
            (Sort.NAME, whole_names),
            (Sort.COMMON, candidates.spans.where(is_free & ~candidates.is_name)),
            (Sort.NAME, given.where(is_given_name)),
            (Sort.COMMON, given),
            (Sort.HALF, halves),
        ]
        spans = Spans.joined(*(group for _, group in groups))
        first = np.unique(spans.code, return_index=True)[1]
        self.spans = spans.where(first)
        self.sort = np.repeat([sort for sort, _ in groups], [g.size for _, g in groups])[first]
        self.is_given = np.isin(self.spans.code, given.code)
        self.hashes = tokens.hashes(self.spans)
        #: The argument that each stands for: itself, or the full name that it shortens.
        self.meant = self._full_names(names)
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

    def _full_names(self, names: Names) -> np.ndarray:
        """Resolve "Lovelace" to "Ada Lovelace", if just one such name came first in its text."""
        tokens, spans = self.tokens, self.spans
        document = tokens.parsed.document[spans.start].astype(np.uint64)
        is_name, is_word = self.sort == Sort.NAME, spans.length == 1
        is_full = is_name & (Spans(spans.start + 1, spans.end).total(tokens.after_space) > 0)
        is_full &= spans.total(tokens.word_in(["of"])) == 0
        own = extend_hashes(self.hashes, document)
        full = np.flatnonzero(is_full)[np.unique(own[is_full], return_index=True)[1]]
        # "South Africa" is not Africa, and "Acme Holdings" is not Holdings.
        is_common = (names.in_lower_case > 0) | tokens.pos_in(Pos.ADJ) | tokens.word_in(COMPASS)
        opens_plainly = tokens.pos_in(Pos.ADJ) | tokens.word_in(COMPASS)
        by_last = full[~opens_plainly[spans.start[full]]]
        by_first = full[~is_common[spans.start[full]]]
        word = np.r_[spans.end[by_last] - 1, spans.start[by_first]]
        full = np.r_[by_last, by_first]
        keys = extend_hashes(tokens.word_hashes[tokens.word[word]], document[full])

        short = np.flatnonzero(is_name & is_word)
        # Nobody is "in Lovelace", so such a word is a place in its own right.
        is_place = previous(tokens.word_in(PLACING))[spans.start[short]]
        short = short[~np.isin(own[short], own[short[is_place]])]
        which, option = matching(own[short], keys)
        is_clear = np.bincount(which, minlength=len(short))[which] == 1
        short, full = short[which[is_clear]], full[option[is_clear]]
        comes_first = np.isin(own[short], own[short[short < full]])
        meant = np.arange(spans.size)
        meant[short[~comes_first]] = full[~comes_first]
        return meant


def _dates_and_numbers(tokens: Tokens) -> tuple[Spans, Spans]:
    """Find "3 May 1850", "May 3, 1850", "May 1850" and "1850", and then the other numbers."""
    is_month = tokens.word_in(MONTH) & tokens.has_capital
    is_day = tokens.form_is(lambda form: form.isdecimal() and len(form) <= 2)
    is_year = tokens.form_is(
        lambda form: len(form) == 4 and "1000" <= form < "2200" and form.isdecimal()
    )
    shortens = tokens.word_in(".") & previous(is_month) & following(is_day | is_year)
    is_month &= previous(is_day) | following(is_day | is_year | shortens)
    is_day &= previous(is_month | shortens) | following(is_month)
    comma = tokens.word_in(",") & previous(is_day | is_month) & following(is_year)
    breaks = tokens.opens_sentence | previous(is_year)
    dates = Spans.runs(is_month | shortens | is_day | comma | is_year, breaks)
    at = np.flatnonzero(tokens.form_is(is_number) & ~dates.cover(len(tokens)))
    return dates, Spans(at, at + 1)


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
