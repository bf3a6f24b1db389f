"""Looking things up in the corpus, whether or not they are seeds."""

import logging
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz, process

from bootie.corpus.hashes import phrase_hash
from bootie.corpus.matching import find_terms
from bootie.corpus.spans import Spans
from bootie.corpus.text import words_of
from bootie.entries import ARROW, Entry
from bootie.errors import BootieError, quoted
from bootie.loop.loaded import Loaded
from bootie.loop.workspace import Workspace
from bootie.patterns.notation import DependencyPattern, is_pattern, parse_pattern
from bootie.results import Mention, Search
from bootie.seeds import with_tab
from bootie.store import texts
from bootie.tasks.terms import TermTask

LEAST_LIKENESS = 75
MOST_NAMED = 20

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
    for number, start, end, sentence_start, sentence_end in workspace.places(spans):
        document_id, content = document(number)
        sentence = content[sentence_start:sentence_end]
        mentions.append(Mention(document_id, start, end, sentence, sentence_start))
    return mentions


def matches(task: TermTask, text: str) -> Spans:
    """Find where a term occurs, or what a pattern extracts."""
    if is_pattern(text):
        pattern = parse_pattern(text)
        if isinstance(pattern, DependencyPattern) and not any(task.tokens.parsed.relations):
            logger.warning(f'"{text}" needs a parser, and this project\'s --model has none.')
        return task.spans.where(task.contexts.extracted_by(pattern))
    return find_terms(task.tokens, task.names, [text])


def near_spellings(task: TermTask, term: str) -> list[str]:
    if is_pattern(term) or ARROW in term:
        return []
    similar_words = [
        match
        for word in words_of(term)
        for match, _, _ in process.extract(
            word, task.tokens.words, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS
        )
    ]
    shared = task.spans.total(task.tokens.word_in(similar_words))
    overlap = np.zeros(task.size)
    overlap[task.item] = shared + shared / task.spans.length
    items = np.argsort(-overlap, kind="stable")[:200]
    choices = [task.text(item) for item in items if overlap[item]]
    found = process.extract(
        term, choices, scorer=fuzz.ratio, processor=str.lower, score_cutoff=LEAST_LIKENESS, limit=3
    )
    return [match for match, _, _ in found]


def unmatched(task: TermTask, entries: Sequence[Entry]) -> list[Entry]:
    """Return the terms and patterns that match nothing."""
    terms = [entry.text for entry in entries if entry.kind == "term"]
    found = set(task.tokens.hashes(find_terms(task.tokens, task.names, terms)).tolist())

    def occurs(entry: Entry) -> bool:
        if entry.kind == "term":
            return phrase_hash(words_of(entry.text)) in found
        return matches(task, entry.text).size > 0

    return [entry for entry in entries if not occurs(entry)]


def report_missing(
    missing: Sequence[Entry], near_to: Callable[[str], list[str]], *, is_fatal: bool
) -> None:
    """Name the entries that match nothing. They are kept, as later documents may have them."""
    if not missing:
        return
    lines = ""
    for entry in missing[:MOST_NAMED]:
        near = near_to(entry.text)
        hint = f" (the corpus has {quoted(near)})" if near else ""
        if entry.kind == "pair":
            hint = " (no sentence states it as a fact)"
        elif with_tab(entry.text) != entry.text:
            hint = " (in a file, a pair has a tab between its terms)"
        lines += f'\n  {entry.origin}{": " if entry.origin else ""}"{entry.text}"{hint}'
    if len(missing) > MOST_NAMED:
        lines += f"\n  and {len(missing) - MOST_NAMED:,} more"
    if is_fatal:
        raise BootieError(
            f"No seed is in the corpus:{lines}\nChoose seeds that occur in it. To look around "
            'first, run "bootie init" without --seeds, and then "bootie search".'
        )
    logger.warning(f"Not in the corpus, but kept for later documents:{lines}")
