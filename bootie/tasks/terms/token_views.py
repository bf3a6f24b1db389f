"""What the default method knows of each token before it has seen a seed."""

from functools import cached_property
from zlib import crc32

import numpy as np
from scipy import sparse

from bootie.learn.similarity import main_directions, unit
from bootie.models.states import main_axes, projected, unpacked
from bootie.text.candidates import Candidates, Names
from bootie.text.parsed import Pos
from bootie.text.spans import following, previous
from bootie.text.tokens import Tokens
from bootie.text.words import shape_of

CONTEXT_SIZE, LETTERS_SIZE, COMPANY_SIZE = 224, 128, 48
COMMON_WORDS = 1000  # A word's company is which of these stand near it.
# States are divided by this power of their variance in each direction. A half would equalise them.
WHITENING = 0.35


class TokenViews:
    """Four views of a token: its state in context, its letters, its word's company and its form."""

    def __init__(
        self, names: Names, candidates: Candidates, read: np.ndarray, states: np.ndarray
    ) -> None:
        """`read` lists the tokens that the encoder has read, and `states` has a row for each."""
        self.tokens = tokens = names.tokens
        self.read, self.states, self._names, self._candidates = read, states, names, candidates
        self.row = np.full(len(tokens), -1, np.int32)
        self.row[read] = np.arange(len(read))
        self.counts = np.bincount(tokens.word, minlength=len(tokens.words))
        self.letters, self.company = _letters(tokens.words), _company(tokens, self.counts)
        self.shape = _numbered(list(map(shape_of, tokens.parsed.forms)))[tokens.parsed.form]
        self.context, self.variances = np.zeros((0, 1), np.float32), np.ones(1, np.float32)
        if len(read):
            self._place_in_context()

    def centred(self, rows: np.ndarray | slice) -> np.ndarray:
        return unpacked(self.states[rows]) - self.mean

    def projected(self, projection: np.ndarray) -> np.ndarray:
        return projected(self.states, self.mean, projection)

    def spread(self, by_row: np.ndarray) -> np.ndarray:
        """Turn values for the tokens that were read into values for all, with 0 for the rest."""
        values = np.zeros(len(self.tokens), np.float32)
        values[self.read] = by_row
        return values

    @cached_property
    def general(self) -> np.ndarray:
        """Tokens by the features that hold for any label."""
        tokens, names, candidates = self.tokens, self._names, self._candidates
        size, word = len(tokens), tokens.word
        whole = candidates.spans.where(candidates.is_whole)
        pairs = self.groups["word and previous"]
        together, own, before = (
            np.bincount(pairs)[pairs],
            self.counts[word],
            previous(self.counts[word]),
        )
        in_document = np.bincount(tokens.word_in_document)[tokens.word_in_document]
        alike = np.zeros(size, np.float32)
        follows = np.flatnonzero(np.diff(self.read) == 1)
        alike[self.read[follows + 1]] = np.vecdot(self.context[:-1], self.context[1:])[follows]
        head = tokens.parsed.head
        columns = [
            *(self.row >= 0, np.full(size, len(self.read) > 0), alike),
            *(tokens.has_letter, tokens.is_alphanumeric, tokens.has_capital, tokens.is_stop_word),
            *(tokens.after_space, tokens.opens_word, tokens.opens_sentence, tokens.is_shouted),
            *map(tokens.form_is, (str.isupper, str.isdigit, str.istitle, _has_digit)),
            *map(tokens.word_in, (",;，、", ".。", "-", "([（", ")]）", "\"'", "/_&+", ":")),
            np.log([len(form) for form in tokens.parsed.forms])[tokens.parsed.form] / 2,
            np.log(own) / 5,
            np.log(own / size) / 5 + 2,
            np.log(in_document) / 3,
            np.log(together) / 3,
            together / (own + 1),
            together / (before + 1),
            (names.in_capitals - names.in_lower_case)
            / (names.in_capitals + names.in_lower_case + 1),
            np.full(size, tokens.has_capital.mean() * 3),
            *(names.capital_tells, names.is_name, names.is_title, whole.cover(size)),
            *(np.bincount(edge, minlength=size) > 0 for edge in (whole.start, whole.end - 1)),
            *(head == 1, head == -1, head > 1, head < -1),
            *(tokens.parsed.pos == part for part in Pos),
        ]
        return np.array(columns, np.float16).T.copy()

    @cached_property
    def groups(self) -> dict[str, np.ndarray]:
        """Ways to group the tokens. Each gives every token the number of its group."""
        tokens = self.tokens
        word = tokens.word.astype(np.int64)
        before, after = previous(word) * ~tokens.opens_sentence, following(word)

        def joint(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            return np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)[1]

        groups = {
            "word": word,
            "word in document": tokens.word_in_document,
            "word and previous": joint(word, before),
            "word and next": joint(word, after),
            "previous": before,
            "next": after,
            "two previous": joint(before, previous(before)),
            "two next": joint(after, following(after)),
            "shapes": joint(joint(self.shape, previous(self.shape)), following(self.shape)),
            "ending": _numbered([each[-3:] for each in tokens.words])[word],
            "opening": _numbered([each[:4] for each in tokens.words])[word],
            "sentence": tokens.sentence,
        }
        return {name: group.astype(np.int32) for name, group in groups.items()}

    def _place_in_context(self) -> None:
        self.mean, variances, axes = main_axes(self.states, CONTEXT_SIZE)
        self.variances = variances / variances.mean()
        self.context = unit(self.projected(axes * variances**-WHITENING))


def _letters(words: list[str]) -> np.ndarray:
    """Give each word a vector, such that words that share runs of letters have similar ones."""
    runs = [
        [
            word.encode(),
            *(padded[n : n + k].encode() for k in (3, 4) for n in range(len(padded) - k + 1)),
        ]
        for word in words
        for padded in [f"<{word[:30]}>"]
    ]
    hashes = np.array([crc32(run) for own in runs for run in own], np.int64)
    word = np.repeat(np.arange(len(words)), list(map(len, runs)))
    hashes = hashes * 2654435761 >> 7
    signs = (hashes >> 10 & 1) * 2 - 1.0
    counts = sparse.csr_array((signs, (word, hashes % LETTERS_SIZE)), (len(words), LETTERS_SIZE))
    return unit(counts.toarray().astype(np.float32))


def _company(tokens: Tokens, counts: np.ndarray) -> np.ndarray:
    """Give each word a vector, such that words with the same neighbours have similar ones."""
    rank = np.argsort(np.argsort(-counts, kind="stable")).clip(max=COMMON_WORDS)[tokens.word]
    sides = previous(rank), following(rank), previous(previous(rank)), following(following(rank))
    columns = np.concatenate([side + n * (COMMON_WORDS + 1) for n, side in enumerate(sides)])
    weights = np.concatenate([np.full(len(tokens), w, np.float32) for w in (1, 1, 0.5, 0.5)])
    seen = sparse.csr_array((weights, (np.tile(tokens.word, 4), columns)))
    seen.data = np.sqrt(seen.data)
    seen = sparse.csr_array(seen * np.log1p(len(counts) / (1 + seen.sign().sum(axis=0))))
    seen = sparse.csr_array(
        seen / np.sqrt(seen.power(2).sum(axis=1) + 1e-9)[:, None], dtype=np.float32
    )
    strengths, axes = main_directions(
        sparse.csr_array(seen * np.log1p(counts)[:, None]), COMPANY_SIZE
    )
    vectors = seen @ (axes / np.sqrt(strengths + 1e-3))
    return unit((vectors - vectors.mean(axis=0)).astype(np.float32))


def _numbered(texts: list[str]) -> np.ndarray:
    return np.unique(texts, return_inverse=True)[1].astype(np.int32)


def _has_digit(form: str) -> bool:
    return any(map(str.isdigit, form))
