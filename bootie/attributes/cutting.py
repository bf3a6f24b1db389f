"""Cutting articles into tokens and sentences without spaCy, which takes five times as long."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from bootie.corpus.parse import ParsedBatch, resumable
from bootie.corpus.parsed import Flag, Parsed
from bootie.corpus.spans import following, previous
from bootie.corpus.tokenise import plain_tokens
from bootie.corpus.workers import Workers, in_batches
from bootie.store.unfinished import Unfinished

BATCH_CHARACTERS = 1_000_000


def cut(documents: Iterable[tuple[int, str]]) -> Parsed:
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


def cut_in_batches(
    documents: Iterable[tuple[int, str]], workers: Workers, unfinished: Unfinished | None
) -> Iterator[ParsedBatch]:
    """Stand in for `parse`."""
    batches = in_batches(documents, lambda document: len(document[1]), BATCH_CHARACTERS)
    return resumable(_cut_batch, batches, None, workers, unfinished)


def _cut_batch(batch: list[tuple[int, str]]) -> ParsedBatch:
    return ParsedBatch(cut(batch).to_bytes(), sum(len(text) for _, text in batch), {})
