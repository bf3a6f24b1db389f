"""What can stand at either end of a relation: a name, phrase, number, date or pronoun."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from bootie.patterns.contexts import RELATIONS
from bootie.patterns.links import SUBJECTS, matching
from bootie.patterns.notation import OBJECT
from bootie.patterns.pair_notation import BetweenPattern, PairPattern
from bootie.text.candidates import Candidates, Names
from bootie.text.english import COMPASS, LEGAL_FORMS, MONTH, PERSONAL, PLACING, WEEKDAYS
from bootie.text.hashes import among, extend_hashes
from bootie.text.matching import PhraseIndex, find_terms
from bootie.text.parsed import Pos
from bootie.text.spans import Spans, following, lies_within, previous
from bootie.text.tokens import Tokens
from bootie.text.words import is_number, is_symbol

MOST_CARRIED = 3  # Pronouns in a row.
_DAY, _YEAR = re.compile(r"\d\d?(st|nd|rd|th)?"), re.compile(r"1\d{3}|2[01]\d\d")


class Sort(IntEnum):
    NAME = 0
    COMMON = 1
    NUMBER = 2
    DATE = 3
    ADDRESS = 4  # Two names and a comma: "Paris, Texas".
    HALF = 5  # Of a name that begins with another: "Acme" and "Roadster" in "Acme Roadster".
    PRONOUN = 6  # One that carries on the subject before it.
    LEARNED = 7  # Any other span that is likely to fill a slot.


class Arguments:
    """Distinct spans in reading order. They may overlap. Each array has an entry for each."""

    def __init__(
        self,
        tokens: Tokens,
        names: Names,
        candidates: Candidates,
        given_terms: Sequence[str],
        given_patterns: Sequence[PairPattern],
        likely: Spans,
        independent: np.ndarray | None,
    ) -> None:
        """The `likely` spans are taken as they are, beside those that the rules find.

        For new text, `independent` is the project's own, and each document stands alone.
        """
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
        likely = likely.where(likely.total(~tokens.is_stop_word | tokens.form_is(is_symbol)) > 0)
        pronouns, subjects = carried_subjects(tokens, whole_names)
        groups = [
            (Sort.PRONOUN, pronouns),
            (Sort.DATE, dates),
            (Sort.NUMBER, numbers),
            (Sort.ADDRESS, addresses),
            (Sort.NAME, whole_names),
            (Sort.COMMON, common),
            (Sort.NAME, given.where(is_given_name)),
            (Sort.COMMON, given),
            (Sort.COMMON, _mistagged(tokens, taken, given_patterns)),
            (Sort.LEARNED, likely),
            (Sort.HALF, halves),
        ]
        spans = Spans.joined(*(group for _, group in groups))
        first = np.unique(spans.code, return_index=True)[1]
        self.spans = spans.where(first)
        self.sort = np.repeat([sort for sort, _ in groups], [g.size for _, g in groups])[first]
        self.is_name = np.isin(self.sort, (Sort.NAME, Sort.ADDRESS, Sort.HALF, Sort.PRONOUN))
        self.is_name |= (self.sort == Sort.LEARNED) & tokens.has_capital[self.spans.start]
        self.is_given = np.isin(self.spans.code, given.code)
        self.is_likely = among(self.spans.code, likely.code) | self.is_given
        self.hashes = tokens.hashes(self.spans)
        named = np.flatnonzero(self.sort == Sort.NAME)
        known = self.hashes[self.is_given] if independent is None else independent
        meant, found = full_names(
            tokens, names, self.spans.where(named), known, learns=independent is None
        )
        self.independent: np.ndarray = found
        #: The argument that each stands for: itself, or the full name that it shortens.
        self.meant = np.arange(self.spans.size)
        self.meant[named] = named[meant]
        #: For a pronoun, the subject that it carries on. Any other argument is its own.
        self.antecedent = np.arange(self.spans.size)
        pronoun, subject = (np.searchsorted(self.spans.code, s.code) for s in (pronouns, subjects))
        self.antecedent[pronoun] = subject
        self.meant = self.meant[self.antecedent]
        self.is_likely |= self.is_likely[self.meant]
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


def carried_subjects(tokens: Tokens, names: Spans) -> tuple[Spans, Spans]:
    """Find the pronouns that carry on a main subject, of their own sentence or the one before.

    Also return the name that each stands for, as in "Acme is growing. It bought Brill".
    """
    at, is_pronoun = np.arange(len(tokens)), tokens.word_in(PERSONAL)
    is_subject = tokens.relation_in(SUBJECTS)
    is_main = is_subject & (tokens.parsed.head[at + tokens.parsed.head] == 0)
    name_at = np.full(len(tokens), -1)
    name, inside = names.positions()
    name_at[inside] = name
    pronouns = np.flatnonzero(is_pronoun & is_subject & ~tokens.is_shouted)
    subjects = previous(np.maximum.accumulate(np.where(is_main, at + 1, 0)))[pronouns] - 1
    is_near = (subjects >= 0) & (tokens.sentence[pronouns] - tokens.sentence[subjects] <= 1)
    is_near &= tokens.parsed.document[pronouns] == tokens.parsed.document[subjects]
    # "He" does not carry on "it".
    is_near &= ~is_pronoun[subjects] | (tokens.word[pronouns] == tokens.word[subjects])
    pronouns, subjects = pronouns[is_near], subjects[is_near]
    for _ in range(MOST_CARRIED):
        name_at[pronouns] = name_at[subjects]
    pronouns = pronouns[name_at[pronouns] >= 0]
    return Spans(pronouns, pronouns + 1), names.where(name_at[pronouns])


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


def dates_and_numbers(tokens: Tokens) -> tuple[Spans, Spans]:
    """Find "3rd of May 1850", "May 3, 1850", "1850-05-03", "1850" and the like, then the rest."""
    is_month = tokens.word_in(MONTH) & tokens.has_capital
    is_day = tokens.form_is(lambda form: bool(_DAY.fullmatch(form)))
    is_year = tokens.form_is(lambda form: bool(_YEAR.fullmatch(form)))
    mark = tokens.word_in("-/") & ~tokens.after_space
    figures = [
        _runs_of(is_year, mark, is_day, mark, is_day),
        _runs_of(is_day, mark, is_day, mark, is_year),
    ]
    in_figures = Spans.joined(*figures).cover(len(tokens))

    joins = tokens.word_in(".") & previous(is_month) & following(is_day | is_year)
    joins |= tokens.word_in(["of"]) & previous(is_day) & following(is_month)
    is_month &= previous(is_day | joins) | following(is_day | is_year | joins)
    is_day &= previous(is_month | joins) | following(is_month | joins)
    joins |= tokens.word_in(",") & previous(is_day | is_month) & following(is_year)
    member = (is_month | joins | is_day | is_year) & ~in_figures
    dates = Spans.joined(Spans.runs(member, tokens.opens_sentence | previous(is_year)), *figures)
    at = np.flatnonzero(tokens.form_is(is_number) & ~dates.cover(len(tokens)))
    return dates, Spans(at, at + 1)


def _runs_of(*kinds: np.ndarray) -> Spans:
    start = np.flatnonzero(kinds[0][: -len(kinds) + 1])
    for place, kind in enumerate(kinds):
        start = start[kind[start + place]]
    return Spans(start, start + len(kinds))


def full_names(
    tokens: Tokens, names: Names, spans: Spans, independent: np.ndarray, learns: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the name that each of some names stands for, by its place among them.

    A first word does not stand for a longer name if it is known to be a name by itself, as "Acme"
    is beside "Acme Maps". `independent` has the hashes of such words. If this `learns`, it is
    returned with those that some document here has alone.
    """
    hashes, document = tokens.hashes(spans), tokens.parsed.document[spans.start].astype(np.uint64)
    own = extend_hashes(hashes, document)
    is_full = Spans(spans.start + 1, spans.end).total(tokens.after_space) > 0
    is_full &= spans.total(tokens.word_in(["of"])) == 0
    full = np.flatnonzero(is_full)[np.unique(own[is_full], return_index=True)[1]]
    # "South Africa" is not Africa.
    full = full[~(tokens.pos_in(Pos.ADJ) | tokens.word_in(COMPASS))[spans.start[full]]]
    first, last = (tokens.word_hashes[tokens.word[at[full]]] for at in (spans.start, spans.end - 1))

    short = np.flatnonzero(spans.length == 1)
    is_alone = ~np.isin(own[short], extend_hashes(first, document[full]))
    independent = np.union1d(independent, hashes[short[is_alone & learns]])
    has_form = tokens.word_in(LEGAL_FORMS)[spans.start[full] + 1]
    by_first = has_form | ~np.isin(first, independent) & (
        names.in_lower_case[spans.start[full]] == 0
    )
    options = np.r_[full, full[by_first]]
    keys = extend_hashes(np.r_[last, first[by_first]], document[options])

    # Nobody is "in Lovelace", so such a word is a place in its own right.
    is_place = previous(tokens.word_in(PLACING))[spans.start[short]]
    short = short[~np.isin(own[short], own[short[is_place]])]
    which, option = matching(own[short], keys)
    is_clear = np.bincount(which, minlength=len(short))[which] == 1
    short, full = short[which[is_clear]], options[option[is_clear]]
    comes_later = ~np.isin(own[short], own[short[short < full]])
    meant = np.arange(spans.size)
    meant[short[comes_later]] = full[comes_later]
    return meant, independent
