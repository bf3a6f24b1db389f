"""Finding dates and numbers, which are never candidate terms but may be arguments."""

import re

import numpy as np

from bootie.corpus.dates import MONTH
from bootie.corpus.spans import Spans, following, previous
from bootie.corpus.text import is_number
from bootie.corpus.tokens import Tokens

WEEKDAYS = [f"{day}day" for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")]
_DAY, _YEAR = re.compile(r"\d\d?(st|nd|rd|th)?"), re.compile(r"1\d{3}|2[01]\d\d")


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
