"""The lexicon, as it applies to text that the project has not seen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from bootie.corpus.hashes import phrase_hash
from bootie.corpus.matching import PhraseIndex
from bootie.corpus.text import words_of
from bootie.corpus.tokens import Tokens
from bootie.tagging.tagger import Mark, spans_of


class Term(NamedTuple):
    text: str
    label: str
    score: float
    is_given: bool
    spellings: list[str]  # Its own, in capitals, and those in the corpus.
    keeps_case: bool  # Only those spellings match, as others would be another word.


class Dictionary:
    def __init__(self, terms: Sequence[Term], rejected: Sequence[Sequence[str]]) -> None:
        """`rejected` holds pairs of a term and a label that it must not get."""
        self.terms, self.rejected = terms, rejected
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
        ]

    def permitted(self, tokens: Tokens, marks: Iterable[Mark]) -> list[Mark]:
        """Drop the marks that the user has rejected."""
        marks = list(marks)
        hashes = tokens.hashes(spans_of(marks)).tolist()
        pairs = zip(hashes, marks, strict=True)
        return [mark for phrase, mark in pairs if (phrase, mark.label) not in self._barred]

    def state(self) -> dict[str, Any]:
        return {"terms": self.terms, "rejected": self.rejected}

    @classmethod
    def from_state(cls, values: dict[str, Any]) -> Self:
        return cls([Term(*term) for term in values["terms"]], values["rejected"])
