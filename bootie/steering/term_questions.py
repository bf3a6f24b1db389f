"""The questions about terms, pairs and their patterns."""

from collections.abc import Callable
from functools import partial

import numpy as np

from bootie.corpus.spans import Spans
from bootie.loop.agreement.method import Agreement
from bootie.loop.method import Lexicon, Standing, best_first, known
from bootie.loop.methods import DEFAULT_METHOD
from bootie.loop.workspace import Workspace
from bootie.relations.choose import Chooser
from bootie.relations.workspace import Relations
from bootie.results import Mention
from bootie.seeds import identify, identify_pair
from bootie.steering.queue import EXAMPLES, Asked, about_items, about_patterns

# About this many of each label's best candidates will be promoted before long.
NEXT_UP = 40
POOL, QUESTIONS_PER_LABEL = 400, 150


def term_questions(workspace: Workspace, lexicon: Lexicon) -> tuple[list[Asked], list[Asked]]:
    """Return the questions about terms and about patterns, ranked by the default method."""
    task, method = workspace.task, workspace.method(DEFAULT_METHOD)
    assert isinstance(method, Agreement)
    scores = method.scorer.score(task, lexicon, NEXT_UP)

    def examples(_: int, item: int) -> list[Mention]:
        own = task.occurrences_of(item)
        return _spread(workspace, task.spans.where(own[task.teaches[own]]))

    def extractions(pattern: int) -> list[Mention]:
        own = task.patterns.spans_of(pattern)
        is_new = ~known(lexicon.items)[task.item[own]]
        return _spread(workspace, task.spans.where(np.sort(own[is_new])))

    worth = np.array(
        [
            _representative(row, partial(method.scorer.likeness, task))
            for row in doubt(lexicon, scores.probability)
        ]
    )
    terms = about_items(
        lexicon, scores.probability, worth, lambda item: identify(task.text(item)), examples
    )
    return list(terms), list(about_patterns(task, lexicon, task.patterns.text, extractions))


def pair_questions(relations: Relations) -> tuple[list[Asked], list[Asked]]:
    task, lexicon, method = relations.task, relations.lexicon(), relations.method(DEFAULT_METHOD)
    chooser = Chooser(relations.views, lexicon, relations.types(), method, NEXT_UP)

    def examples(label: int, item: int) -> list[Mention]:
        own = task.statements_of(item)
        best = own[best_first(chooser.by_statement[label, own], task.teaches[own], EXAMPLES)]
        return relations.terms.mentions(task.statements.extent.where(best))

    def extractions(pattern: int) -> list[Mention]:
        own = task.patterns.statements_of(pattern)
        is_new = ~known(lexicon.items)[task.item[own]]
        return _spread(relations.terms, task.statements.extent.where(own[is_new]))

    # An answer also speaks for or against the other pairs that are worded the same way.
    worth = doubt(lexicon, chooser.by_pair) * np.log2(
        2 + task.extracts @ np.log(np.maximum(task.patterns.item_counts, 1))
    )
    pairs = about_items(
        lexicon, chooser.by_pair, worth, lambda item: identify_pair(*task.pair(item)), examples
    )
    return list(pairs), list(about_patterns(task, lexicon, relations.pattern_text, extractions))


def doubt(lexicon: Lexicon, scores: np.ndarray) -> np.ndarray:
    """Return how unsure the score is, for the items that are promoted or soon will be."""
    matters = lexicon.items == Standing.PROMOTED
    for row, is_open, own in zip(matters, lexicon.open, scores, strict=True):
        row[best_first(own, is_open & (own > 0), NEXT_UP)] = True
    return np.where(lexicon.members, 1 - scores, np.minimum(scores, 1 - scores)) * matters


def _representative(doubts: np.ndarray, compare: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Value each term by the doubt that its answer would settle and no better question does.

    Mistakes come in families, such as cities among teams, and one answer speaks for a family.
    """
    worth, pool = np.zeros(len(doubts)), best_first(doubts, doubts > 0, POOL)
    if not len(pool):
        return worth
    # The root, as a whole family can be wrong and yet sure of itself.
    alike, own, covered = compare(pool), np.sqrt(doubts[pool]), np.zeros(len(pool))
    # A label with more doubt gets more questions, but not all of them.
    weights = own / np.sqrt(own.sum())
    for _ in range(min(len(pool), QUESTIONS_PER_LABEL)):
        gains = np.maximum(alike - covered, 0) @ weights
        best = gains.argmax()
        worth[pool[best]], covered = (
            max(gains[best], worth[pool[best]]),
            np.maximum(covered, alike[best]),
        )
    return worth


def _spread(workspace: Workspace, spans: Spans) -> list[Mention]:
    """Show a few mentions from across the corpus."""
    chosen = np.linspace(0, spans.size - 1, min(spans.size, EXAMPLES)).astype(int)
    return workspace.mentions(spans.where(chosen))
