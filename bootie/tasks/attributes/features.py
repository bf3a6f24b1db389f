"""Articles in memory, and what the learners see of their sentences and tokens.

A feature is a column that is chosen by a hash, so a stored model holds no text. A change to the
features makes stored models wrong, so it needs a migration that deletes them.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from bootie.errors import BootieError
from bootie.models.embeddings import NO_ENCODER
from bootie.tasks.attributes.articles import Article
from bootie.text.english import MONTH
from bootie.text.hashes import MULTIPLIER, HashTable, extend_hashes, word_hash
from bootie.text.parse import parse
from bootie.text.parsed import Parsed, Pos
from bootie.text.spans import Spans, previous
from bootie.text.tokens import Tokens
from bootie.text.words import shape_of, words_of

BITS = 20
COLUMNS = 1 << BITS
# Where the bands begin: of a sentence's place in its article, and of a token's in its sentence.
PLACES = (1, 2, 4, 8, 16, 32)
# How many words on each side of a token count as near it.
BEFORE, AFTER = 8, 3
_NOTHING = np.uint64(1 << 40)
SAMPLE_CHARACTERS, OPENING_CHARACTERS = 200_000, 1000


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


class Tags(NamedTuple):
    keys: np.ndarray  # Hashes of words, and of their shapes and endings.
    pos: np.ndarray

    def of(self, forms: list[str]) -> np.ndarray:
        found = HashTable(self.keys).find(_keys(forms).ravel()).reshape(-1, 3)
        best = found[np.arange(len(forms)), (found >= 0).argmax(axis=1)]
        return np.append(self.pos, Pos.UNKNOWN)[best]


def choose_models(model: str, encoder: str | None) -> dict[str, Any]:
    """Return a new project's settings. A model that cannot be loaded is found out now."""
    from bootie.text.annotate import model_versions

    if encoder not in (None, NO_ENCODER):
        raise BootieError("Attributes use no encoder.\nLeave out --encoder.")
    return {"model": model, "encoder": NO_ENCODER} | model_versions(model)


def learn_tags(texts: Iterable[str], model: str) -> Tags:
    sample, size = [], 0
    for text in texts:
        sample.append(text[:OPENING_CHARACTERS])
        if (size := size + len(sample[-1])) >= SAMPLE_CHARACTERS:
            break
    batches = parse(enumerate(sample), model, workers=1)
    parsed = Parsed.joined([Parsed.from_bytes(batch.blob) for batch in batches])
    keys, key = np.unique(_keys(parsed.forms).ravel(), return_inverse=True)
    counts = np.zeros((len(keys), len(Pos)), np.int32)
    np.add.at(counts, (key.reshape(-1, 3)[parsed.form], parsed.pos[:, None]), 1)
    return Tags(keys, counts.argmax(axis=1).astype(np.uint8))


def _keys(forms: list[str]) -> np.ndarray:
    return np.array(list(map(_clues, forms)), np.uint64).reshape(-1, 3)


@lru_cache(maxsize=1 << 17)
def _clues(form: str) -> tuple[int, int, int]:
    """Hash what may tell a form's tag, surest first: itself, its ending, its shape."""
    shape = shape_of(form)
    return word_hash(form), word_hash(f"{shape} {form[-3:]}"), word_hash(f"{shape} ")
