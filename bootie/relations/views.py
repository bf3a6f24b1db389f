"""All that the methods know of a corpus before they have learned anything."""

from functools import cached_property

import numpy as np
from scipy import sparse

from bootie.learn.lift import shares
from bootie.loop.method import Embed
from bootie.patterns.dependencies import NOTHING
from bootie.relations import features
from bootie.relations.features import Bags, Columns
from bootie.tasks.pairs import PairTask


class Rows:
    """The statements and arguments of the project's corpus, or of new text, as matrices."""

    def __init__(self, task: PairTask, embed: Embed | None, like: Views | None = None) -> None:
        self.task, self.embed, statements = task, embed, task.statements
        bags = features.bags_of(statements)
        self.columns: Bags[Columns] = like.columns if like else Bags(*map(Columns, bags))
        self.features = Bags(*map(Columns.matrix, self.columns, bags, strict=True))
        #: How many features each row has, whether or not the project's corpus has them too.
        self.totals = Bags(*(np.bincount(bag.rows, minlength=bag.size) for bag in bags))
        self.frames = features.frames(statements)
        rows, at = features.key_words(statements)
        ones, shape = np.ones(len(rows), np.float32), (statements.size, len(task.tokens.words))
        self.key_words = sparse.csr_array((ones, (rows, task.tokens.word[at])), shape)

    @cached_property
    def closeness(self) -> dict[str, np.ndarray]:
        """The cues that hold whatever the relation, each with a value for each statement."""
        statements, arguments, tokens = self.task.statements, self.task.arguments, self.task.tokens
        sides = [statements.head, statements.tail]
        opens_name = np.zeros(len(tokens), bool)
        opens_name[arguments.unbroken.start] = True
        cues = {
            "constant": np.ones(statements.size),
            "no path": ~statements.has_path & any(tokens.parsed.relations),
            "three steps": statements.steps[:, -1] != NOTHING,
            "distance": np.log1p(statements.between.length),
            "names between": np.log1p(statements.between.total(opens_name)),
            "names of plain words": arguments.is_wordy[sides].sum(axis=0),
        }
        return {name: values.astype(np.float32) for name, values in cues.items()}


class Views(Rows):
    """The project's own rows, and the background that a relation must stand out from."""

    def __init__(self, task: PairTask, embed: Embed | None) -> None:
        super().__init__(task, embed)
        arguments = task.arguments
        used = np.unique(task.statements.head[task.teaches])
        #: An argument for each term, however often it is used.
        self.distinct = used[np.unique(arguments.terms[used], return_index=True)[1]]
        terms = np.zeros((1, arguments.spans.size), np.float32)
        terms[0, self.distinct] = 1
        facts = task.teaches[None].astype(np.float32)
        self.shares = Bags(
            *map(shares, self.features, (facts, facts, facts, terms, terms), strict=True)
        )
