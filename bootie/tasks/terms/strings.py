"""What all of a string's mentions, taken together, say of its label."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from bootie.learn.similarity import unit
from bootie.tasks.terms.finder import LONGEST, Mentions
from bootie.tasks.terms.likeness import (
    Examples,
)
from bootie.tasks.terms.token_views import TokenViews
from bootie.text.hashes import HashTable, among, extend_hashes
from bootie.text.matching import PhraseIndex
from bootie.text.parsed import Pos
from bootie.text.spans import Spans

MOST_AVERAGED = 6  # Of a string's occurrences.
RIDGE, PRIOR_STRINGS = 1.0, 3


class Strings:
    """The distinct strings among all labels' mentions, and how often each occurs at all."""

    def __init__(self, views: TokenViews, mentions: Sequence[Mentions]) -> None:
        tokens, spans = views.tokens, Spans.joined(*(each.spans for each in mentions))
        self.hashes, first = np.unique(tokens.hashes(spans), return_index=True)
        self.views, self._mentions = views, mentions
        self.occurrences = PhraseIndex.of_spans(tokens, spans.where(first)).find(tokens)
        self.string = np.searchsorted(self.hashes, tokens.hashes(self.occurrences))
        self._counts = np.bincount(self.string, minlength=len(self.hashes)).clip(1)
        #: Labels by strings: the mean chance over all of a string's occurrences, and the best.
        self.mean, self._best = np.zeros((2, len(mentions), len(self.hashes)), np.float32)
        for label, own in enumerate(mentions):
            string = np.searchsorted(self.hashes, own.hashes)
            self.mean[label] = np.bincount(string, own.chance, len(self.hashes)) / self._counts
            np.maximum.at(self._best[label], string, own.chance)

    def features(
        self, label: int, rivals: np.ndarray, examples: Examples
    ) -> tuple[np.ndarray, Spans, np.ndarray]:
        """Return a label's strings, the best mention of each, and a row of features for each."""
        views, mentions = self.views, self._mentions[label]
        order = np.argsort(-mentions.chance, kind="stable")
        hashes, first, member = np.unique(
            mentions.hashes[order], return_index=True, return_inverse=True
        )
        string, spans = np.searchsorted(self.hashes, hashes), mentions.spans.where(order[first])
        chance, is_read = mentions.chance[order], views.row[mentions.spans.start[order]] >= 0
        mean, best, counts = (
            self.mean[label, string],
            self._best[label, string],
            self._counts[string],
        )
        read = np.bincount(self.string, views.row[self.occurrences.start] >= 0, len(self.hashes))[
            string
        ]
        in_read = np.bincount(member, chance * is_read, len(string))
        rank = np.argsort(np.argsort(-mean * best, kind="stable"))
        widths = np.log(examples.spans.length)
        columns = [
            *(np.log(values + 1e-3) / 3 + 1 for values in (mean, best, mean * counts)),
            *(mean, best, np.log(1.001 - best) / 3, np.log(counts) / 2, counts == 1),
            np.bincount(member, minlength=len(string)) / counts.clip(np.bincount(member)),
            *(read > 0, np.sqrt(in_read / read.clip(1)), np.full(len(string), len(views.read) > 0)),
            *(
                np.sqrt(values[rivals][:, string].max(axis=0, initial=0))
                for values in (self.mean, self._best)
            ),
            np.full(len(string), rivals.any()),
            np.log1p(rank) / 3 - 1,
            np.full(len(string), np.log1p(best @ best) / 3 - 1),
            np.log(spans.length),
            np.log(spans.length) - examples.weights @ widths,
            *mentions.details[order[first]].T,
            *_like_whole_examples(views, spans, examples, mean * best),
            *self._votes[:, label, string],
            *self._votes[:, rivals][:, :, string].max(axis=1, initial=-0.3 * rivals.any()),
            *(values[string] for values in self._nesting(label)),
            np.full(len(string), np.sqrt(np.sort(mean * best)[-50:].mean())),
            np.full(
                len(string),
                np.sqrt(
                    mean[among(hashes, views.tokens.hashes(examples.spans))].sum()
                    / len(np.unique(examples.seed))
                ),
            ),
        ]
        return string, spans, np.column_stack(columns).astype(np.float32)

    @cached_property
    def _votes(self) -> np.ndarray:
        """Views by labels by strings: what the strings that are like each one are thought to be."""
        views, size, word = self.views, len(self.hashes), self.views.tokens.word
        belief = self.mean * self._best
        # Only the order is trusted, as a label may be unsure of all its terms.
        belief = (belief / (np.sort(belief, axis=1)[:, -min(40, size), None] + 0.02)).clip(max=1).T
        order = np.lexsort((views.row[self.occurrences.start] < 0, self.string))
        place = np.arange(len(order)) - np.searchsorted(self.string[order], self.string[order])
        few, one = order[place < MOST_AVERAGED], self.occurrences.where(order[place == 0])
        context = (
            _marks(self.string[few], np.arange(len(few)), size)
            @ span_vectors(views, self.occurrences.where(few))[0]
        )
        _, letters, company = span_vectors(views, one)
        start, last = self.occurrences.start, self.occurrences.end - 1
        sides = [(start, "previous"), (last, "next"), (start, "two previous"), (last, "two next")]
        around = [_marks(self.string, views.groups[name][at], size) for at, name in sides]
        neighbours = [unit(side @ views.company[: side.shape[1]]) for side in around[:2]]
        dense = (
            unit(context),
            np.hstack([letters, views.letters[word[one.end - 1]]]),
            np.hstack([company, views.company[word[one.end - 1]], *neighbours]),
        )
        edges = [_marks(np.arange(size), word[at], size) for at in (one.start, one.end - 1)]
        votes = [_left_out_ridge(rows, belief) for rows in dense]
        votes += [
            *_left_out_lifts(sparse.hstack(around), belief),
            _left_out_lifts(sparse.hstack(edges), belief)[0],
        ]
        return np.array(votes, np.float32).transpose(0, 2, 1)

    def runs_of_terms(self, spans: Spans, scores: np.ndarray, examples: Examples) -> np.ndarray:
        """Say how far each span seems only two terms in a list, as in "Jun/Fos".

        `scores` has one for each string. A separator that the examples have does not count.
        """
        tokens, table, scores = self.views.tokens, HashTable(self.hashes), np.pad(scores, (0, 1))
        in_examples = np.isin(tokens.word, tokens.word[examples.spans.positions()[1]])
        separates = (tokens.word_in(",/;、") | tokens.pos_in(Pos.CCONJ)) & ~in_examples
        span, at = Spans(spans.start + 1, np.maximum(spans.end - 1, spans.start + 1)).positions()
        span, at = span[separates[at]], at[separates[at]]
        first, second = (
            scores[table.find(tokens.hashes(half))] * (half.total(tokens.has_letter) > 0)
            for half in (Spans(spans.start[span], at), Spans(at + 1, spans.end[span]))
        )
        chances = np.zeros(spans.size, np.float32)
        np.maximum.at(chances, span, np.minimum(first, second))
        return (chances / (scores[table.find(tokens.hashes(spans))] + 1e-6)).clip(max=0.9)

    def _nesting(self, label: int) -> list[np.ndarray]:
        """Say how often each string is only the start or the end of a likelier mention."""
        mentions, size, found = self._mentions[label], len(self.views.tokens) + 1, []
        own, longer = self.occurrences, mentions.spans
        for ours, theirs in ((own.start, longer.start), (own.end, longer.end)):
            best = np.zeros((LONGEST + 2, size), np.float16)
            best[longer.length, theirs] = mentions.chance
            beyond = np.maximum.accumulate(best[::-1, ours])[::-1][
                own.length + 1, np.arange(own.size)
            ]
            found += [
                np.sqrt(np.bincount(self.string, beyond) / self._counts),
                np.log1p(np.bincount(self.string, beyond > 0.05)) / 2,
            ]
        return found


def span_vectors(views: TokenViews, spans: Spans) -> list[np.ndarray]:
    """Return the spans' unit vectors in context, in letters and in company. Unread ones have 0."""
    at, starts = spans.positions()[1], spans.length.cumsum() - spans.length
    row, word = views.row[at], views.tokens.word[at]
    context = np.zeros((len(at), views.context.shape[1]), np.float32)
    context[row >= 0] = views.context[row[row >= 0]]
    rows = context, views.letters[word], views.company[word]
    return [unit(np.add.reduceat(each, starts)) if spans.size else each for each in rows]


def span_shapes(views: TokenViews, spans: Spans) -> np.ndarray:
    span, at = spans.positions()
    mixed = (
        extend_hashes(
            extend_hashes(views.shape[at].astype(np.uint64) + 1, np.uint64(0)) ** 2,
            (at - spans.start[span]).astype(np.uint64),
        )
        ** 2
    )
    shapes = np.zeros(spans.size, np.uint64)
    np.add.at(shapes, span, mixed)
    return shapes


def _like_whole_examples(
    views: TokenViews, spans: Spans, examples: Examples, belief: np.ndarray
) -> Iterator[np.ndarray]:
    vectors = zip(span_vectors(views, spans), span_vectors(views, examples.spans), strict=True)
    for own, theirs in vectors:
        yield 2 * (own @ theirs.T).max(axis=1)
        yield 2 * own @ unit(examples.weights @ theirs)
        yield 2 * np.vecdot(own, unit(belief @ own - belief[:, None] * own))
    own, theirs = span_shapes(views, spans), span_shapes(views, examples.spans)
    yield (own[:, None] == theirs) @ examples.weights
    word = views.tokens.word
    for ours, edge in (
        (spans.start, examples.spans.start),
        (spans.end - 1, examples.spans.end - 1),
    ):
        yield np.bincount(word[edge], examples.weights, len(views.counts))[word[ours]]
    yield (
        np.sign(spans.total(views.tokens.word_in("([")) - spans.total(views.tokens.word_in(")]")))
        != 0
    )


def _marks(rows: np.ndarray, columns: np.ndarray, size: int) -> sparse.csr_array:
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_array((ones, (rows, columns)), (size, columns.max() + 1)).sign()


def _left_out_ridge(rows: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """Predict each row's beliefs from the other rows', in units of the predictions' spread."""
    beliefs = beliefs - beliefs.mean(axis=0)
    solved = rows @ np.linalg.inv(rows.T @ rows + RIDGE * np.eye(rows.shape[1], dtype=np.float32))
    leverage = np.vecdot(solved, rows)[:, None]
    predicted = (solved @ (rows.T @ beliefs) - leverage * beliefs) / (1 - leverage)
    return predicted / (3 * predicted.std(axis=0) + 1e-6)


def _left_out_lifts(marks: sparse.csr_array, beliefs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the mean and the weight of a row's features' log lifts, going by the other rows."""
    marks = sparse.coo_array(marks)
    row, column, usual = marks.row, marks.col, beliefs.mean(axis=0) + 1e-6
    others = (marks.T @ beliefs)[column] - beliefs[row]
    rates = (others.clip(0) + PRIOR_STRINGS * usual) / (
        np.bincount(column)[column, None] - 1 + PRIOR_STRINGS
    )
    totals = np.column_stack(
        [np.bincount(row, lifts, len(beliefs)) for lifts in np.log(rates / usual).T]
    )
    counts = np.bincount(row, minlength=len(beliefs))[:, None]
    return totals / counts, np.arcsinh(totals / np.sqrt(counts)) / 2
