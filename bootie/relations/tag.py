"""Finding relations in text that the project has not seen."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bootie.entries import REJECTED
from bootie.loop.embeddings import Embeddings
from bootie.loop.method import holds
from bootie.relations.choose import permitted
from bootie.relations.mentions import sides_of
from bootie.relations.views import Rows
from bootie.relations.workspace import Relations
from bootie.results import Relation, Span
from bootie.tagging.rules import Read
from bootie.tasks.pairs import PairTask


class Found(NamedTuple):
    text: int  # Its place in the batch.
    head: Span
    tail: Span
    relation: Relation  # Whose `head` and `tail` do not yet index any spans.


class RelationTagger:
    """It judges a statement as the loop does, but learns nothing from the new text."""

    def __init__(self, relations: Relations, method_name: str) -> None:
        self._views = relations.views
        # The new text's vectors never enter the project.
        self._embeddings = Embeddings(relations.terms.embeddings.settings, relations.db)
        self._lexicon, self._types = relations.lexicon(), relations.types()
        rejected = [e for e in relations.entries if (e.kind, e.status) == ("pair", REJECTED)]
        self._rejected = [
            [sides_of(e.text) for e in rejected if e.label == label] for label in relations.labels
        ]
        self._method = relations.method(method_name)
        self._judge = self._method.fit(self._lexicon, self._types, 0)

    def find(self, texts: list[str], read: Read) -> Iterator[Found]:
        views, lexicon, own = self._views, self._lexicon, self._views.task
        task = PairTask(*read, own.given_pairs, own.given_patterns, own.rejected_patterns, like=own)
        if not task.size:
            return
        self._embeddings.forget_if_many()
        rows = Rows(task, views.embed and self._embeddings, like=views)
        scores = permitted(rows, views, lexicon, self._types, self._judge(rows))
        for row, rejected in zip(scores, self._rejected, strict=True):
            row[np.isin(task.item, task.items_for(rejected))] = 0
        wins = (scores >= self._method.promote_from) & (scores > lexicon.best_rival(scores))
        for statement, label in np.argwhere(wins.T).tolist():
            yield self._found(
                texts, task, statement, label, round(float(scores[label, statement]), 3)
            )

    def overrules(self, argument: Span, other: Span) -> bool:
        """A slot's label is surer than a rival that only the words beside a span suggest."""
        is_typed = argument.label in self._types.labels
        return is_typed and self._lexicon.coupling.excludes(argument.label, other.label)

    def _found(
        self, texts: list[str], task: PairTask, statement: int, label: int, score: float
    ) -> Found:
        arguments, name = task.arguments, self._lexicon.labels[label]
        sides = np.array([task.statements.head[statement], task.statements.tail[statement]])
        text = int(task.tokens.parsed.document[arguments.spans.start[sides[0]]])
        places = np.column_stack(task.tokens.characters(arguments.spans.where(sides))).tolist()
        head, tail = (
            Span(
                start,
                end,
                slot or f"{name} {side}",
                texts[text][start:end],
                score,
                f"the {side} of {name}",
            )
            for (start, end), slot, side in zip(
                places, self._types.labels[2 * label : 2 * label + 2], ("head", "tail"), strict=True
            )
        )
        head_text, tail_text = map(arguments.text, arguments.meant[sides])
        reason = self._reason(task, statement, label)
        return Found(
            text,
            head,
            tail,
            Relation(0, 0, name, head_text, tail_text, score, reason),
        )

    def _reason(self, task: PairTask, statement: int, label: int) -> str:
        table = task.patterns
        patterns = [
            table.pattern(n) for n in sorted(table.of(statement), key=table.shape.__getitem__)
        ]
        is_held = np.append(holds(self._lexicon.patterns[label]), False)
        for pattern, column in zip(
            patterns, self._views.task.patterns.columns_for(patterns), strict=True
        ):
            if is_held[column]:
                return f'the pattern "{pattern}"'
        return f'"{patterns[0]}" is like the known wording'
