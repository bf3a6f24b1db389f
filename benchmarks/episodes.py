"""Practice runs of the default method, in memory, on the `train` parts of the corpora."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import Gold, plain
from bootie.labels import Coupling
from bootie.loop.iteration import Quota
from bootie.loop.lexicon import Lexicon, Status, known
from bootie.tasks.terms.agreement import Agreement, Scores
from bootie.tasks.terms.corpus import TermCorpus
from bootie.tasks.terms.methods import GROWTH

LABELS = {
    "conll2003": ("LOC", "MISC", "ORG", "PER"),
    "bc5cdr": ("Chemical", "Disease"),
    "bc2gm": ("GENE",),
    "ontonotes5": ("GPE", "NORP", "ORG", "PERSON"),
    "redocred": ("LOC", "ORG", "PER"),
    "conll04": ("Loc", "Org", "Peop"),
}
RARE_LABELS = {"ontonotes5": ("EVENT", "FAC", "GPE", "LOC", "WORK_OF_ART")}


@dataclass(frozen=True)
class Episode:
    labels: tuple[str, ...]
    words: int | None = None  # Use only about this much of the corpus.
    seeds: int = 10
    draw: int | None = None  # Of random seeds; otherwise the commonest are used.
    patterns: int = 0
    until_done: bool = False
    encoder: bool = True


class Outcome(NamedTuple):
    promoted: int
    right: int
    recall: float  # Of gold strings that are seen twice or more.


def episodes(set_name: str) -> Iterator[Episode]:
    """Cover the ways that people start: many labels or one, terms or patterns, any size."""
    labels = LABELS[set_name]
    whole = Episode(labels)
    yield from (whole, replace(whole, until_done=True), replace(whole, draw=1))
    yield from (replace(whole, encoder=False), replace(whole, encoder=False, until_done=True))
    yield replace(whole, until_done=True, draw=3)
    yield replace(whole, words=30_000, draw=2, until_done=True)
    yield replace(whole, words=5_000, seeds=4)
    for draw, label in enumerate(labels):
        alone = Episode((label,))
        yield from (alone, replace(alone, seeds=5, draw=draw), replace(alone, seeds=0, patterns=3))
        yield replace(alone, words=30_000, draw=draw)
        yield replace(alone, words=30_000, encoder=False)
        yield replace(alone, words=5_000, seeds=3, patterns=1)
        yield replace(alone, words=600, seeds=2, patterns=draw % 2, encoder=draw < 2)
    if set_name in RARE_LABELS:
        yield Episode(RARE_LABELS[set_name])


class Run:
    """One episode, with the gold label of every item."""

    def __init__(self, episode: Episode, corpus: TermCorpus, gold: Gold, texts: list[str]) -> None:
        self.episode, self.corpus, self.gold = episode, corpus, gold
        labels = np.array([gold.label.get(plain(text), "") for text in texts])
        self.truth = labels == np.array(episode.labels)[:, None]
        self.seen = np.array(
            [gold.counts[plain(t)].total() if plain(t) in gold.label else 0 for t in texts]
        )
        items = np.zeros(self.truth.shape, np.int8)
        patterns = np.zeros((len(self.truth), corpus.patterns.size), np.int8)
        for label, truth in enumerate(self.truth):
            items[label, self._seed_terms(truth)] = Status.GIVEN
            patterns[label, self._seed_patterns(truth)] = Status.GIVEN
        available, confidence = corpus.has_mention(known(items)), np.zeros(items.shape, np.float32)
        self.lexicon = Lexicon(
            list(episode.labels), Coupling({}), 1, items, patterns, available, confidence
        )

    def iterations(self, method: Agreement) -> Iterator[tuple[Lexicon, Scores]]:
        for _ in range(59 if self.episode.until_done else 20):
            quota = Quota(10, GROWTH * self.episode.until_done).given(self.lexicon.most_promoted)
            scores = method.scorer.score(self.corpus, self.lexicon, quota)
            yield self.lexicon, scores
            proposal = method.choose(self.corpus, self.lexicon, scores, quota)
            if not proposal.items:
                return
            self.lexicon = self.lexicon.after(self.corpus, proposal)

    def outcome(self) -> Outcome:
        promoted = self.lexicon.items == Status.PROMOTED
        right = promoted & self.truth
        wanted = sum(len(self.gold.terms(label, seen=2)) for label in self.episode.labels)
        return Outcome(
            int(promoted.sum()), int(right.sum()), (right & (self.seen > 1)).sum() / max(wanted, 1)
        )

    def _seed_terms(self, truth: np.ndarray) -> list[int]:
        ranked = sorted(np.flatnonzero(truth).tolist(), key=lambda item: -self.seen[item])
        if self.episode.draw is not None:
            ranked = [item for item in ranked if self.seen[item] >= 3]
            random.Random(self.episode.draw).shuffle(ranked)
        return ranked[: self.episode.seeds]

    def _seed_patterns(self, truth: np.ndarray) -> np.ndarray:
        """Pick patterns as a person would: mostly right, and of middling reach."""
        table = self.corpus.patterns
        right = self.corpus.extracts.T @ truth
        good = table.has_word & (right >= 0.6 * table.item_counts) & (right >= 2) & (right <= 40)
        best = np.argsort(-right * good)[: min(good.sum(), 5 * self.episode.patterns)]
        return best[::5]
