"""The spelling view: an item's words, their letters, and its outward shape."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy import sparse

from bootie.corpus.parsed import Pos
from bootie.corpus.spans import following, previous
from bootie.corpus.text import shape_of
from bootie.tasks.forms import Forms


def letters(forms: Forms, *, candidates_only: bool = False) -> sparse.csr_array:
    """Items by features: each word and run of four letters, and how the item starts and ends."""
    tokens, span = forms.tokens, forms.span.where(forms.meant)
    # Half of all items are no candidates, and a method that never looks at them can skip them.
    scored = np.flatnonzero(forms.is_candidate | (not candidates_only))
    span = span.where(scored)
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
    shared = features[:, np.flatnonzero(features.T @ forms.is_candidate[scored] > 1)]
    return _marks(scored, np.arange(len(scored)), (forms.task.size, len(scored))) @ shared


def shapes(forms: Forms) -> sparse.csr_array:
    """Items by features: length, capitals, parts of speech, and what usually stands beside it."""
    task, tokens, names = forms.task, forms.tokens, forms.task.names
    first, last = forms.span.start, forms.span.end - 1
    shape_names = [shape_of(form) for form in tokens.parsed.forms]
    shape = np.unique(shape_names, return_inverse=True)[1][tokens.parsed.form]
    commonness = np.digitize(names.in_lower_case, [1, 5, 30])
    after_article = forms.share(previous(tokens.pos_in(Pos.DET))[task.spans.start])
    modifies = forms.share(
        following(tokens.is_content & ~tokens.opens_sentence)[task.spans.end - 1]
    )

    is_name, is_long = task.is_name.astype(int), (forms.span.length > 1).astype(int)
    traits = [
        (is_name, np.minimum(forms.words, 4)),
        (is_long, tokens.parsed.pos[first]),
        (is_long, tokens.parsed.pos[last]),
        (is_long, shape[first]),
        (is_long, shape[last]),
        (is_name + 2 * is_long, commonness[first]),
        (is_name + 2 * is_long, commonness[last]),
        (is_name, np.digitize(after_article, [0.1, 0.5])),
        (is_name, np.digitize(modifies, [0.1, 0.6])),
        (is_name, tokens.form_is(lambda form: form.endswith("s"))[last]),
        (is_name, forms.span.total(tokens.word_in(["of"])) > 0),
    ]
    blocks = []
    for group, value in traits:
        kinds, kind = np.unique(4 * value.astype(int) + group, return_inverse=True)
        blocks.append(_marks(np.arange(task.size), kind[forms.meant], (task.size, len(kinds))))
    return sparse.hstack(blocks, format="csr")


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
