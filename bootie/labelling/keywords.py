"""Which words speak for which label, going by the items' present labels."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from bootie.corpus.spans import Spans
from bootie.entries import HELD, PROMOTED, REJECTED, WITHDRAWN, Entry
from bootie.labelling.workspace import ItemWorkspace, keywords_in
from bootie.loop.method import best_first
from bootie.store import log
from bootie.store.log import Finding, Support

LEAST_ITEMS = 3
PROMOTE_FROM, WITHDRAW_BELOW = 0.75, 0.5
SUPPORTERS, EXAMPLES = 5, 3


class KeywordJudge:
    def __init__(self, workspace: ItemWorkspace, label_of: np.ndarray) -> None:
        """`label_of` numbers each item's label, or is -1."""
        self.workspace, self.labels, tokens = workspace, workspace.labels, workspace.tokens
        item, at = workspace.items.context.positions()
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
        self.precision = (self.counts + 1 / len(workspace.classes)) / (self.totals + 1)
        self._shares = members[workspace.teaches].mean(axis=0)
        #: The words that could be keywords at all.
        self.is_keyword = np.array([len(word) > 1 or not word.isascii() for word in tokens.words])
        self.is_keyword[tokens.word[tokens.is_stop_word]] = False
        self._numbers = {word: number for number, word in enumerate(tokens.words)}

    def promotions(self, quota: int) -> Iterator[Finding]:
        workspace, tokens = self.workspace, self.workspace.tokens
        is_open = np.tile(self.is_keyword, (len(self.labels), 1))
        final = log.withdrawn_twice(workspace.db)
        for entry in workspace.entries:
            if entry.kind == "term" and (word := self._numbers.get(entry.key)) is not None:
                if entry.status in HELD:
                    is_open[:, word] = False
                elif entry.status == REJECTED or ("term", entry.key, entry.label) in final:
                    is_open[np.array(self.labels) == entry.label, word] = False
        known = workspace.keywords
        has_known = keywords_in(tokens, workspace.items, known)
        for label, (counts, precision) in enumerate(zip(self.counts, self.precision, strict=True)):
            # Any common word is precise for a label that has most of the items.
            passes = precision >= max(PROMOTE_FROM, (2 + self._shares[label]) / 3)
            passes &= is_open[label] & (counts >= LEAST_ITEMS)
            for word in best_first(counts * precision**2, passes, quota).tolist():
                yield self._promotion(label, word, known, has_known)

    def withdrawals(self) -> Iterator[Finding]:
        for entry in self.workspace.keywords:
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
        workspace, name = self.workspace, self.labels[label]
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
        text = workspace.tokens.words[word]
        score = round(float(self.precision[label, word]), 4)
        return Finding(Entry("term", text, text, name, PROMOTED), score, detail, support)

    def _support(self, key: str, text: str, word: int, items: np.ndarray) -> Support:
        tokens, contexts = (
            self.workspace.tokens,
            self.workspace.items.context.where(items[:EXAMPLES]),
        )
        firsts = {
            start + int(np.argmax(tokens.word[start:end] == word))
            for start, end in zip(*contexts, strict=True)
        }
        at = np.array(sorted(firsts))
        return Support(key, text, len(items), self.workspace.tokens.places(Spans(at, at + 1)))
