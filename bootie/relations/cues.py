"""The cues from a statement's wording and from its arguments' spelling and company."""

import numpy as np

from bootie.corpus.hashes import HashTable
from bootie.learn.lift import lift
from bootie.loop.agreement.cues import Cues
from bootie.loop.method import Lexicon
from bootie.relations.examples import Examples, by_side
from bootie.relations.types import Types
from bootie.relations.views import Rows, Views
from bootie.tasks.arguments import Sort


class Lifts:
    """How much each feature of one set goes with each class's examples."""

    def __init__(self, views: Views, name: str, examples: np.ndarray) -> None:
        self._views, self._name = views, name
        background = np.repeat(getattr(views.shares, name), len(examples), axis=0)
        self._lift = lift(getattr(views.features, name), examples, background)

    def of(self, rows: Rows) -> np.ndarray:
        """Classes by rows: the mean lift of a row's features. An example is left out of its own."""
        sums = self._lift.by_item
        if rows is not self._views:
            sums = self._lift.by_feature @ getattr(rows.features, self._name).T
        return (sums / (getattr(rows.totals, self._name) + 1)).astype(np.float32)


class Wording:
    def __init__(self, views: Views, lexicon: Lexicon, examples: Examples) -> None:
        self._views, self._lexicon = views, lexicon
        self._lifts = [
            Lifts(views, name, examples.members) for name in ("patterns", "path", "surface")
        ]
        self._against = [
            Lifts(views, name, examples.rejected)
            for name in ("path", "surface")
            if examples.rejected.any()
        ]
        totals = examples.members.sum(axis=1) + 1e-6
        self._listed = (examples.members @ views.task.statements.is_listed / totals)[:, None]

    def cues(self, rows: Rows) -> Cues:
        task, statements, is_own = rows.task, rows.task.statements, rows is self._views
        patterns, path, surface = (lifts.of(rows) for lifts in self._lifts)
        fit = np.maximum(path, surface)
        rival = np.max(
            [self._lexicon.best_rival(fit), *(each.of(rows) for each in self._against)], 0
        )
        sentences = np.bincount(task.item, task.teaches)[task.item] if is_own else 1
        return {
            "a member's pattern": np.tanh(patterns),
            "a member's pattern, with words": np.clip(3 * patterns, 0, 1)
            * (rows.key_words.sum(axis=1) > 0),
            "fits the relation": np.tanh(fit),
            "its words fit": np.tanh(np.maximum(surface, 0)),
            "fits a rival better": np.maximum(rival - fit, 0),
            "an argument has a better partner": sum(
                greatest_in_group(fit, side) - fit for side in (statements.head, statements.tail)
            ),
            # Unless the members are so too: "Ada and William married".
            "only in one list": statements.is_listed * np.maximum(1 - 3 * self._listed, 0),
            "repeated": np.log(np.maximum(sentences, np.ones(statements.size, np.float32))),
        }


class Traits:
    def __init__(self, views: Views, examples: Examples, types: Types) -> None:
        self._views, self._types, arguments = views, types, views.task.arguments
        self._spelling = Lifts(views, "spelling", examples.slots)
        self._company = Lifts(views, "company", examples.slots).of(views)
        terms, self._term = np.unique(arguments.terms, return_inverse=True)
        # The last column answers for a term that the corpus does not have.
        self._terms, size = HashTable(terms), len(terms) + 1
        self._uses = np.bincount(self._term, minlength=size)
        self._totals = np.array([np.bincount(self._term, row, size) for row in self._company])
        sorts = np.array([np.bincount(arguments.sort, row, len(Sort)) for row in examples.slots])
        self._sorts = np.log((sorts + 0.05) / (sorts.max(axis=1, keepdims=True) + 0.05))

    def cues(self, rows: Rows) -> Cues:
        arguments, statements, is_own = (
            rows.task.arguments,
            rows.task.statements,
            rows is self._views,
        )
        term = self._term if is_own else self._terms.find(arguments.terms)
        # Only a term's other mentions: this one's company would count its wording twice.
        others = self._totals[:, term] - (self._company if is_own else 0)
        company, spelling = others / (self._uses[term] + (not is_own)), self._spelling.of(rows)
        either = self._sorts[:, [Sort.NAME, Sort.COMMON]].max(axis=1, keepdims=True)
        may_be_either = ~arguments.case_tells & (arguments.sort <= Sort.COMMON)
        both = spelling + company
        cues = {
            "fit their slots": np.tanh(both),
            "fit other slots better": both.max(axis=0) - both,
            "of the seeds' sorts": np.where(may_be_either, either, self._sorts[:, arguments.sort]),
            "have their slots' labels": np.array(
                [np.isin(arguments.terms, t) for t in self._types.members]
            ),
        }
        sides = statements.head, statements.tail
        return {name: by_side(values.astype(np.float32), *sides) for name, values in cues.items()}


def greatest_in_group(scores: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Replace each score by the greatest in its row and group, or by 0."""
    greatest = np.zeros((len(scores), group.max(initial=0) + 1), scores.dtype)
    for best, row in zip(greatest, scores, strict=True):
        scored = np.flatnonzero(row > 0)
        np.maximum.at(best, group[scored], row[scored])
    return greatest.take(group, axis=1)
