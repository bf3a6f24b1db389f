"""Spellings in the corpus that are close to one that is not there."""

from collections.abc import Iterable

import numpy as np
from rapidfuzz import fuzz, process

from bootie.corpus.text import words_of
from bootie.corpus.tokens import Tokens
from bootie.entries import ARROW
from bootie.patterns.notation import is_pattern
from bootie.tasks.terms import TermTask

LEAST_LIKENESS = 75


def nearest(text: str, choices: Iterable[str], limit: int = 3) -> list[str]:
    """
    >>> nearest("jon smith", ["Joan Smythe", "John Smith", "Ada", "John Smith"])
    ['John Smith', 'Joan Smythe']
    """
    found = process.extract(
        text,
        list(dict.fromkeys(choices)),
        scorer=fuzz.ratio,
        processor=str.lower,
        score_cutoff=LEAST_LIKENESS,
        limit=limit,
    )
    return [match for match, _, _ in found]


def near_words(tokens: Tokens, text: str) -> list[str]:
    return nearest(text, tokens.words)


def near_spellings(task: TermTask, term: str) -> list[str]:
    if is_pattern(term) or ARROW in term:
        return []
    similar_words = [
        near for word in words_of(term) for near in nearest(word, task.tokens.words, 5)
    ]
    shared = task.spans.total(task.tokens.word_in(similar_words))
    overlap = np.zeros(task.size)
    overlap[task.item] = shared + shared / task.spans.length
    items = np.argsort(-overlap, kind="stable")[:200].tolist()
    return nearest(term, (task.text(item) for item in items if overlap[item]))
