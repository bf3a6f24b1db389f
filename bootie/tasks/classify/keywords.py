"""Which words speak for which label, and what to ask the user.

The questions are about both words and documents, as in DUALIST (Settles, 2011).
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import entr

from bootie.entries import HELD, PROMOTED, REJECTED, WITHDRAWN, Entry
from bootie.learn.base import UNLABELLED
from bootie.loop.lexicon import best_first
from bootie.loop.questions import EXAMPLES, LENGTH, Asked, excerpt, mixed
from bootie.results import Mention
from bootie.store import log
from bootie.store.log import Finding, Support
from bootie.tasks.classify.items import forms_of, keywords_in
from bootie.tasks.classify.labelled import LoadedItems
from bootie.text.spans import Spans

LEAST_ITEMS = 3
PROMOTE_FROM, WITHDRAW_BELOW = 0.75, 0.5
SUPPORTERS = 5


class KeywordJudge:
    def __init__(self, loaded: LoadedItems, label_of: np.ndarray) -> None:
        """`label_of` numbers each item's label, or is -1."""
        self.loaded, self.labels, tokens = loaded, loaded.labels, loaded.tokens
        item, at = loaded.items.context.positions()
        # A repeated sentence, such as a signature, counts once.
        counted = (tokens.has_letter & tokens.is_original)[at]
        places = tokens.word[at[counted]], item[counted].astype(np.int32)
        shape = len(tokens.words), len(label_of)
        self._items = sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape).sign()
        self._label_of = label_of
        members = label_of[:, None] == np.arange(len(self.labels))
        self.totals = self._items.sum(axis=1)
        #: Labels by words: the items with both, and their smoothed share of those with the word.
        self.counts = (self._items @ members).T
        self.precision = (self.counts + 1 / len(loaded.classes)) / (self.totals + 1)
        self._shares = members[loaded.teaches].mean(axis=0)
        #: The words that could be keywords at all.
        self.is_keyword = np.array([len(word) > 1 or not word.isascii() for word in tokens.words])
        self.is_keyword[tokens.word[tokens.is_stop_word]] = False
        self._numbers = {word: number for number, word in enumerate(tokens.words)}

    def promotions(self, quota: int) -> Iterator[Finding]:
        loaded, tokens = self.loaded, self.loaded.tokens
        is_open = np.tile(self.is_keyword, (len(self.labels), 1))
        final = log.withdrawn_twice(loaded.db)
        for entry in loaded.entries:
            if entry.kind == "term" and (word := self._numbers.get(entry.key)) is not None:
                if entry.status in HELD:
                    is_open[:, word] = False
                elif entry.status == REJECTED or ("term", entry.key, entry.label) in final:
                    is_open[np.array(self.labels) == entry.label, word] = False
        known = loaded.keywords
        has_known = keywords_in(tokens, loaded.items, known)
        for label, (counts, precision) in enumerate(zip(self.counts, self.precision, strict=True)):
            # Any common word is precise for a label that has most of the items.
            passes = precision >= max(PROMOTE_FROM, (2 + self._shares[label]) / 3)
            passes &= is_open[label] & (counts >= LEAST_ITEMS)
            for word in best_first(counts * precision**2, passes, quota).tolist():
                yield self._promotion(label, word, known, has_known)

    def withdrawals(self) -> Iterator[Finding]:
        for entry in self.loaded.keywords:
            if entry.status == PROMOTED:
                word = self._numbers.get(entry.key)
                share = 0 if word is None else self.precision[self.labels.index(entry.label), word]
                if share < WITHDRAW_BELOW:
                    cause = {"cause": f"only {share:.0%} of its items now have that label"}
                    yield Finding(entry._replace(status=WITHDRAWN), round(float(share), 4), cause)

    def why_not(self, key: str) -> list[str]:
        if (word := self._numbers.get(key)) is None:
            return ["Only single words are promoted. A phrase can be a seed."]
        counts = zip(self.counts[:, word].astype(int).tolist(), self.labels, strict=True)
        shares = [f"{number:,} {label}" for number, label in sorted(counts, reverse=True) if number]
        return [
            f"The items that have it are {', '.join(shares[:5]) or 'none'}.",
            f"A keyword is no stop word, is in {LEAST_ITEMS} or more items, and has about "
            f"{PROMOTE_FROM:.0%} of them under one label. The commonest are taken first.",
        ]

    def _promotion(
        self, label: int, word: int, known: list[Entry], has_known: sparse.csr_array
    ) -> Finding:
        """Support a word with the label's keywords, or else seed documents, that it occurs with."""
        loaded, name = self.loaded, self.labels[label]
        items = self._items.indices[self._items.indptr[word] : self._items.indptr[word + 1]]
        own = items[self._label_of[items] == label]
        together = has_known[own].toarray() * [entry.label == name for entry in known]
        support = [
            self._support(known[index].key, known[index].text, word, own[together[:, index] > 0])
            for index in best_first(together.sum(axis=0), together.any(axis=0), SUPPORTERS)
        ]
        detail: dict[str, int | str] = {"items": len(items), "agreeing": len(own)}
        if support:
            detail["through"] = support[0].key
        else:
            support = [self._support("", f"the items labelled {name}", word, own)]
        text = loaded.tokens.words[word]
        score = round(float(self.precision[label, word]), 4)
        return Finding(Entry("term", text, text, name, PROMOTED), score, detail, support)

    def _support(self, key: str, text: str, word: int, items: np.ndarray) -> Support:
        tokens, contexts = (
            self.loaded.tokens,
            self.loaded.items.context.where(items[:EXAMPLES]),
        )
        firsts = {
            start + int(np.argmax(tokens.word[start:end] == word))
            for start, end in zip(*contexts, strict=True)
        }
        at = np.array(sorted(firsts))
        return Support(key, text, len(items), self.loaded.tokens.places(Spans(at, at + 1)))


def keyword_questions(loaded: LoadedItems, method: str) -> list[Asked]:
    """Offer each word under its likeliest label, by how much it tells about the labels."""
    tokens, label_of = loaded.tokens, loaded.labelled(method)[0]
    judge = KeywordJudge(loaded, label_of)
    sizes = np.bincount(label_of[label_of != UNLABELLED], minlength=len(judge.labels))[:, None]
    counts = judge.counts
    if len(judge.labels) == 1:  # Its rival is the items with no label.
        counts = np.vstack([counts, judge.totals - counts[0]])
        sizes = np.vstack([sizes, len(label_of) - sizes[0]])
    gain, likeliest = information_gain(counts, sizes), (counts / (sizes + 1)).argmax(axis=0)
    held = {(entry.key, entry.label) for entry in loaded.keywords if entry.status == PROMOTED}

    is_target = np.isin(tokens.words, [" ".join(form) for form in forms_of(loaded.words)])

    def examples(word: int) -> list[Mention]:
        at = np.flatnonzero((tokens.word == word) & tokens.is_original)
        at = at[:: max(len(at) // EXAMPLES, 1)][:EXAMPLES]
        return loaded.mentions(Spans(at, at + 1))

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


def document_questions(loaded: LoadedItems, method: str) -> list[Asked]:
    """Ask about the documents whose labels are least sure, from each label in turn."""
    (label_of, scores), items = loaded.labelled(method), loaded.items
    is_single = np.bincount(items.document)[items.document] == 1
    is_open = is_single & loaded.teaches

    def examples(item: int) -> list[Mention]:
        place = (int(items.start[item]), int(items.end[item])) if loaded.words else (None, None)
        return [excerpt(loaded.db, loaded.documents[items.document[item]].id, *place)]

    def ranked(label: int, name: str) -> Iterator[Asked]:
        most = LENGTH // len(loaded.labels) + 10
        for item in best_first(-np.array(scores), is_open & (label_of == label), most).tolist():
            document = loaded.documents[items.document[item]]
            entry = Entry("document", document.key, document.id, name, "")
            yield Asked(
                entry,
                scores[item],
                True,
                "its label is among the least sure",
                partial(examples, item),
            )

    return mixed([list(ranked(*label)) for label in enumerate(loaded.labels)])


def information_gain(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return, in bits, what each word tells. `counts` is labels by words, and `sizes` a column.

    >>> information_gain(np.array([[2, 1], [0, 1]]), np.array([[2], [2]])).round(3).tolist()
    [1.0, 0.0]
    """

    def total_entropy(parts: np.ndarray) -> np.ndarray:
        return entr(parts).sum(axis=0) - entr(parts.sum(axis=0))

    remaining = total_entropy(counts) + total_entropy(sizes - counts)
    return (total_entropy(sizes) - remaining) / max(sizes.sum(), 1) / np.log(2)
