"""Looking things up in the corpus, whether or not they are seeds."""

import logging
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz, process

from bootie.corpus.matching import find_terms
from bootie.corpus.text import words_of
from bootie.corpus.tokens import Spans, phrase_hash
from bootie.entries import SEED, Entry
from bootie.errors import BootieError, count, quoted
from bootie.loop.workspace import Workspace
from bootie.patterns.notation import is_pattern, parse_pattern
from bootie.results import Mention, Search
from bootie.store import texts
from bootie.tasks.terms import TermTask

LEAST_LIKENESS = 75
MOST_NAMED = 20

logger = logging.getLogger(__name__)


def search(workspace: Workspace, text: str, limit: int) -> Search:
    task, tokens = workspace.task, workspace.tokens
    spans = matches(task, text)
    _, first, counts = np.unique(tokens.hashes(spans), return_index=True, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")
    terms = [
        (tokens.text(spans.start[first[term]], spans.end[first[term]]), int(counts[term]))
        for term in commonest
    ]
    # One mention of each term comes before a second of any.
    others = np.setdiff1d(np.arange(spans.size), first)
    shown = spans.where(np.concatenate([first[commonest], others])[:limit])
    document = lru_cache(maxsize=8)(lambda number: texts.document(workspace.db, number))
    mentions = []
    for number, start, end, sentence_start, sentence_end in workspace.places(shown):
        document_id, content = document(number)
        sentence = content[sentence_start:sentence_end]
        mentions.append(Mention(document_id, start, end, sentence, sentence_start))
    return Search(spans.size, terms, mentions, [] if spans.size else near_spellings(task, text))


def matches(task: TermTask, text: str) -> Spans:
    """Find where a term occurs, or what a pattern extracts."""
    if is_pattern(text):
        return task.spans.where(task.contexts.extracted_by(parse_pattern(text)))
    return find_terms(task.tokens, task.names, [text])


def near_spellings(task: TermTask, term: str) -> list[str]:
    if is_pattern(term):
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


def check_seeds(workspace: Workspace, seeds: Sequence[Entry], *, needs_one: bool) -> None:
    """Name the seeds that match nothing. They are kept, as later documents may have them."""
    task = workspace.task
    seeds = [seed for seed in seeds if seed.status == SEED]
    # Only mentions inside a longer seed can hide a term from the task.
    unseen = [seed for seed in seeds if seed.kind == "pattern" or task.find(seed.key) is None]
    terms = [seed.text for seed in unseen if seed.kind == "term"]
    nested = set(task.tokens.hashes(find_terms(task.tokens, task.names, terms)).tolist())
    missing = [
        seed
        for seed in unseen
        if (
            phrase_hash(words_of(seed.text)) not in nested
            if seed.kind == "term"
            else not matches(task, seed.text).size
        )
    ]
    if not missing:
        return
    lines = ""
    for seed in missing[:MOST_NAMED]:
        near = near_spellings(task, seed.text)
        hint = f" (the corpus has {quoted(near)})" if near else ""
        lines += f'\n  {seed.origin}: "{seed.text}"{hint}'
    if len(missing) > MOST_NAMED:
        lines += f"\n  and {len(missing) - MOST_NAMED:,} more"
    if needs_one and len(missing) == len(seeds):
        raise BootieError(
            f"No seed is in the corpus:{lines}\nChoose seeds that occur in it. To look around "
            'first, run "bootie init" without --seeds, and then "bootie search".'
        )
    logger.warning(f"{count(len(missing), 'seed')} not in the corpus, kept for later text:{lines}")
