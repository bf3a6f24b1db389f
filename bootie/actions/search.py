"""Looking things up in the corpus, whether or not they are seeds."""

import logging
from functools import lru_cache

import numpy as np

from bootie.corpus.matching import find_terms
from bootie.corpus.spans import Spans
from bootie.corpus.tokens import Tokens
from bootie.loop.loaded import Loaded
from bootie.loop.workspace import Workspace
from bootie.patterns.notation import DependencyPattern, is_pattern, parse_pattern
from bootie.results import Mention, Search
from bootie.store import texts
from bootie.tasks.near import near_spellings
from bootie.tasks.terms import TermTask

logger = logging.getLogger(__name__)


def search(workspace: Workspace, text: str, limit: int) -> Search:
    spans = matches(workspace.task, text)
    near = [] if spans.size else near_spellings(workspace.task, text)
    return in_context(workspace, spans, limit, near)


def in_context(workspace: Loaded, spans: Spans, limit: int, near: list[str]) -> Search:
    tokens = workspace.tokens
    _, first, counts = np.unique(tokens.hashes(spans), return_index=True, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")
    terms = [
        (tokens.text(spans.start[first[term]], spans.end[first[term]]), int(counts[term]))
        for term in commonest
    ]
    # One mention of each term comes before a second of any.
    others = np.setdiff1d(np.arange(spans.size), first)
    shown = spans.where(np.concatenate([first[commonest], others])[:limit])
    return Search(spans.size, terms, mentions_at(workspace, shown), near)


def mentions_at(workspace: Loaded, spans: Spans) -> list[Mention]:
    document = lru_cache(maxsize=8)(lambda number: texts.document(workspace.db, number))
    mentions = []
    for number, start, end, sentence_start, sentence_end, _ in workspace.tokens.places(spans):
        document_id, content = document(number)
        sentence = content[sentence_start:sentence_end]
        mentions.append(Mention(document_id, start, end, sentence, sentence_start))
    return mentions


def matches(task: TermTask, text: str) -> Spans:
    """Find where a term occurs, or what a pattern extracts."""
    if is_pattern(text):
        pattern = parse_pattern(text)
        if isinstance(pattern, DependencyPattern):
            note_no_parser(task.tokens, text)
        return task.extracted(pattern)
    return find_terms(task.tokens, task.names, [text])


def note_no_parser(tokens: Tokens, pattern: str) -> None:
    if not any(tokens.parsed.relations):
        logger.warning(f'"{pattern}" needs a parser, and this project\'s --model has none.')
