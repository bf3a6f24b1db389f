"""Yarowsky's algorithm and DL-CoTrain (Collins and Singer, 1999), with terms as the examples."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from bootie.learn import decision_list
from bootie.loop.counts import Counts
from bootie.loop.method import Choice, Lexicon, Proposal, Standing, best_first
from bootie.tasks import spelling
from bootie.tasks.forms import Forms
from bootie.tasks.terms import TermTask

RULES_PER_ITERATION, MOST_RULES = 5, 2500
# Unlabelled items are a class of their own, with this much of a label's weight. Without it,
# every feature of a lone label would be a perfect rule.
BACKGROUND = 0.25


class Yarowsky:
    """One list of patterns and spellings, rebuilt from the lexicon in each iteration."""

    def __init__(self, cautious: bool) -> None:
        self.cautious = cautious
        self._letters = lru_cache(maxsize=1)(lambda task: spelling.letters(Forms(task)))

    @property
    def settings(self) -> dict[str, Any]:
        return {"threshold": decision_list.THRESHOLD, "background": BACKGROUND}

    def propose(self, task: TermTask, lexicon: Lexicon, quota: int) -> Proposal:
        counts = Counts(task, lexicon)
        patterns, letters = self._lists(task, lexicon, counts)
        patterns = np.where(counts.is_given, 0.9999, patterns * counts.usable)
        scores = np.maximum(
            decision_list.strongest(task.extracts, patterns),
            decision_list.strongest(self._letters(task), letters),
        )
        rival = lexicon.best_rival(scores)

        # Any common word meets some rule by luck, so terms go in order of how much the rules cover.
        coverage = _coverage(task.patterns.counts, patterns)
        coverage += _coverage(self._letters(task), letters)

        items, used = [], set()
        for label, row in enumerate(scores):
            # A rule of spelling may decide, but some pattern must tie the term to the label.
            shared = np.flatnonzero(counts.usable[label])
            shared = shared[np.argsort(-patterns[label, shared], kind="stable")]
            wins = counts.open[label] & (row > rival[label]) & (task.extracts[:, shared].sum(1) > 0)
            for item in best_first(row * coverage[label], wins, quota):
                support = counts.patterns_of(item, shared)
                support = [p for p in support if patterns[label, p]] or support[:1]
                used |= {(label, pattern) for pattern in support if patterns[label, pattern]}
                items.append(Choice(item, label, row[item], support, {}))
        promoted = [
            counts.pattern_choice(label, p, counts.known[label, p])._replace(
                score=patterns[label, p]
            )
            for label, p in sorted(used)
        ]
        cause = {"cause": "a rival's rule for it is now the strongest"}
        overruled = np.argwhere((lexicon.items == Standing.PROMOTED) & (rival > scores))
        withdrawn = [
            Choice(item, label, scores[label, item], [], cause) for label, item in overruled
        ]
        return Proposal(
            np.where(counts.open & (scores > 0), scores, np.nan), items, promoted, withdrawn
        )

    def _lists(
        self, task: TermTask, lexicon: Lexicon, counts: Counts
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the rules on patterns and the rules on spelling."""
        return (
            self._rules(task.patterns.counts, counts.members, lexicon),
            self._rules(self._letters(task), counts.members, lexicon),
        )

    def _rules(
        self, features: sparse.csr_array, labelled: np.ndarray, lexicon: Lexicon
    ) -> np.ndarray:
        own = (features.T @ labelled.T).T
        unlabelled = features.T @ ~labelled.any(axis=0)
        background = BACKGROUND * own.sum(axis=1, keepdims=True) / max(unlabelled.sum(), 1)
        # Every useful rule has an unlabelled example or two, which are no evidence against it.
        totals = own + lexicon.rivals @ own + background * np.maximum(unlabelled - own, 0)
        classes = int(labelled.any(axis=1).sum()) + 1
        if not self.cautious:
            return decision_list.plain_rules(own, totals, classes)
        most = min(RULES_PER_ITERATION * lexicon.iteration, MOST_RULES)
        return decision_list.cautious_rules(own * (unlabelled > 0), totals, classes, most)


class CoTrain(Yarowsky):
    """Two cautious lists, each learned from what the other labels."""

    def __init__(self) -> None:
        super().__init__(cautious=True)

    def _lists(
        self, task: TermTask, lexicon: Lexicon, counts: Counts
    ) -> tuple[np.ndarray, np.ndarray]:
        def labelled(features: sparse.csr_array, rules: np.ndarray) -> np.ndarray:
            scores = decision_list.strongest(features, rules)
            return (scores > lexicon.best_rival(scores)) & (counts.open | counts.members)

        # The terms known so far are spelling rules of full strength, as the seeds are at first.
        patterns = self._rules(task.patterns.counts, counts.members, lexicon)
        letters = self._rules(self._letters(task), labelled(task.extracts, patterns), lexicon)
        by_spelling = labelled(self._letters(task), letters) | counts.members
        return self._rules(task.patterns.counts, by_spelling, lexicon), letters


def _coverage(features: sparse.csr_array, rules: np.ndarray) -> np.ndarray:
    """Return the share of each item's features that are rules, damped for items with few."""
    return (features @ (rules > 0).T).T / (features.sum(axis=1) + 10)
