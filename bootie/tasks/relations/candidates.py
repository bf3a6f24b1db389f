"""The statements whose arguments could fill one relation's slots, and how well they do."""

from functools import cached_property

import numpy as np

from bootie.learn.views import ByView
from bootie.tasks.relations.arguments import Sort
from bootie.tasks.relations.corpus import PairCorpus
from bootie.tasks.terms.occurrences import best_overlapping
from bootie.text.english import FOR_PEOPLE

LEAST_CHANCE = 0.003


class Filling:
    """How well each argument of a corpus fills each slot."""

    def __init__(self, corpus: PairCorpus, chances: np.ndarray) -> None:
        """`chances` is slots by arguments."""
        self.corpus, self.chances = corpus, chances
        self.best = chances.max(axis=0, initial=0)
        self.best_longer = best_overlapping(corpus.arguments.spans, self.best)[0]
        is_personal = corpus.tokens.word_in(FOR_PEOPLE)[corpus.arguments.spans.start]
        #: Marks for the arguments that are "he" or "she", and for those that are "it".
        self.pronouns = (corpus.arguments.sort == Sort.PRONOUN) & np.array(
            [is_personal, ~is_personal]
        )

    def both(self, relation: int) -> np.ndarray:
        """For each statement, the chance that both its arguments are of a relation's types."""
        statements, (heads, tails) = self.corpus.statements, self.of(relation)
        return heads[statements.head] * tails[statements.tail]

    def of(self, relation: int) -> np.ndarray:
        return self.chances[2 * relation : 2 * relation + 2]


class Candidates:
    """Its `rows` are statements, in order. Each other array has an entry for each row."""

    def __init__(self, filling: Filling, relation: int, is_given: np.ndarray) -> None:
        """`is_given` marks the statements of the user's pairs, whose boundaries stand."""
        self.corpus, self._filling, self._relation = filling.corpus, filling, relation
        statements = self.corpus.statements
        self._usable = [
            self._best_boundaries(chances, side[is_given])
            for chances, side in zip(filling.of(relation), statements.sides, strict=True)
        ]
        heads, tails = self._usable
        self.rows = np.flatnonzero(
            heads[statements.head] & tails[statements.tail] & statements.is_fact
        )
        self._sides = statements.sides[:, self.rows]
        #: For the head and for the tail, the chance that it is of its slot's type.
        self.chances = np.take_along_axis(filling.of(relation), self._sides, axis=1)
        #: How likely each is to state the relation, before anything is known of its wording.
        self.prior = self.chances.prod(axis=0) * np.exp(-statements.looseness[self.rows])

    def place_of(self, statements: np.ndarray) -> np.ndarray:
        """Return each statement's place among the rows, or -1."""
        place = np.searchsorted(self.rows, statements)
        return np.where(np.r_[self.rows, -1][place] == statements, place, -1)

    def are_people(self) -> list[bool | None]:
        """Say of each slot whether "he" and "she" carry on its fillers, or "it", or None."""
        pronouns = self._filling.pronouns
        fits = self._filling.of(self._relation) @ pronouns.T / (pronouns.sum(axis=1) + 2)
        return [
            people > things if max(people, things) > 0.1 + 2 * min(people, things) else None
            for people, things in fits.tolist()
        ]

    def misuses_pronoun(self, are_people: list[bool | None]) -> np.ndarray:
        """Mark "she" in a slot that is not for people, and "it" in one that is."""
        marks = np.zeros(len(self.rows), bool)
        for side, wanted in zip(self._sides, are_people, strict=True):
            if wanted is not None:
                marks |= self._filling.pronouns[int(wanted), side]
        return marks

    @cached_property
    def features(self) -> ByView:
        filling, statements, sides = self._filling, self.corpus.statements, self._sides
        chances, between = filling.of(self._relation), statements.between.where(self.rows)
        own, turned = self.chances, np.take_along_axis(chances, sides[::-1], axis=1)
        both, spans = own.prod(axis=0), self.corpus.arguments.spans
        fillers = np.bincount(
            spans.start, (chances * self._usable).sum(axis=0), len(statements.tokens)
        )
        fillers = np.r_[0, fillers.cumsum()]
        return {
            "arguments": {
                "fit their slots": np.log(own + 0.01).sum(axis=0),
                "surely fit them": both,
                "fit the other way round": turned.prod(axis=0) / (turned.prod(axis=0) + both),
                "fit other slots better": (np.sqrt(filling.best[sides]) - np.sqrt(own)).sum(axis=0),
                "are parts of others": filling.best_longer[sides].sum(axis=0),
                "pronouns": filling.pronouns[:, sides].sum(axis=(0, 1)),
            },
            "closeness": {
                "constant": np.ones(len(self.rows)),
                "looseness": statements.looseness[self.rows],
                "commas between": np.log1p(between.total(statements.tokens.word_in(",;"))),
                "fillers between": np.log1p(fillers[between.end] - fillers[between.start] + 1e-6),
                "a better partner": sum(
                    np.sqrt(_greatest_in_group(self.prior, side)) - np.sqrt(self.prior)
                    for side in sides
                ),
            },
        }

    def _best_boundaries(self, chances: np.ndarray, given: np.ndarray) -> np.ndarray:
        """Of arguments that overlap, mark the one that best fills a slot."""
        spans = self.corpus.arguments.spans
        # A string has much the same boundaries whichever slot it is in.
        worth = (chances + self._filling.best) * np.sqrt(spans.length)
        worth[given] += worth.max(initial=0)
        possible = np.flatnonzero(chances > LEAST_CHANCE)
        best = possible[spans.where(possible).best_apart(worth[possible])]
        is_best = np.bincount(best, minlength=spans.size) > 0
        return is_best & is_best[self.corpus.arguments.antecedent]


def _greatest_in_group(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    greatest = np.zeros(group.max(initial=0) + 1, values.dtype)
    np.maximum.at(greatest, group, values)
    return greatest[group]
