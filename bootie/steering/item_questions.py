"""The questions for topics and senses: words and documents, as in DUALIST (Settles, 2011)."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import entr

from bootie.corpus.spans import Spans
from bootie.entries import PROMOTED, Entry
from bootie.labelling.keywords import LEAST_ITEMS, KeywordJudge
from bootie.labelling.workspace import ItemWorkspace
from bootie.learn.base import UNLABELLED
from bootie.loop.method import best_first
from bootie.results import Mention
from bootie.steering.audit import excerpt
from bootie.steering.queue import EXAMPLES, LENGTH, Asked, mixed
from bootie.tasks.items import forms_of


def keyword_questions(workspace: ItemWorkspace, method: str) -> list[Asked]:
    """Offer each word under its likeliest label, by how much it tells about the labels."""
    tokens, label_of = workspace.tokens, workspace.labelled(method)[0]
    judge = KeywordJudge(workspace, label_of)
    sizes = np.bincount(label_of[label_of != UNLABELLED], minlength=len(judge.labels))[:, None]
    counts = judge.counts
    if len(judge.labels) == 1:  # Its rival is the items with no label.
        counts = np.vstack([counts, judge.totals - counts[0]])
        sizes = np.vstack([sizes, len(label_of) - sizes[0]])
    gain, likeliest = information_gain(counts, sizes), (counts / (sizes + 1)).argmax(axis=0)
    held = {(entry.key, entry.label) for entry in workspace.keywords if entry.status == PROMOTED}

    is_target = np.isin(tokens.words, [" ".join(form) for form in forms_of(workspace.words)])

    def examples(word: int) -> list[Mention]:
        at = np.flatnonzero((tokens.word == word) & tokens.is_original)
        at = at[:: max(len(at) // EXAMPLES, 1)][:EXAMPLES]
        return workspace.mentions(Spans(at, at + 1))

    def ranked(label: int, name: str) -> Iterator[Asked]:
        chosen = (
            judge.is_keyword
            & ~is_target
            & (likeliest == label)
            & (judge.counts[label] >= LEAST_ITEMS)
        )
        for word in best_first(100 * gain, chosen, LENGTH // len(judge.labels) + 10).tolist():
            text, score = tokens.words[word], float(judge.precision[label, word])
            reason = "it tells the labels apart"
            yield Asked(
                Entry("term", text, text, name, ""),
                score,
                (text, name) in held,
                reason,
                partial(examples, word),
            )

    return mixed([list(ranked(*label)) for label in enumerate(judge.labels)])


def document_questions(workspace: ItemWorkspace, method: str) -> list[Asked]:
    """Ask about the documents whose labels are least sure, from each label in turn."""
    (label_of, scores), items = workspace.labelled(method), workspace.items
    is_single = np.bincount(items.document)[items.document] == 1
    is_open = is_single & workspace.teaches

    def examples(item: int) -> list[Mention]:
        place = (int(items.start[item]), int(items.end[item])) if workspace.words else (None, None)
        return [excerpt(workspace.db, workspace.documents[items.document[item]].id, *place)]

    def ranked(label: int, name: str) -> Iterator[Asked]:
        most = LENGTH // len(workspace.labels) + 10
        for item in best_first(-np.array(scores), is_open & (label_of == label), most).tolist():
            document = workspace.documents[items.document[item]]
            entry = Entry("document", document.key, document.id, name, "")
            yield Asked(
                entry,
                scores[item],
                True,
                "its label is among the least sure",
                partial(examples, item),
            )

    return mixed([list(ranked(*label)) for label in enumerate(workspace.labels)])


def information_gain(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return, in bits, what each word tells. `counts` is labels by words, and `sizes` a column.

    >>> information_gain(np.array([[2, 1], [0, 1]]), np.array([[2], [2]])).round(3).tolist()
    [1.0, 0.0]
    """

    def total_entropy(parts: np.ndarray) -> np.ndarray:
        return entr(parts).sum(axis=0) - entr(parts.sum(axis=0))

    remaining = total_entropy(counts) + total_entropy(sizes - counts)
    return (total_entropy(sizes) - remaining) / max(sizes.sum(), 1) / np.log(2)
