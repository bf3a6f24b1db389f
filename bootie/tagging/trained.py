"""Tagging with a trained CRF. The accurate tagger reads with the encoder, and the fast does not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from bootie.learn.chain import Lattice, best_path, constrained, in_blocks
from bootie.tagging.casing import Casing
from bootie.tagging.context import Context, states_of
from bootie.tagging.features import PIECE_VIEWS, Features, View
from bootie.tagging.scheme import Scheme
from bootie.tagging.tagger import Dictionary, Mark, State, Tagging, best_marks, by_text, spans_of
from bootie.text.sentences import plain_tokens
from bootie.text.spans import Spans, following, previous
from bootie.text.tokens import Tokens
from bootie.text.words import abbreviates

SURE_FROM = 0.7
# From a CRF's log-odds to a score's, as benchmarks/calibration.py fits them.
SLOPE, INTERCEPT = 0.43, -0.88
LEAST_GIVEN_SCORE = 0.5  # For a seed, however much the weights doubt it there.
# The evidence, in log-odds, that makes a reason worth giving after the strongest.
LEAST_REASON = 1.0
REASONS = (
    *("its spelling", "its capitals", "the words before it", "the words after it", "its meaning"),
    *("its other mentions", "what it abbreviates"),
)
# However the others vote, this much of a vote goes to every label, so that they can be overruled.
DISSENT, DISSENT_PER_VOTE = 0.3, 0.05
_CASING = [f"casing.{name}" for name in Casing._fields]


class Decoding(NamedTuple):
    """Each array has a row for each token."""

    tags: np.ndarray
    certainty: np.ndarray  # The probability of that tag.
    from_document: list[np.ndarray]  # What each kind of consistency added to each label's score.


def decode(
    tokens: Tokens, lengths: np.ndarray, scheme: Scheme, emissions: np.ndarray, moves: np.ndarray
) -> Decoding:
    """Tag each sentence alone, and then again in the light of the rest of its document."""
    blocks = in_blocks(lengths, np.ones(len(lengths), bool))
    by_label = np.empty((len(emissions), scheme.has_label.shape[1]))
    for block in blocks:
        scores = constrained(block, emissions[block.token], moves, scheme.allowed)
        by_label[block.token] = Lattice(block, *scores).marginals @ scheme.has_label
    from_document = [
        from_other_mentions(tokens, by_label),
        from_long_forms(tokens, by_label),
    ]
    added = np.sum(from_document, axis=0)
    tags, certainty = np.empty(len(emissions), int), np.empty(len(emissions))
    for block in blocks:
        adjusted = emissions[block.token] + added[block.token][:, scheme.label]
        scores = constrained(block, adjusted, moves, scheme.allowed)
        tags[block.token] = best = best_path(block, *scores)
        certainty[block.token] = Lattice(block, *scores).marginals[np.arange(len(best)), best]
    return Decoding(tags, certainty, from_document)


class Found(NamedTuple):
    """The mentions that the weights find."""

    spans: Spans
    labels: np.ndarray
    certainty: np.ndarray  # The lowest probability among each one's tags.
    evidence: np.ndarray  # Mentions by `REASONS`.
    is_unsure: np.ndarray  # For each token.


@dataclass
class TrainedTagger:
    """Its labels are shared out in order between groups of one size, each of which has a CRF."""

    labels: list[str]
    features: Features
    weights: np.ndarray  # Groups by features by the scheme's traits.
    transitions: np.ndarray  # Groups by tags by next tags.
    dictionary: Dictionary  # Its given terms overrule the weights.
    casing: Casing | None
    context: Context | None  # Only the accurate tagger has this.
    parses = False

    @property
    def reads(self) -> bool:
        return self.context is not None

    @cached_property
    def scheme(self) -> Scheme:
        return Scheme(self.transitions.shape[1] // 4)

    def tag(self, texts: Sequence[str]) -> list[Tagging]:
        tokens = plain_tokens(enumerate(texts))
        if not len(tokens):
            return [Tagging([], []) for _ in texts]
        tokens = self.casing.restored(tokens) if self.casing else tokens
        found = self.find(tokens, states_of(self.context.encoder, tokens) if self.context else None)
        terms = self.dictionary.find(tokens)
        own = list(self._marks(found))
        scores = {mark[:3]: mark.score for mark in own}
        given = [
            mark._replace(score=max(scores.get(mark[:3], 0), LEAST_GIVEN_SCORE))
            for mark in self.dictionary.permitted(tokens, (m for m, term in terms if term.is_given))
        ]
        is_given = spans_of(given).cover(len(tokens))
        is_kept = (found.certainty >= SURE_FROM) | (found.spans.total(is_given) == 0)
        reasons = {mark[:3]: mark.reason for mark, _ in terms}
        decoded = (
            mark._replace(reason=f"{reasons[mark[:3]]}, {mark.reason}")
            if mark[:3] in reasons
            else mark
            for mark in compress(own, is_kept)
        )
        marks = best_marks(given + self.dictionary.permitted(tokens, decoded))
        doubts = Spans.runs(found.is_unsure & ~is_given, tokens.opens_sentence)
        return by_text(texts, tokens, marks, doubts)

    def find(self, tokens: Tokens, states: np.ndarray | None) -> Found:
        """Run every group. Where two overlap, the surer mention stays."""
        matrix, groups = self.features.matrix(tokens), range(len(self.weights))
        spans, *columns, unsure = zip(
            *(self._find_group(tokens, matrix, states, group) for group in groups), strict=True
        )
        every, (labels, certainty, evidence) = Spans.joined(*spans), map(np.concatenate, columns)
        kept = np.flatnonzero(labels < len(self.labels))  # The last group may have spare places.
        kept = kept[every.where(kept).best_apart(certainty[kept])]
        rows = labels[kept], certainty[kept], evidence[kept]
        return Found(every.where(kept), *rows, np.any(unsure, axis=0))

    def state(self) -> State:
        values: dict[str, Any] = {"labels": self.labels, "tokenizer": self.features.tokenizer}
        arrays = {"weights": self.weights.astype(np.float16), "transitions": self.transitions}
        if self.casing:
            arrays |= zip(_CASING, map(np.asarray, self.casing), strict=True)
        if self.context:
            own_values, own_arrays = self.context.state()
            values, arrays = values | own_values, arrays | own_arrays
        return values | self.dictionary.state(), arrays | self.features.arrays

    @classmethod
    def from_state(cls, values: dict[str, Any], arrays: dict[str, Any]) -> Self:
        """One from format 8 has a single group, and no casing or context."""
        return cls(
            values["labels"],
            Features.from_state(values, arrays),
            np.array(arrays["weights"], np.float32, ndmin=3),
            np.array(arrays["transitions"], ndmin=3),
            Dictionary.from_state(values),
            Casing(*(arrays[name] for name in _CASING)) if _CASING[0] in arrays else None,
            Context.from_state(values, arrays),
        )

    def _find_group(
        self, tokens: Tokens, matrix: sparse.csr_array, states: np.ndarray | None, group: int
    ) -> Found:
        scheme, weights = self.scheme, self.weights[group]
        by_step = []
        if self.context and states is not None:
            by_step = self.context.scores(tokens, states, group)
        emissions = sum(by_step, matrix @ weights) @ scheme.traits.T
        moves = self.transitions[group]
        decoding = decode(tokens, tokens.sentences.length, scheme, emissions, moves)
        spans, labels = scheme.spans(decoding.tags)
        at, first = spans.positions()[1], spans.length.cumsum() - spans.length

        # Weigh how far each of `REASONS` favours each token's tag over none.
        traits, entries = scheme.traits[decoding.tags[at]], matrix[at].tocoo()
        parts = entries.data * (weights[entries.col] * traits[entries.row]).sum(axis=1)
        place = entries.row * len(View) + self.features.views[entries.col]
        by_view = np.bincount(place, parts, len(at) * len(View)).reshape(-1, len(View)) * 1.0
        for view, scores in zip(PIECE_VIEWS.values(), by_step, strict=False):
            by_view[:, view] += (scores[at] * traits).sum(axis=1)
        label = scheme.label[decoding.tags[at]]
        by_document = [scores[at, label] - scores[at, 0] for scores in decoding.from_document]
        return Found(
            spans,
            labels + group * scheme.label[-1],
            np.minimum.reduceat(decoding.certainty[at], first),
            np.add.reduceat(np.column_stack([by_view, *by_document]), first),
            decoding.certainty < SURE_FROM,
        )

    def _marks(self, found: Found) -> Iterator[Mark]:
        scores = expit(SLOPE * logit(found.certainty.clip(1e-3, 1 - 1e-3)) + INTERCEPT)
        rows = (*found.spans, found.labels, scores, found.evidence)
        for start, end, label, score, parts in zip(*(row.tolist() for row in rows), strict=True):
            best, second = sorted(zip(parts, REASONS, strict=True), reverse=True)[:2]
            reason = best[1] + f" and {second[1]}" * (second[0] >= LEAST_REASON)
            yield Mark(start, end, self.labels[label], score, reason)


def from_other_mentions(tokens: Tokens, probabilities: np.ndarray) -> np.ndarray:
    """Score each label for each capitalised word, by how the same word is tagged elsewhere.

    `probabilities` and the result have a row for each token and a column for each label.
    """
    capitalised = np.flatnonzero(tokens.has_capital)
    word, own = tokens.word_in_document[capitalised], probabilities[capitalised]
    votes = np.column_stack([np.bincount(word, column)[word] for column in own.T]) - own
    scores = np.zeros_like(probabilities)
    dissent = DISSENT + DISSENT_PER_VOTE * votes.sum(axis=1, keepdims=True)
    scores[capitalised] = np.log(votes + dissent)
    return scores


def from_long_forms(tokens: Tokens, probabilities: np.ndarray) -> np.ndarray:
    """Score "ARF" as the last word of "acute renal failure (ARF)" in the same document."""
    in_brackets = previous(tokens.word_in("(")) & following(tokens.word_in(");,"))
    long_form_end = np.full(len(tokens), -1)
    for short in np.flatnonzero(in_brackets & tokens.has_capital).tolist():
        letters = tokens.text(short, short + 1)
        first = max(short - 2 - 2 * len(letters), tokens.sentences.start[tokens.sentence[short]])
        starts = (start for start in range(first, short - 1) if tokens.after_space[start])
        if any(abbreviates(letters, tokens.text(start, short - 1)) for start in starts):
            long_form_end[tokens.word_in_document[short]] = short - 2
    meant = long_form_end[tokens.word_in_document]
    is_defined = (meant >= 0) & tokens.has_capital
    return np.log(probabilities[meant] + DISSENT_PER_VOTE) * is_defined[:, None]
