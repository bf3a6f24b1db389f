"""What each candidate term looks like: its spelling, its shape and its boundaries."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from bootie.tasks.terms.corpus import TermCorpus
from bootie.text.parsed import Pos
from bootie.text.spans import Spans, following, previous
from bootie.text.words import abbreviates, shape_of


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
        self.words = 1 + Spans(self.span.start + 1, self.span.end).total(self.tokens.after_space)
        self.frequency = np.maximum(corpus.frequency, 1)
        self.wholeness = self.share(corpus.is_whole)
        #: Whether the item is worth scoring: it stands whole somewhere, or recurs.
        self.is_candidate = (self.wholeness > 0) | (corpus.frequency > 1)

        #: An abbreviation stands for its long form; any other item stands for itself.
        self.meant = self._long_forms()
        self.is_abbreviation = self.meant != np.arange(corpus.size)
        self.is_name = corpus.is_name[self.meant]

    def share(self, chosen: np.ndarray) -> np.ndarray:
        """Return the share of each item's mentions that are among the chosen occurrences."""
        return (self.corpus.count(chosen & self.corpus.teaches) / self.frequency).astype(np.float32)

    def texts(self, items: np.ndarray) -> list[str]:
        return list(map(self.tokens.text, *self.span.where(self.meant[items]), strict=True))

    @cached_property
    def splits(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Cut each item at each space, giving the item and its two halves (-1 if not items)."""
        item, at = self.span.positions()
        inside = self.tokens.after_space[at] & (at > self.span.start[item])
        item, at = item[inside], at[inside]
        halves = Spans(self.span.start[item], at), Spans(at, self.span.end[item])
        first, second = (self.corpus.items_for(self.tokens.hashes(half)) for half in halves)
        return item, first, second

    def most(self, item: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Return the greatest value given for each item, or 0."""
        greatest = np.zeros(self.corpus.size, np.float32)
        np.maximum.at(greatest, item, values.astype(np.float32))
        return greatest

    @cached_property
    def listed_with(self) -> sparse.csr_array:
        """Items by items: 1 where the two are neighbours in a list."""
        corpus, tokens = self.corpus, self.tokens
        whole = np.flatnonzero(corpus.is_whole & corpus.teaches)
        starting_at = np.full(len(tokens) + 3, -1, np.int32)
        np.maximum.at(starting_at, corpus.spans.start[whole], whole.astype(np.int32))
        end = corpus.spans.end[whole]

        comma = tokens.word_in(",")
        conjunction = tokens.pos_in(Pos.CCONJ) | tokens.word_in(["and", "or"])
        # A comma alone may bring an apposition, so the list must go on after it.
        goes_on = following(following(comma | conjunction))
        gap = np.zeros(len(tokens) + 1, np.int32)
        gap[:-1] = conjunction | comma & (goes_on | following(goes_on))
        gap[:-1][comma & following(conjunction)] = 2
        neighbour = starting_at[end + gap[end]]
        paired = (gap[end] > 0) & (neighbour >= 0)
        first, second = corpus.item[whole[paired]], corpus.item[neighbour[paired]]
        pairs = sparse.csr_array(
            ((first != second).astype(np.float32), (first, second)), (corpus.size, corpus.size)
        )
        return (pairs + pairs.T).sign()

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
    return _marks(scored, np.arange(len(scored)), (forms.corpus.size, len(scored))) @ shared


def shapes(forms: Forms) -> sparse.csr_array:
    """Items by features: length, capitals, parts of speech, and what usually stands beside it."""
    corpus, tokens, names = forms.corpus, forms.tokens, forms.corpus.names
    first, last = forms.span.start, forms.span.end - 1
    shape_names = [shape_of(form) for form in tokens.parsed.forms]
    shape = np.unique(shape_names, return_inverse=True)[1][tokens.parsed.form]
    commonness = np.digitize(names.in_lower_case, [1, 5, 30])
    after_article = forms.share(previous(tokens.pos_in(Pos.DET))[corpus.spans.start])
    modifies = forms.share(
        following(tokens.is_content & ~tokens.opens_sentence)[corpus.spans.end - 1]
    )

    is_name, is_long = corpus.is_name.astype(int), (forms.span.length > 1).astype(int)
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
        blocks.append(_marks(np.arange(corpus.size), kind[forms.meant], (corpus.size, len(kinds))))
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


def boundary_features(forms: Forms) -> dict[str, np.ndarray]:
    """Return the cues that hold whatever the label, each with a value for each item."""
    corpus, tokens, span = forms.corpus, forms.tokens, forms.span
    item, first, second = forms.splits
    frequency = np.append(corpus.frequency, 0)  # The extra 0 answers for halves that are no items.
    is_common, is_phrase = ~corpus.is_name, forms.words > 1
    is_full_name = corpus.is_name & is_phrase & (forms.wholeness > 0)
    seen_once = forms.frequency == 1

    def outnumbered_by(half: np.ndarray) -> np.ndarray:
        return forms.most(item, np.log1p(frequency[half]) - np.log(forms.frequency[item]))

    heads_phrases = np.bincount(
        second[(second >= 0) & forms.is_candidate[item]], minlength=corpus.size
    )
    word_frequency = tokens.frequency(tokens.has_letter)[span.start]
    before_noun = following(tokens.is_content & ~tokens.opens_sentence)[corpus.spans.end - 1]
    characters = np.subtract(*tokens.characters(span)[::-1])
    return {
        "stands whole, if a name": forms.wholeness * corpus.is_name,
        "stands whole, if common": forms.wholeness * is_common,
        "is common": is_common,
        "frequency": np.log(forms.frequency),
        "frequency, if common": np.log(forms.frequency) * is_common,
        "seen once": seen_once,
        "seen once, if common": seen_once & is_common,
        "several words, if common": is_phrase & is_common,
        "several words, if a name": is_phrase & ~is_common,
        "start is commoner": outnumbered_by(first),
        "end is commoner, if common": outnumbered_by(second) * is_common,
        "ends in a full name": forms.most(item, np.append(is_full_name, False)[second]),
        "heads many phrases": np.log1p(heads_phrases) * (is_common & ~is_phrase),
        "seldom a noun": np.log(np.maximum(word_frequency / forms.frequency, 1))
        * (span.length == 1),
        "modifies a noun": forms.share(before_noun),
        "part of a written word": forms.share(_is_part_of_word(corpus.spans, forms)),
        "has punctuation": span.total(~tokens.is_alphanumeric) > 0,
        "very short": (characters < 4) & ~forms.is_abbreviation,
        "is an abbreviation": forms.is_abbreviation,
    }


def _is_part_of_word(spans: Spans, forms: Forms) -> np.ndarray:
    """Mark the spans that have more letters on either side before the next space."""
    tokens = forms.tokens
    written = Spans.runs(np.ones(len(tokens), bool), tokens.after_space)
    word = tokens.after_space.cumsum(dtype=np.int32) - 1
    around = Spans(written.start[word[spans.start]], written.end[word[spans.end - 1]])
    return around.total(tokens.has_letter) > spans.total(tokens.has_letter)
