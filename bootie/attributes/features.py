"""Articles in memory, and what the learners see of their sentences and tokens.

A feature is a column that is chosen by a hash, so a stored model holds no text. A change to the
features makes stored models wrong, so it needs a migration that deletes them.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, reduce

import numpy as np
from scipy import sparse

from bootie.attributes.articles import Article
from bootie.attributes.tags import Tags
from bootie.corpus.dates import MONTH
from bootie.corpus.hashes import MULTIPLIER, HashTable, extend_hashes, word_hash
from bootie.corpus.parsed import Parsed
from bootie.corpus.spans import Spans, previous
from bootie.corpus.text import shape_of, words_of
from bootie.corpus.tokens import Tokens

BITS = 20
COLUMNS = 1 << BITS
# Where the bands begin: of a sentence's place in its article, and of a token's in its sentence.
PLACES = (1, 2, 4, 8, 16, 32)
# How many words on each side of a token count as near it.
BEFORE, AFTER = 8, 3
_NOTHING = np.uint64(1 << 40)


def column(*parts: np.ndarray | int) -> np.ndarray:
    """Hash a conjunction of values to a column."""
    hashes = reduce(extend_hashes, (np.array(part, np.uint64, ndmin=1) for part in parts))
    return (hashes * np.uint64(MULTIPLIER) >> np.uint64(64 - BITS)).astype(np.int32)


def present(row: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Put a 1 at each of some places, however often it is named. Columns below 0 are left out."""
    kept = columns >= 0
    ones = np.ones(kept.sum(), bool)
    return sparse.csr_array((ones, (row[kept].astype(np.int32), columns[kept])), shape).astype("f")


class Pages:
    """Some articles and their tokens, in which a document's number is its place among them."""

    def __init__(self, articles: Sequence[Article], parsed: Parsed, tags: Tags) -> None:
        self.articles, self.tokens = articles, Tokens(parsed)
        tokens, places = self.tokens, np.arange(len(articles) + 1)
        #: For each sentence, its article; and for each article, its sentences.
        self.article = parsed.document[tokens.sentences.start]
        bounds = np.searchsorted(self.article, places)
        self.sentences = Spans(bounds[:-1], bounds[1:])
        self._place = np.digitize(np.arange(len(self.article)) - bounds[self.article], PLACES)

        shapes = np.array(list(map(_shape_hash, parsed.forms)), np.uint64)
        self._shape, self._tag = shapes[parsed.form], tags.of(parsed.forms)[parsed.form]
        #: Each token's word, but only the shape of a number or a month.
        self.word = np.where(
            tokens.form_is(lambda form: form[0].isdigit() or _is_month(form)),
            self._shape,
            tokens.word_hashes[tokens.word],
        )

    @cached_property
    def sentence_features(self) -> sparse.csr_array:
        """Sentences by their words, tags, pairs of words, place, and mention of the title."""
        sentence, shape = self.tokens.sentence, (len(self.article), COLUMNS)
        before = np.where(self.tokens.opens_sentence, _NOTHING, previous(self.word))
        by_token = [(self.word,), (self._tag, self._in_title), (before, self.word)]
        found = present(np.arange(shape[0]), column(0, self._place), shape)
        for number, parts in enumerate(by_token, 1):
            found += present(sentence, column(number, *parts), shape)
        return found

    def token_features(self, at: np.ndarray) -> np.ndarray:
        """Return a row of columns for each of some tokens."""
        numbered = self._templates(at)
        return np.column_stack([column(number, *parts) for number, parts in numbered])

    def _templates(self, at: np.ndarray) -> Iterator[tuple[int, tuple[np.ndarray, ...]]]:
        tokens = self.tokens
        sentence = tokens.sentence[at]
        start, end = tokens.sentences.where(sentence)

        def beside(values: np.ndarray, step: int) -> np.ndarray:
            inside = (start <= at + step) & (at + step < end)
            return np.where(inside, values.take(at + step, mode="clip").astype(np.uint64), _NOTHING)

        word = {step: beside(self.word, step) for step in range(-BEFORE, AFTER + 1)}
        shape, tag, title = (
            {step: beside(values, step) for step in range(-2, 3)}
            for values in (self._shape, self._tag, self._in_title)
        )
        place, kind = self._place[sentence], shape[0]
        # What came before in the sentence tells the first date in brackets from the second.
        depth, dashes, numbers = ((total[at] - total[start]).clip(0, 3) for total in self._totals)
        templates = [
            *((np.zeros_like(at),), (tokens.word_hashes[tokens.word[at]],), (kind,), (tag[0],)),
            *((word[step],) for step in (-2, -1, 1, 2)),
            *((word[-2], word[-1]), (word[-3], word[-2], word[-1]), (word[1], word[2])),
            *((word[-1], kind), (kind, word[1]), (word[-1], word[0]), (word[0], word[1])),
            *(
                (shape[-2], shape[-1], kind),
                (shape[-1], kind, shape[1]),
                (kind, shape[1], shape[2]),
            ),
            *((tag[-2], tag[-1], tag[0]), (tag[0], tag[1], tag[2])),
            *((title[-1], title[0], title[1]), (place, kind), (place, title[0])),
            (np.digitize(at - start, PLACES), place > 0),
            *((depth, dashes, kind), (depth, numbers, kind), (depth, dashes, place > 0)),
        ]
        yield from enumerate(templates, 3)
        yield from ((1, (word[step],)) for step in range(-BEFORE, 0))
        yield from ((2, (word[step],)) for step in range(1, AFTER + 1))

    @cached_property
    def _in_title(self) -> np.ndarray:
        titles = [(n, w) for n, each in enumerate(self.articles) for w in words_of(each.title)]
        known = [(n * MULTIPLIER + word_hash(word)) % 2**64 for n, word in titles]
        tokens, document = self.tokens, self.tokens.parsed.document.astype(np.uint64)
        pairs = extend_hashes(document, tokens.word_hashes[tokens.word])
        return (HashTable(known).find(pairs) >= 0) & tokens.is_alphanumeric

    @cached_property
    def _totals(self) -> list[np.ndarray]:
        """Count, before each token, the open brackets, the dashes and the longer numbers."""
        tokens = self.tokens
        marks = (
            tokens.word_in("(").astype(np.int8) - tokens.word_in(")"),
            tokens.word_in("-—") & (tokens.after_space | ~previous(tokens.has_letter)),
            tokens.form_is(lambda form: len(form) > 2 and form[0].isdigit()),
        )
        return [previous(mark.cumsum(dtype=np.int32)) for mark in marks]


def _is_month(form: str) -> bool:
    return form[0].isupper() and form.lower() in MONTH


@lru_cache(maxsize=1 << 17)
def _shape_hash(form: str) -> int:
    return word_hash(_shape(form))


def _shape(form: str) -> str:
    if form.isdigit():
        return "9" * min(max(len(form), 2), 5)
    if _is_month(form):
        return "month"
    return shape_of(form) if form[0].isalnum() else words_of(form)[0]
