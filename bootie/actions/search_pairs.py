"""Looking pairs and pair patterns up in the corpus, and saying why one was not promoted."""

import logging
from collections import Counter

import numpy as np

from bootie.actions import search
from bootie.actions.why_not import pattern_verdict
from bootie.entries import ARROW, GIVEN, SEED, Entry, Kind
from bootie.errors import count
from bootie.patterns.pair_notation import PathPattern, parse_pair_pattern
from bootie.relations.choose import Chooser
from bootie.relations.mentions import pair_task, statements_for
from bootie.relations.workspace import Relations
from bootie.results import Search
from bootie.tasks.pairs import PairTask

logger = logging.getLogger(__name__)


def search_pairs(relations: Relations, kind: Kind, text: str, limit: int) -> Search:
    task = _task_with(relations, kind, text)
    found = _statements(task, kind, text)
    if doubted := int((~task.statements.is_fact[found]).sum()):
        logger.warning(f"Left out {count(doubted, 'statement')}: denied, asked or only supposed.")
    found = found[task.statements.is_fact[found]]
    _, first = np.unique(task.item[found], return_index=True)
    counts = Counter(task.item[found].tolist()).most_common()
    # One statement of each pair comes before a second of any.
    shown = np.r_[found[first], np.delete(found, first)][:limit]
    mentions = search.mentions_at(relations.terms, task.statements.extent.where(shown))
    return Search(
        len(found), [(ARROW.join(task.pair(item)), n) for item, n in counts], mentions, []
    )


def why_not(relations: Relations, kind: Kind, text: str, method: str) -> list[str]:
    task = _task_with(relations, kind, text)
    if not len(found := _statements(task, kind, text)):
        return ["It matches nothing in the corpus. A pair's terms must be near in one sentence."]
    if not task.statements.is_fact[found].any():
        return ["Wherever it occurs, it is denied, asked or only supposed."]
    if not relations.labels:
        return ["The project has no relation yet."]
    own, lexicon = relations.task, relations.lexicon()
    items = own.items_for([task.pair(item) for item in np.unique(task.item[found])])
    if kind == "pattern":
        return pattern_verdict(lexicon, items[items >= 0].tolist(), "pair")
    occurs = f"Its terms meet {count(len(found), 'time')}."
    if (item := items[0]) < 0:
        return [occurs, "It is no candidate: its terms are not whole, or are unlike the seeds'."]
    chooser = Chooser(relations.views, lexicon, relations.types(), relations.method(method), 1)
    return [occurs] + [
        f"For {label}, {chooser.method.name} now scores it {row[item]:.2f}, "
        f"and promotes from {chooser.method.promote_from}."
        if allowed[item]
        else f"For {label}, one of its terms has a label that does not fit."
        for label, row, allowed in zip(
            lexicon.labels, chooser.by_pair, chooser.allowed, strict=True
        )
    ]


def _task_with(relations: Relations, kind: Kind, text: str) -> PairTask:
    """Make the task as it would be with this seed too, so that all its matches are in it."""
    given = [entry for entry in relations.entries if entry.status in GIVEN]
    return pair_task(relations.terms.task, [*given, Entry(kind, text, text, "", SEED)])


def _statements(task: PairTask, kind: Kind, text: str) -> np.ndarray:
    is_path = kind == "pattern" and isinstance(parse_pair_pattern(text), PathPattern)
    if is_path:
        search.note_no_parser(task.tokens, text)
    return statements_for(task, kind, text)
