"""Which arguments to pair. A pair's code is its head's number, above its tail's."""

from collections.abc import Sequence

import numpy as np

from bootie.corpus.doubts import Doubts
from bootie.corpus.spans import Spans
from bootie.corpus.text import is_number
from bootie.patterns.dependencies import head_tokens
from bootie.patterns.links import Grammar, matching
from bootie.patterns.notation import END, NUMBER, START
from bootie.patterns.pair_notation import (
    ARTICLES,
    BetweenPattern,
)
from bootie.patterns.paths import Paths, shortest_paths
from bootie.tasks.arguments import Arguments, Sort

MOST_BETWEEN = 7


def between_matches(arguments: Arguments, pattern: BetweenPattern) -> np.ndarray:
    """Return the code of each statement that a pattern fits, whatever its arguments' sorts."""
    tokens, spans = arguments.tokens, arguments.spans
    sentences = tokens.sentences_around(spans)

    def fits(symbols: Sequence[str], start: np.ndarray) -> np.ndarray:
        found = np.ones(spans.size, bool)
        for place, symbol in enumerate(symbols):
            at = start + place
            if symbol in (START, END):
                found &= at == (sentences.start - 1 if symbol == START else sentences.end)
            else:
                word = tokens.form_is(is_number) if symbol == NUMBER else tokens.word_in([symbol])
                found &= word.take(at, mode="clip") & (sentences.start <= at) & (at < sentences.end)
        return found

    opens = fits(pattern.before, spans.start - len(pattern.before))
    earlier = np.flatnonzero(opens & fits(pattern.between, spans.end))
    later = np.flatnonzero(fits(pattern.after, spans.end))
    gap_end = spans.end[earlier] + len(pattern.between)
    has_article = tokens.word_in(ARTICLES).take(gap_end, mode="clip") & bool(pattern.between)
    earlier, gap_end = (
        np.r_[earlier, earlier[has_article]],
        np.r_[gap_end, gap_end[has_article] + 1],
    )
    one, other = matching(gap_end, spans.start[later])
    earlier, later = earlier[one], later[other]
    codes = earlier << 32 | later if pattern.head_first else later << 32 | earlier
    return codes[_can_pair(arguments, earlier, later)]


def linked_pairs(
    arguments: Arguments, used: np.ndarray, doubts: Doubts
) -> tuple[np.ndarray, Paths]:
    """Return the codes of the statements that have a path, and their paths."""
    tokens, spans = arguments.tokens, arguments.spans.where(used)
    grammar = Grammar(tokens, arguments.unbroken)
    node = grammar.node[head_tokens(tokens, spans)]
    node = np.where(arguments.sort[used] == Sort.ADDRESS, grammar.node[spans.start], node)
    is_end = np.bincount(node, minlength=len(tokens)) > 0
    is_barrier = arguments.is_named | ~tokens.has_letter
    paths = shortest_paths(grammar.links(), is_end, is_barrier, doubts.words)
    path, head = matching(paths.start, node)
    which, tail = matching(paths.end[path], node)
    path, head, tail = path[which], used[head[which]], used[tail]
    kept = _can_pair(arguments, np.minimum(head, tail), np.maximum(head, tail))
    return (head << 32 | tail)[kept], paths.where(path[kept])


def neighbours(arguments: Arguments, used: np.ndarray) -> np.ndarray:
    spans = arguments.spans.where(used)
    bounds = (np.searchsorted(spans.start, spans.end + gap) for gap in (0, MOST_BETWEEN + 1))
    earlier, later = (used[places] for places in Spans(*bounds).positions())
    kept = _can_pair(arguments, earlier, later)
    return (earlier << 32 | later)[kept]


def _can_pair(arguments: Arguments, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    (start, end), sentence = arguments.spans, arguments.tokens.sentence
    is_apart = (end[earlier] <= start[later]) & (arguments.terms[earlier] != arguments.terms[later])
    # Half a name goes only with its other half.
    halves = (arguments.sort[[earlier, later]] == Sort.HALF).sum(axis=0)
    is_apart &= (halves == 0) | (halves == 2) & (end[earlier] == start[later])
    return is_apart & (sentence[start[earlier]] == sentence[start[later]])
