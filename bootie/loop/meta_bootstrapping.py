"""Meta-bootstrapping (Riloff and Jones, 1999)."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from bootie.loop.counts import Counts
from bootie.loop.method import Choice, Lexicon, Proposal, best_first
from bootie.tasks.terms import TermTask


@dataclass(frozen=True)
class MetaBootstrapping:
    """Run a reckless inner loop, keep the terms that most of its patterns agree on, restart."""

    inner_patterns: int = 10

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self)

    def propose(self, task: TermTask, lexicon: Lexicon, quota: int) -> Proposal:
        counts = Counts(task, lexicon)
        chosen = [self._inner_loop(counts, label) for label in range(len(lexicon.labels))]
        weights = np.zeros(lexicon.patterns.shape)
        for choices in chosen:
            for choice in choices:
                weights[choice.label, choice.index_] = 1 + 0.01 * choice.score
        scores = (task.extracts @ weights.T).T * counts.open
        wins = scores > lexicon.best_rival(scores)

        items = []
        for label, choices in enumerate(chosen):
            used = np.array([choice.index_ for choice in choices], int)
            for item in best_first(scores[label], wins[label], quota):
                support = counts.patterns_of(item, used)
                items.append(Choice(item, label, scores[label, item], support, {}))
        patterns = [choice for choices in chosen for choice in choices]
        return Proposal(np.where(scores > 0, scores, np.nan), items, patterns)

    def _inner_loop(self, counts: Counts, label: int) -> list[Choice]:
        """Take the best pattern, believe all that it extracts for now, and repeat."""
        known, members = counts.known[label].copy(), counts.members[label].copy()
        unused = counts.usable[label] & (counts.task.count_extracted(counts.open[[label]])[0] > 0)
        chosen = []
        for _ in range(self.inner_patterns):
            given = unused & counts.is_given[label]
            best = counts.best_patterns(known, given if given.any() else unused, 1)
            if not len(best):
                break
            chosen.append(counts.pattern_choice(label, best[0], known[best[0]]))
            unused[best] = False
            provisional = (
                (counts.task.extracts[:, best].sum(axis=1) > 0) & counts.open[label] & ~members
            )
            known += counts.task.count_extracted(provisional[None])[0]
            members |= provisional
        return chosen
