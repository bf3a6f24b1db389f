"""What every tagger does, and the lexicon as it applies to text that the project has not seen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from bootie.patterns.expressions import find_expression
from bootie.results import Span
from bootie.text.hashes import phrase_hash
from bootie.text.matching import PhraseIndex
from bootie.text.spans import Spans
from bootie.text.tokens import Tokens
from bootie.text.words import words_of

State = tuple[dict[str, Any], dict[str, np.ndarray]]  # Plain values, and arrays.
ENCODER = "encoder."  # Opens the names of the encoder's arrays.


class Tagging(NamedTuple):
    """What was found in one text."""

    spans: list[Span]
    doubts: list[tuple[int, int]]  # Stretches of characters whose tagging may well be wrong.


class Tagger(Protocol):
    labels: list[str]
    parses: bool
    dictionary: Dictionary

    @property
    def reads(self) -> bool:
        """Say whether it runs an encoder."""
        ...

    def tag(self, texts: Sequence[str]) -> list[Tagging]:
        """Tag each text. Its result does not depend on the others."""
        ...

    def state(self) -> State: ...


class Mark(NamedTuple):
    """A tagged stretch of tokens."""

    start: int
    end: int
    label: str
    score: float
    reason: str


def named_from(prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Take the arrays of one part of a state."""
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def spans_of(marks: Sequence[Mark]) -> Spans:
    return Spans(*np.array([mark[:2] for mark in marks], np.int64).reshape(-1, 2).T)


def best_marks(marks: Sequence[Mark]) -> list[Mark]:
    """Of marks that overlap, keep the longest, or else the one that is listed first."""
    spans = spans_of(marks)
    return [marks[index] for index in spans.best_apart(spans.length)]


def by_text(
    texts: Sequence[str], tokens: Tokens, marks: Sequence[Mark], doubts: Spans
) -> list[Tagging]:
    """Turn marks on the tokens of all the texts into spans of each one's characters."""

    def places(spans: Spans) -> Iterable[list[int]]:
        text = tokens.parsed.document[spans.start]
        return np.column_stack([text, *tokens.characters(spans)]).tolist()

    taggings = [Tagging([], []) for _ in texts]
    for (text, start, end), mark in zip(places(spans_of(marks)), marks, strict=True):
        score, words = round(mark.score, 3), texts[text][start:end]
        taggings[text].spans.append(Span(start, end, mark.label, words, score, mark.reason))
    for text, start, end in places(doubts):
        taggings[text].doubts.append((start, end))
    return taggings


class Term(NamedTuple):
    text: str
    label: str
    score: float
    is_given: bool
    spellings: list[str]  # Its own, in capitals, and those in the corpus.
    keeps_case: bool  # Only those spellings match, as others would be another word.


class Dictionary:
    def __init__(
        self,
        terms: Sequence[Term],
        rejected: Sequence[Sequence[str]],
        expressions: Sequence[Sequence[str]] = (),
    ) -> None:
        """`rejected` holds pairs of a term and a label that it must not get.

        `expressions` pairs each regex seed with its label."""
        self.terms, self.rejected, self.expressions = terms, rejected, expressions
        phrases = [words_of(term.text) for term in terms]
        self._index = PhraseIndex(phrases)
        # Two terms have one hash if only their case differs.
        self._terms = defaultdict(list)
        for term, words in zip(terms, phrases, strict=True):
            self._terms[phrase_hash(words)].append(term)
        self._barred = {(phrase_hash(words_of(text)), label) for text, label in rejected}

    def find(self, tokens: Tokens) -> list[tuple[Mark, Term]]:
        """Mark every mention of every term, even where they overlap."""
        spans = self._index.find(tokens)
        hashes = tokens.hashes(spans).tolist()
        found = zip(spans.start.tolist(), spans.end.tolist(), hashes, strict=True)
        return [
            (Mark(start, end, term.label, term.score, f'the term "{term.text}"'), term)
            for start, end, phrase in found
            for term in self._terms[phrase]
            if not term.keeps_case or tokens.text(start, end) in term.spellings
        ] + [
            (
                Mark(start, end, label, 1.0, f'the seed "{text}"'),
                Term(text.lower(), label, 1.0, True, [], False),
            )
            for text, label in self.expressions
            for start, end in np.column_stack(find_expression(tokens, text)).tolist()
        ]

    def permitted(self, tokens: Tokens, marks: Iterable[Mark]) -> list[Mark]:
        """Drop the marks that the user has rejected."""
        marks = list(marks)
        hashes = tokens.hashes(spans_of(marks)).tolist()
        pairs = zip(hashes, marks, strict=True)
        return [mark for phrase, mark in pairs if (phrase, mark.label) not in self._barred]

    def state(self) -> dict[str, Any]:
        return {"terms": self.terms, "rejected": self.rejected, "expressions": self.expressions}

    @classmethod
    def from_state(cls, values: dict[str, Any]) -> Self:
        return cls(
            [Term(*term) for term in values["terms"]],
            values["rejected"],
            values.get("expressions", ()),
        )
