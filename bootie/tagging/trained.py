"""Tagging with a trained CRF."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from bootie.learn.chain import Lattice, best_path, constrained, in_blocks
from bootie.tagging.features import Features, View
from bootie.tagging.scheme import Scheme
from bootie.tagging.tagger import Dictionary, Mark, State, Tagging, best_marks, by_text, spans_of
from bootie.text.sentences import plain_tokens
from bootie.text.spans import Spans, following, previous
from bootie.text.tokens import Tokens
from bootie.text.words import abbreviates

SURE_FROM = 0.7
# The evidence, in log-odds, that makes a reason worth giving after the strongest.
LEAST_REASON = 1.0
REASONS = (
    *("its spelling", "its capitals", "the words before it", "the words after it", "its meaning"),
    *("its other mentions", "what it abbreviates"),
)
# However the others vote, this much of a vote goes to every label, so that they can be overruled.
DISSENT, DISSENT_PER_VOTE = 0.3, 0.05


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


@dataclass
class TrainedTagger:
    labels: list[str]
    features: Features
    weights: np.ndarray  # Features by the scheme's traits.
    transitions: np.ndarray
    dictionary: Dictionary  # Its given terms overrule the weights.
    parses = False

    @cached_property
    def scheme(self) -> Scheme:
        return Scheme(len(self.labels))

    def tag(self, texts: Sequence[str]) -> list[Tagging]:
        tokens = plain_tokens(enumerate(texts))
        matrix = self.features.matrix(tokens)
        emissions = matrix @ self.weights @ self.scheme.traits.T
        decoding = decode(tokens, tokens.sentences.length, self.scheme, emissions, self.transitions)
        found = self.dictionary.find(tokens)
        given = self.dictionary.permitted(tokens, (mark for mark, term in found if term.is_given))
        is_given = spans_of(given).cover(len(tokens))
        reasons = {mark[:3]: mark.reason for mark, _ in found}
        decoded = (
            mark._replace(reason=f"{reasons[mark[:3]]}, {mark.reason}")
            if mark[:3] in reasons
            else mark
            for mark in self._marks(matrix, decoding)
            if mark.score >= SURE_FROM or not is_given[mark.start : mark.end].any()
        )
        marks = best_marks(given + self.dictionary.permitted(tokens, decoded))
        is_sure = (decoding.certainty >= SURE_FROM) | is_given
        return by_text(texts, tokens, marks, Spans.runs(~is_sure, tokens.opens_sentence))

    def state(self) -> State:
        values = {"labels": self.labels, "tokenizer": self.features.tokenizer}
        arrays = {"weights": self.weights.astype(np.float16), "transitions": self.transitions}
        return values | self.dictionary.state(), arrays | self.features.arrays

    @classmethod
    def from_state(cls, values: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        weights, transitions = arrays.pop("weights").astype(np.float32), arrays.pop("transitions")
        features = Features(arrays, values["tokenizer"])
        return cls(values["labels"], features, weights, transitions, Dictionary.from_state(values))

    def _marks(self, matrix: sparse.csr_array, decoding: Decoding) -> Iterator[Mark]:
        spans, labels = self.scheme.spans(decoding.tags)
        _, at = spans.positions()
        first = spans.length.cumsum() - spans.length
        scores = np.minimum.reduceat(decoding.certainty[at], first)
        evidence = np.add.reduceat(self._evidence(matrix, decoding, at), first)
        rows = (spans.start, spans.end, labels, scores, evidence)
        for start, end, label, score, parts in zip(*(row.tolist() for row in rows), strict=True):
            best, second = sorted(zip(parts, REASONS, strict=True), reverse=True)[:2]
            reason = best[1] + f" and {second[1]}" * (second[0] >= LEAST_REASON)
            yield Mark(start, end, self.labels[label], score, reason)

    def _evidence(self, matrix: sparse.csr_array, decoding: Decoding, at: np.ndarray) -> np.ndarray:
        """For some tokens, weigh how far each of `REASONS` favours their tag over none."""
        tags, entries = decoding.tags[at], matrix[at].tocoo()
        traits = self.scheme.traits[tags[entries.row]]
        parts = entries.data * (self.weights[entries.col] * traits).sum(axis=1)
        place = entries.row * len(View) + self.features.views[entries.col]
        by_view = np.bincount(place, parts, len(at) * len(View)).reshape(-1, len(View))
        label = self.scheme.label[tags]
        by_document = [scores[at, label] - scores[at, 0] for scores in decoding.from_document]
        return np.column_stack([by_view, *by_document])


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
