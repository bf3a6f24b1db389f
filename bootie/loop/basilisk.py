"""Basilisk (Thelen and Riloff, 2002)."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from bootie.loop.counts import Counts
from bootie.loop.method import Choice, Lexicon, Proposal, best_first
from bootie.loop.scores import avglog
from bootie.tasks.terms import TermTask


@dataclass(frozen=True)
class Basilisk:
    """Pool the best patterns by RlogF, and rank what they extract by AvgLog less any rival's."""

    first_pool: int = 20

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self)

    def propose(self, task: TermTask, lexicon: Lexicon, quota: int) -> Proposal:
        counts = Counts(task, lexicon)
        own = np.array([avglog(task.extracts, known) for known in counts.known])
        margin = own - lexicon.best_rival(own)
        finds_more = task.count_extracted(counts.open) > 0

        scores = np.full(margin.shape, np.nan)
        items, patterns = [], []
        for label, known in enumerate(counts.known):
            size = self.first_pool + lexicon.iteration - 1
            learned = counts.usable[label] & finds_more[label] & ~counts.is_given[label]
            given = np.flatnonzero(counts.is_given[label])
            pool = np.concatenate([given, counts.best_patterns(known, learned, size)])
            patterns += [counts.pattern_choice(label, pattern, known[pattern]) for pattern in pool]

            pooled = counts.open[label] & (task.extracts[:, pool].sum(axis=1) > 0)
            scores[label, pooled] = margin[label, pooled]
            leads = pooled & (margin[label] > 0)
            # An average over one mention's patterns is easily a fluke, so such terms go last.
            repeated = best_first(margin[label], leads & (task.frequency > 1), quota)
            once = best_first(margin[label], leads & (task.frequency == 1), quota - len(repeated))
            for item in (*repeated, *once):
                support = counts.patterns_of(item, pool)
                items.append(Choice(item, label, margin[label, item], support, {}))
        return Proposal(scores, items, patterns)
