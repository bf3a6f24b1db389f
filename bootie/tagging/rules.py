"""Tagging with the lexicon and patterns alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from bootie.patterns.contexts import MARKERS, Contexts
from bootie.patterns.notation import parse_pattern
from bootie.tagging.tagger import Dictionary, Mark, State, Tagging, best_marks, by_text, spans_of
from bootie.text.candidates import Candidates, Names, find_candidates
from bootie.text.matching import is_ordinary_word
from bootie.text.parsed import Parsed
from bootie.text.passages import numbered_passages
from bootie.text.spans import Spans
from bootie.text.tokens import Apart, Tokens

Place = tuple[int, int]


class Rule(NamedTuple):
    pattern: str
    label: str
    score: float
    is_given: bool


class Read(NamedTuple):
    """Parsed texts, with the phrases that each has if it is read by itself."""

    tokens: Tokens
    names: Names
    candidates: Candidates

    @classmethod
    def of(cls, parsed: Parsed) -> Self:
        tokens = Tokens(parsed)
        names = Names(Apart(tokens))
        return cls(tokens, names, find_candidates(names.tokens, names))


def parsed_texts(model: str, texts: Sequence[str]) -> Parsed:
    from bootie.text.annotate import annotate

    return annotate(model, list(numbered_passages(enumerate(texts))))


class RuleTagger:
    parses, reads = True, False

    def __init__(
        self,
        model: str,
        takes_names: dict[str, bool | None],
        dictionary: Dictionary,
        rules: Sequence[Rule],
    ) -> None:
        """`takes_names` says of each label whether its terms are names, or None if some are."""
        self.model, self.takes_names, self.dictionary = model, takes_names, dictionary
        self.labels = list(takes_names)
        self.rules = sorted(rules, key=lambda rule: -rule.score)
        self._patterns = [parse_pattern(rule.pattern) for rule in self.rules]

    def tag(self, texts: Sequence[str]) -> list[Tagging]:
        return self.tag_read(texts, Read.of(parsed_texts(self.model, texts)))

    def tag_read(self, texts: Sequence[str], text: Read) -> list[Tagging]:
        tokens, names, candidates = text
        by_pattern = self._by_pattern(tokens, candidates)
        by_term = [
            _judged(mark, by_pattern.get(mark[:2], []))
            for mark in self._by_term(tokens, candidates, is_ordinary_word(names.tokens, names))
        ]
        # A known term's boundaries are surer than those of a phrase that a pattern fits.
        marks = best_marks(by_term)
        taken = spans_of(marks).cover(len(tokens))
        fits = (
            found[0] for (start, end), found in by_pattern.items() if not taken[start:end].any()
        )
        marks = sorted(marks + best_marks(list(fits)))

        untagged = candidates.spans.total(spans_of(marks).cover(len(tokens))) == 0
        suits = [self._suits(label, candidates) for label in self.labels]
        return by_text(texts, tokens, marks, candidates.spans.where(untagged & np.any(suits, 0)))

    def state(self) -> State:
        values = {"model": self.model, "takes_names": self.takes_names, "rules": self.rules}
        return values | self.dictionary.state(), {}

    @classmethod
    def from_state(cls, values: dict[str, Any]) -> Self:
        rules = [Rule(*rule) for rule in values["rules"]]
        return cls(values["model"], values["takes_names"], Dictionary.from_state(values), rules)

    def _by_term(
        self, tokens: Tokens, candidates: Candidates, is_ordinary: np.ndarray
    ) -> Iterator[Mark]:
        parts_of_names = set(_places(candidates.spans.where(candidates.cuts_name)))
        for mark, term in self.dictionary.find(tokens):
            is_capitalised_word = mark.end - mark.start == 1 and term.text != term.text.lower()
            if is_capitalised_word and is_ordinary[mark.start]:
                continue
            if term.is_given or mark[:2] not in parts_of_names:
                yield mark

    def _by_pattern(self, tokens: Tokens, candidates: Candidates) -> dict[Place, list[Mark]]:
        """Return the marks that patterns would put on each stretch, surest first."""
        contexts = Contexts(tokens, candidates.spans, candidates.is_whole)
        symbols, marks = {*tokens.words, *MARKERS}, []
        for rule, pattern in zip(self.rules, self._patterns, strict=True):
            if symbols.issuperset(pattern.symbols):
                found = contexts.extracted_by(pattern)
                if not rule.is_given:
                    found = found[self._suits(rule.label, candidates)[found]]
                reason = f'the pattern "{rule.pattern}"'
                places = _places(candidates.spans.where(found))
                marks += [Mark(*place, rule.label, rule.score, reason) for place in places]
        by_place = defaultdict(list)
        for mark in self.dictionary.permitted(tokens, marks):
            by_place[mark.start, mark.end].append(mark)
        return by_place

    def _suits(self, label: str, candidates: Candidates) -> np.ndarray:
        if (takes_names := self.takes_names[label]) is None:
            return candidates.is_whole
        return candidates.is_whole & (candidates.is_name == takes_names)


def _judged(by_term: Mark, by_patterns: list[Mark]) -> Mark:
    """Let a mention's context overrule its term, if it is as sure and all on one side."""
    if any(mark.label == by_term.label for mark in by_patterns):
        return by_term
    return by_patterns[0] if by_patterns and by_patterns[0].score >= by_term.score else by_term


def _places(spans: Spans) -> Iterator[Place]:
    return zip(spans.start.tolist(), spans.end.tolist(), strict=True)
