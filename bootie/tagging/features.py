"""What the trained tagger sees of each token. It needs no parser, which is why it is fast.

Features are hashes, so a stored tagger holds no text. A change to them makes stored taggers wrong.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache, reduce
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy import sparse
from tokenizers import CompiledTokenizer, Tokenizer

from bootie.text.hashes import HashTable, extend_hashes, word_hash
from bootie.text.tokens import Tokens
from bootie.text.words import is_in_capitals, shape_of

# In a corpus of more than so many tokens, a feature must occur so often.
SMALL_CORPUS, LEAST_COUNT = 50_000, 3
LONGEST_WORD = 24
_NOTHING, _NUMBER = np.uint64(1 << 40), np.uint64(7)
_VIEW_BITS = 3
_hashed = lru_cache(maxsize=1 << 17)(word_hash)


class View(IntEnum):
    """The kinds of evidence. A feature's view is kept in the lowest bits of its hash."""

    SPELLING = 0
    CAPITALS = 1
    BEFORE = 2
    AFTER = 3
    MEANING = 4


# The word pieces of the word itself, and of its neighbours.
PIECE_VIEWS = {0: View.MEANING, -1: View.BEFORE, 1: View.AFTER}


class Features:
    """Tokens to a sparse matrix: a column for each known hash, then three for each word piece."""

    def __init__(self, arrays: dict[str, np.ndarray], tokenizer: str | None) -> None:
        self.arrays, self.tokenizer = arrays, tokenizer
        self._columns, self._words = HashTable(arrays["features"]), HashTable(arrays["words"])
        self._pieces = Tokenizer.from_str(tokenizer).compile() if tokenizer else None
        pieces = self._pieces.get_vocab_size() if self._pieces else 0
        self.hashed = len(arrays["features"])
        #: The view of each column.
        self.views = np.r_[
            (arrays["features"] % (1 << _VIEW_BITS)).astype(int),
            np.repeat(list(PIECE_VIEWS.values()), pieces),
        ]

    @classmethod
    def learned(cls, tokens: Tokens, tokenizer: str | None, small: int = SMALL_CORPUS) -> Self:
        """Note how a corpus capitalises each word, and keep the features that recur in it."""
        cases = [np.bincount(tokens.word, case, len(tokens.words)) for case in _cases(tokens).T]
        arrays: dict[str, np.ndarray] = {"words": tokens.word_hashes}
        arrays["cases"] = np.column_stack(cases).astype(np.int32)
        blank = cls(arrays | {"features": np.empty(0, np.uint64)}, None)

        word, by_word = _word_features(tokens.words)
        hashes, feature = np.unique(by_word, return_inverse=True)
        counted = [(hashes, np.bincount(feature, np.bincount(tokens.word)[word]))]
        counted += [np.unique(found, return_counts=True) for found in blank._by_token(tokens)]
        least = LEAST_COUNT if len(tokens) > small else 1
        kept = np.concatenate([hashes[counts >= least] for hashes, counts in counted])
        return cls(arrays | {"features": np.unique(kept)}, tokenizer)

    @classmethod
    def from_state(cls, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        return cls({n: arrays[n] for n in ("features", "words", "cases")}, values["tokenizer"])

    def matrix(self, tokens: Tokens) -> sparse.csr_array:
        word, hashes = _word_features(tokens.words)
        by_word = _ones(word, self._columns.find(hashes), (len(tokens.words), self.hashed))
        columns = np.column_stack([self._columns.find(found) for found in self._by_token(tokens)])
        rows = np.repeat(np.arange(len(tokens)), columns.shape[1])
        blocks = [by_word[tokens.word] + _ones(rows, columns.ravel(), (len(tokens), self.hashed))]
        if self._pieces:
            pieces, none = _piece_shares(self._pieces, tokens.words), len(tokens.words)
            blocks += [pieces[_beside(tokens, tokens.word, step, none)] for step in PIECE_VIEWS]
        return sparse.hstack(blocks, format="csr")

    def _by_token(self, tokens: Tokens) -> Iterator[np.ndarray]:
        word = np.where(_is_number(tokens), _NUMBER, tokens.word_hashes[tokens.word])
        shapes = [_hashed(shape_of(form)) for form in tokens.parsed.forms]
        shape = np.array(shapes, np.uint64)[tokens.parsed.form]
        is_upper = tokens.form_is(is_in_capitals)
        # A mark of punctuation is a case of its own.
        kinds = [is_upper, tokens.has_capital, tokens.has_letter, tokens.is_alphanumeric]
        case = np.select(kinds, np.arange(4, dtype=np.uint64), word)
        place = tokens.opens_sentence + 2 * tokens.is_shouted
        usual_case, case_here = self._usual_cases(tokens)

        def at(step: int, values: np.ndarray) -> np.ndarray:
            return _beside(tokens, values.astype(np.uint64), step, _NOTHING)

        templates: dict[View, list[tuple[np.ndarray, ...]]] = {
            View.SPELLING: [(shape,), (at(-1, word), word), (word, at(1, word))],
            View.CAPITALS: [
                (np.zeros_like(place),),
                (shape, place),
                (case, place, usual_case),
                (case, place, case_here),
                (case, place, at(-1, case), at(1, case)),
                (case, tokens.after_space, at(1, tokens.after_space)),
            ],
        }
        for view, step in ((View.BEFORE, -1), (View.AFTER, 1)):
            near, far = at(step, word), at(2 * step, word)
            templates[view] = [
                *((near,), (far,), (near, far), (near, case), (at(step, shape),)),
                (case, at(step, case), at(2 * step, case)),
                (case, at(step, case), at(step, usual_case)),
            ]
        for view, conjunctions in templates.items():
            for number, parts in enumerate(conjunctions, 1):
                start = np.full(len(tokens), number, np.uint64)
                columns = (part.astype(np.uint64) for part in parts)
                yield _in_view(reduce(extend_hashes, columns, start), view)

    def _usual_cases(self, tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        """Sort each word by how it is capitalised in the training text, and in its document."""
        same = tokens.word_in_document
        here = np.column_stack([np.bincount(same, case)[same] for case in _cases(tokens).T])
        known = self._words.find(tokens.word_hashes)[tokens.word]
        lower, capital = np.maximum(here, self.arrays["cases"][known] * (known >= 0)[:, None]).T
        share = np.digitize(capital / np.maximum(capital + lower, 1), [0.01, 0.3, 0.8])
        return 4 * np.digitize(lower, [1, 4, 30]) + share, (here > 0) @ [1, 2]


def _cases(tokens: Tokens) -> np.ndarray:
    """Mark the tokens that are in lower case, and those with a capital that they need not have."""
    by_choice = tokens.has_capital & ~tokens.opens_sentence & ~tokens.is_shouted
    return np.column_stack([tokens.has_letter & ~tokens.has_capital, by_choice])


def _is_number(tokens: Tokens) -> np.ndarray:
    return tokens.form_is(lambda form: form[0].isdigit())


def _beside(tokens: Tokens, values: np.ndarray, step: int, none: int | np.uint64) -> np.ndarray:
    """Give each token the value of the one so many steps on, if that is in its sentence."""
    inside = np.roll(tokens.sentence, -step) == tokens.sentence
    inside &= np.roll(np.arange(len(tokens)), -step) == np.arange(len(tokens)) + step
    return np.where(inside, np.roll(values, -step), none)


def _word_features(words: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """List the features that depend only on the word: which word has each, and its hash."""
    word, hashes = _flattened([_spelling(word) for word in words], np.uint64)
    return word, _in_view(hashes, View.SPELLING)


@lru_cache(maxsize=1 << 16)
def _spelling(word: str) -> list[int]:
    ends = [f"{word[:size]}…" for size in (3, 4) if len(word) > size]
    ends += [f"…{word[-size:]}" for size in (2, 3, 4) if len(word) > size]
    runs = [f"…{word[start : start + 4]}…" for start in range(min(len(word), LONGEST_WORD) - 3)]
    return [_hashed(feature) for feature in (word, *ends, *runs)]


def _in_view(hashes: np.ndarray, view: View) -> np.ndarray:
    return hashes << np.uint64(_VIEW_BITS) | np.uint64(view)


def _piece_shares(tokenizer: CompiledTokenizer, words: list[str]) -> sparse.csr_array:
    """Words by their pieces, with a last row for no word. Each row has a length of about 1."""
    found = [tokenizer.encode(word[:LONGEST_WORD], add_special_tokens=False).ids for word in words]
    pieces = _ones(*_flattened(found, np.int64), (len(words) + 1, tokenizer.get_vocab_size()))
    return sparse.csr_array(pieces * np.maximum(pieces.sum(axis=1), 1)[:, None] ** -0.5)


def _flattened(rows: list[list[int]], dtype: type) -> tuple[np.ndarray, np.ndarray]:
    row = np.repeat(np.arange(len(rows)), [len(values) for values in rows])
    return row, np.fromiter(chain.from_iterable(rows), dtype, len(row))


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Put a 1 at each place whose column is known. The rows must be in order."""
    known = columns >= 0
    bounds = np.searchsorted(rows[known], np.arange(shape[0] + 1)).astype(np.int32)
    ones = np.ones(bounds[-1], np.float32)
    return sparse.csr_array((ones, columns[known].astype(np.int32), bounds), shape)
