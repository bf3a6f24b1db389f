"""The spelling view of the classical methods: an item's words and their letters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy import sparse

from bootie.tasks.terms.corpus import TermCorpus
from bootie.text.spans import following, previous
from bootie.text.words import abbreviates


class Forms:
    """Each array has an entry for each item."""

    def __init__(self, corpus: TermCorpus) -> None:
        self.corpus, self.tokens = corpus, corpus.tokens
        telling = corpus.names.capital_tells[corpus.spans.start]
        rank = corpus.teaches * (1 + 2 * corpus.is_whole + 4 * telling)
        order = np.lexsort((rank, corpus.item))
        last = np.flatnonzero(np.diff(corpus.item[order], append=corpus.size))
        #: The mention that shows best how the item is written.
        self.span = corpus.spans.where(order[last])
        #: Whether the item is worth scoring: it stands whole somewhere, or recurs.
        self.is_candidate = (corpus.count(corpus.is_whole & corpus.teaches) > 0) | (
            corpus.frequency > 1
        )

        #: An abbreviation stands for its long form; any other item stands for itself.
        self.meant = self._long_forms()

    def _long_forms(self) -> np.ndarray:
        """Read definitions such as "acute renal failure (ARF)"."""
        corpus, tokens, spans = self.corpus, self.tokens, self.corpus.spans
        opens = previous(tokens.word_in("("))[spans.start]
        closes = following(tokens.word_in(");,"))[spans.end - 1]
        short = np.flatnonzero(
            opens & closes & corpus.teaches & (spans.total(tokens.has_capital) > 0)
        )
        before = np.flatnonzero(np.isin(spans.end, spans.start[short] - 1))
        ending_at = defaultdict(list)
        for span in before[self.is_candidate[corpus.item[before]]][::-1]:
            ending_at[spans.end[span]].append(span)

        votes: dict[int, Counter[int]] = defaultdict(Counter)
        for span in short:
            text = tokens.text(spans.start[span], spans.end[span])
            for long in ending_at[spans.start[span] - 1]:
                if abbreviates(text, tokens.text(spans.start[long], spans.end[long])):
                    votes[corpus.item[span]][corpus.item[long]] += 1
                    break
        meant = np.arange(corpus.size)
        for item, long_forms in votes.items():
            meant[item] = min(long_forms, key=lambda long: (-long_forms[long], long))
        return meant


def letters(forms: Forms) -> sparse.csr_array:
    """Items by features: each word and run of four letters, and how the item starts and ends."""
    tokens, span = forms.tokens, forms.span.where(forms.meant)
    item, at = span.positions()
    used, word = np.unique(tokens.word[at], return_inverse=True)
    words = [tokens.words[number] for number in used]
    has_word = _marks(item, word, (span.size, len(words)))
    last = span.length.cumsum() - 1
    features = sparse.hstack(
        [
            (has_word @ _features(words, _inner_features)).sign(),
            _features(words, _opening_features)[word[last - span.length + 1]],
            _features(words, _closing_features)[word[last]],
        ],
        format="csr",
    )
    return features[:, np.flatnonzero(features.T @ forms.is_candidate > 1)]


def _inner_features(word: str) -> list[str]:
    padded = f" {word} "
    return [padded, *(padded[start : start + 4] for start in range(len(padded) - 3))]


def _opening_features(word: str) -> list[str]:
    return [f"{word} ", word[:3], word[:4], word[:5]]


def _closing_features(word: str) -> list[str]:
    return [f" {word}", *(word[-length:] for length in range(1, 6))]


def _features(
    words: Sequence[str], features_of: Callable[[str], Iterable[str]]
) -> sparse.csr_array:
    numbers: dict[str, int] = {}
    found = [[numbers.setdefault(name, len(numbers)) for name in features_of(w)] for w in words]
    rows = np.repeat(np.arange(len(words)), [len(row) for row in found])
    columns = np.array([number for row in found for number in row], int)
    return _marks(rows, columns, (len(words), len(numbers)))


def _marks(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape).sign()
