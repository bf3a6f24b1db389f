"""A statement in words: as a premise for the entailment model, and as a wording with two slots."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bootie.patterns import links
from bootie.patterns.contexts import NOTHING
from bootie.patterns.notation import SECOND_SLOT, SLOT
from bootie.tasks.relations.statements import Statements
from bootie.text.spans import Spans

MARGIN = 4  # Tokens of a premise, on either side of its statement.
# Up to the first many tokens are a wording as they stand. Past the second there is none.
SHORT_WORDING, LONGEST_WORDING = 3, 6
# Of a word on a path, these dependents are part of the wording: "was born in".
HELPERS = {"auxpass", "aux:pass", "agent", "prt", "case", "det"}


class Premise(NamedTuple):
    text: str
    head: str
    tail: str


class Phrasing:
    def __init__(self, statements: Statements) -> None:
        self._statements, self._tokens = statements, statements.tokens
        self._is_helper = self._tokens.relation_in(HELPERS)
        self._is_comma = self._tokens.word_in(",")
        self._is_possessive = self._tokens.word_in(["'s"])

    def premise(self, statement: int) -> Premise:
        """Give a statement with a few words on either side, and with a name for any pronoun."""
        arguments, sentences = self._statements.arguments, self._tokens.sentences
        start, end = self._reach(statement)
        sentence = self._tokens.sentence[start]
        places = range(
            max(start - MARGIN, sentences.start[sentence]),
            min(end + MARGIN, sentences.end[sentence]),
        )
        names = list(map(arguments.text, arguments.antecedent[self._sides(statement)]))
        return Premise(self._written(statement, places, names), *names)

    def wording(self, statement: int) -> str:
        """Give "[X] was born in [Y]", or nothing if there are too many words or none."""
        at = np.arange(*self._reach(statement))
        in_argument = np.isin(at, self._spans(statement).positions()[1])
        words = at[~in_argument]
        if self._statements.has_path[statement] and len(words) > SHORT_WORDING:
            words = words[self._belongs(statement, words)]
        if len(words) > LONGEST_WORDING or not self._tokens.has_letter[words].any():
            return ""
        places = np.union1d(words, at[in_argument]).tolist()
        return self._written(statement, places, (SLOT, SECOND_SLOT))

    def _belongs(self, statement: int, at: np.ndarray) -> np.ndarray:
        """Mark the words of a path, and the small ones that make it read as a phrase."""
        tokens, on_path = self._tokens, self._statements.words[statement]
        roles = self._statements.steps[statement] // 2
        helps = self._is_helper[at] | np.isin(tokens.word[at], roles - links.PREPOSITIONS)
        helps &= np.isin(at + tokens.parsed.head[at], on_path)
        joins = self._is_comma[at] & (links.IS in roles)
        joins |= self._is_possessive[at] & (links.OWNER in roles)
        return np.isin(at, on_path) | helps | joins & np.isin(at, self._spans(statement).end)

    def _sides(self, statement: int) -> np.ndarray:
        return np.array([self._statements.head[statement], self._statements.tail[statement]])

    def _spans(self, statement: int) -> Spans:
        return self._statements.arguments.spans.where(self._sides(statement))

    def _reach(self, statement: int) -> tuple[int, int]:
        """Give the stretch that holds a statement's arguments and the words on its path."""
        words, spans = self._statements.words[statement], self._spans(statement)
        words = words[words != NOTHING]
        return np.r_[words, spans.start].min(), np.r_[words + 1, spans.end].max()

    def _written(self, statement: int, places: Iterable[int], names: Iterable[str]) -> str:
        """Write out some tokens, with other words in place of a statement's two arguments."""
        tokens, spans = self._tokens, self._spans(statement)
        instead = dict.fromkeys(spans.positions()[1].tolist(), "")
        for start, name in zip(spans.start.tolist(), names, strict=True):
            instead[start] = " " * int(tokens.after_space[start]) + name
        return "".join(instead.get(at, tokens.written(at, at + 1)[0]) for at in places).strip()
