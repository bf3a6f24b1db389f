"""Cutting passages into tokens, without spaCy."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bootie.corpus.parsed import COLUMNS, Flag, Parsed
from bootie.corpus.passages import Passage, numbered_passages
from bootie.corpus.spans import previous
from bootie.corpus.text import TOKEN
from bootie.corpus.tokens import Tokens

# A tab separates the cells of a table, unless it only indents a wrapped line.
_CELL = re.compile(r"(?:[^\t\n]+|\n\s*)+")


def tokenise(passages: Iterable[tuple[int, Passage]]) -> Parsed:
    """Cut numbered passages into tokens that have no grammar. Each passage is one sentence."""
    forms: dict[str, int] = {}
    rows = []
    after_space = int(Flag.AFTER_SPACE)
    for document, passage in passages:
        end = -1
        flags = int(Flag.OPENS_SENTENCE | Flag.OPENS_PARAGRAPH * passage.opens_paragraph)
        for match in TOKEN.finditer(passage.text):
            start = match.start()
            if start != end:
                flags |= after_space
            form = forms.setdefault(match.group(), len(forms))
            rows.append((document, passage.start + start, form, flags))
            end, flags = match.end(), 0
    found = dict(zip(COLUMNS, np.array(rows, np.int32).reshape(-1, 4).T, strict=False))
    columns = {
        name: found.get(name, np.zeros(len(rows))).astype(dtype) for name, dtype in COLUMNS.items()
    }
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
