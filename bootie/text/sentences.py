"""Cutting text into tokens and sentences, without spaCy."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np
import regex

from bootie.text.parsed import COLUMNS, Flag, Parsed
from bootie.text.passages import Passage, numbered_passages
from bootie.text.spans import following, previous
from bootie.text.tokens import Tokens
from bootie.text.words import TOKEN

_AROUND_TOKENS = regex.compile(f"({TOKEN.pattern})", TOKEN.flags)
# A tab separates the cells of a table, unless it only indents a wrapped line.
_CELL = re.compile(r"(?:[^\t\n]+|\n\s*)+")


def tokenise(passages: Iterable[tuple[int, Passage]]) -> Parsed:
    """Cut numbered passages into tokens that have no grammar. Each passage is one sentence."""
    numbered = list(passages)
    # Each passage falls into gaps and tokens in turn, and begins and ends with a gap.
    pieces = [_AROUND_TOKENS.split(passage.text) for _, passage in numbered]
    written = [form for own in pieces for form in own[1::2]]
    forms = {form: number for number, form in enumerate(dict.fromkeys(written))}
    form = np.fromiter(map(forms.__getitem__, written), np.int32, len(written))
    gap = np.fromiter(map(len, chain.from_iterable(own[:-1:2] for own in pieces)), np.int64)
    length = np.array(list(map(len, forms)), np.int64)[form]

    sizes = np.array([len(own) // 2 for own in pieces], np.int64)
    first = np.repeat(sizes.cumsum() - sizes, sizes)
    facts = [(number, passage.start, passage.opens_paragraph) for number, passage in numbered]
    document, start, opens_paragraph = np.repeat(np.array(facts, int).reshape(-1, 3), sizes, 0).T
    at, opens = (gap + length).cumsum() - length, first == np.arange(len(form))
    flags = opens * (Flag.OPENS_SENTENCE + Flag.OPENS_PARAGRAPH * opens_paragraph)
    found = {
        "document": document,
        "offset": start + at - (at - gap)[first],
        "form": form,
        "flags": flags + (opens | (gap > 0)) * Flag.AFTER_SPACE,
    }
    columns = {name: found.get(name, 0 * form).astype(dtype) for name, dtype in COLUMNS.items()}
    return Parsed(list(forms), [""], **columns)


def plain_tokens(documents: Iterable[tuple[int, str]]) -> Tokens:
    """Cut numbered texts into tokens, and into sentences wherever a break is beyond doubt."""
    parsed = tokenise(
        (
            number,
            Passage(
                passage.start + cell.start(), cell[0], passage.opens_paragraph and not cell.start()
            ),
        )
        for number, passage in numbered_passages(documents)
        for cell in _CELL.finditer(passage.text)
    )
    stops = parsed.form_is(lambda form: form in ".!?") & ~previous(parsed.form_is(_may_be_short))
    opens = previous(stops) & parsed.form_is(lambda form: form[0].isupper())
    opens &= parsed.flags & int(Flag.AFTER_SPACE) > 0
    opens |= previous(parsed.form_is(lambda form: form in "。！？"))
    return Tokens(replace(parsed, flags=parsed.flags | opens * np.uint8(Flag.OPENS_SENTENCE)))


def _may_be_short(form: str) -> bool:
    """Say whether a full stop after this word might only abbreviate it, as in "St. Ives"."""
    return (len(form) == 1 and form.isalpha()) or (len(form) <= 4 and form.istitle())


def likely_sentences(documents: Iterable[tuple[int, str]]) -> Parsed:
    """Also make the breaks that are only likely: after "York." and beside quotation marks."""
    tokens = plain_tokens(documents)
    is_short = tokens.has_letter & tokens.form_is(lambda form: len(form) < 4)
    ends = tokens.word_in(".!?") & ~previous(is_short & tokens.has_capital)
    ends &= ~previous(tokens.form_is(lambda form: len(form) == 1 and form.isalpha()))
    is_quote = tokens.word_in("\"'")
    ends |= previous(ends) & (is_quote | tokens.word_in(")")) & ~tokens.after_space
    is_capital = tokens.form_is(lambda form: form[0].isupper())
    opens = previous(ends) & tokens.after_space & (is_capital | is_quote & following(is_capital))
    return replace(tokens.parsed, flags=tokens.parsed.flags | opens * np.uint8(Flag.OPENS_SENTENCE))
