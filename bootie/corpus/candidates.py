"""The stretches of text that could be terms."""

from dataclasses import dataclass

import numpy as np

from bootie.corpus.hashes import among
from bootie.corpus.names import Names
from bootie.corpus.phrases import Phrases
from bootie.corpus.spans import Spans, following, previous
from bootie.corpus.tokens import Tokens

MOST_WORDS = 6
MOST_TOKENS = 16


@dataclass(frozen=True)
class Candidates:
    """Distinct spans in reading order. They overlap where the right boundary is in doubt."""

    spans: Spans
    is_whole: np.ndarray  # The likeliest boundaries: a full name, or a noun and its classifiers.
    is_name: np.ndarray  # Capitalised throughout.
    cuts_name: np.ndarray  # Only a part of the name that stands here.


def find_candidates(tokens: Tokens, names: Names) -> Candidates:
    phrases = Phrases(tokens, names)
    with_of, is_one_name, first_half = names.with_of()
    is_half = np.zeros(names.spans.size, bool)
    is_half[first_half[is_one_name]] = is_half[first_half[is_one_name] + 1] = True

    all_names = Spans.joined(names.spans, with_of)
    whole_names = Spans.joined(names.spans.where(~is_half), with_of.where(is_one_name))
    plain_word = tokens.has_letter & ~names.is_name
    whole = Spans.joined(whole_names, phrases.cores.where(phrases.cores.total(plain_word) > 0))

    # Names stay in one piece within a longer phrase.
    in_name = names.is_name & previous(names.is_name) & ~names.opens_name
    opens = phrases.opens_compound & ~in_name
    name_word = tokens.after_space & tokens.has_capital
    spans = Spans.joined(
        whole,
        all_names,
        _numbered(tokens, Spans.joined(names.spans, phrases.cores)),
        _eponyms(tokens, names, phrases.cores),
        _parts(names.spans, name_word, following(tokens.after_space) & tokens.has_capital),
        _parts(phrases.runs, opens, phrases.can_end & ~following(in_name)),
    )
    spans = spans.where(np.unique(spans.code, return_index=True)[1])
    spans = spans.where(_is_plausible(tokens, spans))

    is_name = (spans.total(~names.is_name) == 0) | among(spans.code, with_of.code)
    is_whole = among(spans.code, whole.code)
    inside_name = spans.total(~whole_names.cover(len(tokens))) == 0
    return Candidates(spans, is_whole, is_name, cuts_name=inside_name & ~is_whole)


def _numbered(tokens: Tokens, spans: Spans) -> Spans:
    """Extend spans over a number that follows them: "Apollo 11", "interleukin 2"."""
    is_integer = tokens.form_is(str.isdecimal) & tokens.after_space & ~tokens.opens_sentence
    ends_there = following(tokens.after_space | tokens.word_in(",.;)"))
    spans = spans.where(following(is_integer & ends_there)[spans.end - 1])
    return Spans(spans.start, spans.end + 1)


def _eponyms(tokens: Tokens, names: Names, cores: Spans) -> Spans:
    """Join a name to the noun that it owns: "Crohn's disease"."""
    owned = cores.where((cores.length == 1) & previous(tokens.word_in(["'s"]))[cores.start])
    _, name, noun = np.intersect1d(names.spans.end + 1, owned.start, return_indices=True)
    return Spans(names.spans.start[name], owned.end[noun])


def _parts(runs: Spans, can_start: np.ndarray, can_end: np.ndarray) -> Spans:
    """List the stretches of each run that start and end at its own edges or where allowed."""
    can_start, can_end = can_start.copy(), can_end.copy()
    can_start[runs.start] = can_end[runs.end - 1] = True
    run, start = runs.positions()
    start, limit = start[can_start[start]], runs.end[run[can_start[start]]]
    parts = []
    for length in range(1, MOST_TOKENS + 1):
        fits = start + length <= limit
        start, limit = start[fits], limit[fits]
        parts.append(Spans(start, start + length).where(can_end[start + length - 1]))
    return Spans.joined(*parts)


def _is_plausible(tokens: Tokens, spans: Spans) -> np.ndarray:
    is_short = (spans.total(tokens.after_space) <= MOST_WORDS) & (spans.length <= MOST_TOKENS)
    is_substantial = tokens.form_is(lambda form: len(form) > 1 or not form.isascii())
    is_acronym = tokens.form_is(str.isupper) & tokens.is_content
    says_something = is_substantial & tokens.has_letter & (~tokens.is_stop_word | is_acronym)
    is_initials = spans.total(tokens.has_capital) > 1
    return is_short & ((spans.total(says_something) > 0) | is_initials)
