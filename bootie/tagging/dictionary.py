"""The lexicon, as it applies to text that the project has not seen."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from bootie.corpus.hashes import HashTable, phrase_hash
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
        self._numbers = HashTable([phrase_hash(words) for words in phrases])
        self._barred = {(phrase_hash(words_of(text)), label) for text, label in rejected}

    def find(self, tokens: Tokens) -> list[tuple[Mark, Term]]:
        """Mark every mention of every term, even where they overlap."""
        spans = self._index.find(tokens)
        numbers = self._numbers.find(tokens.hashes(spans)).tolist()
        found = zip(spans.start.tolist(), spans.end.tolist(), numbers, strict=True)
        return [
            (Mark(start, end, term.label, term.score, f'the term "{term.text}"'), term)
            for start, end, number in found
            if not (term := self.terms[number]).keeps_case
            or tokens.text(start, end) in term.spellings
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
