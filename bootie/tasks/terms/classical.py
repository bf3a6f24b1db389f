"""The classical methods. They count distinct terms, never mentions.

Basilisk is from Thelen and Riloff (2002), meta-bootstrapping from Riloff and Jones (1999), and the
decision lists from Yarowsky (1995) and Collins and Singer (1999).
"""

from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from bootie.learn.yarowsky import THRESHOLD, cautious_rules, plain_rules, strongest
from bootie.loop.lexicon import Choice, Lexicon, Proposal, Status, best_first
from bootie.tasks.terms.corpus import TermCorpus
from bootie.tasks.terms.spelling import Forms, letters

RULES_PER_ITERATION, MOST_RULES = 5, 2500
# Unlabelled items are a class of their own, with this much of a label's weight. Without it,
# every feature of a lone label would be a perfect rule.
BACKGROUND = 0.25


def rlogf(known: np.ndarray, extracted: np.ndarray) -> np.ndarray:
    """Score patterns by their precision and reach (Riloff, 1996).

    >>> rlogf(known=np.array([4, 0]), extracted=np.array([8, 3])).tolist()
    [1.0, 0.0]
    """
    return known / np.maximum(extracted, 1) * np.log2(np.maximum(known, 1))


def avglog(extracts: sparse.csr_array, known: np.ndarray) -> np.ndarray:
    """Score terms by the company that all their patterns keep (Thelen and Riloff, 2002).

    `extracts` is terms by patterns, and `known` counts each pattern's known terms.

    >>> avglog(sparse.csr_array([[1, 1, 1, 0]]), known=np.array([1, 3, 7, 99])).tolist()
    [2.0]
    """
    return extracts @ np.log2(known + 1.0) / np.maximum(extracts.sum(axis=1), 1)


class Counts:
    """Each array has a row for each label."""

    def __init__(self, corpus: TermCorpus, lexicon: Lexicon) -> None:
        self.corpus = corpus
        self.is_given = lexicon.patterns == Status.GIVEN
        by_given_pattern = corpus.extracted_by(self.is_given)
        examples = lexicon.items == Status.GIVEN
        examples |= by_given_pattern & ~examples.any(axis=1, keepdims=True)
        resembles = np.array([corpus.resembles(row) for row in examples])
        self.open = lexicon.open & resembles

        # What a seed pattern extracts counts as known, or patterns alone could start nothing.
        self.members = lexicon.members | by_given_pattern & self.open
        self.known = corpus.count_extracted(self.members)
        self.extracted = corpus.count_extracted(
            corpus.is_sound[None] | lexicon.members.any(axis=0)
        )[0]
        self.usable = (lexicon.patterns != Status.REJECTED) & ~lexicon.best_rival(self.is_given)
        self.usable &= (self.known > lexicon.best_rival(self.known)) & (
            corpus.count_extracted(lexicon.members) > 0
        )
        self.usable &= corpus.patterns.has_word
        self.usable |= self.is_given

    def best_patterns(self, known: np.ndarray, chosen: np.ndarray, most: int) -> np.ndarray:
        # RlogF is 0 for every pattern of a single seed, so precision breaks ties.
        precision = known / np.maximum(self.extracted, 1)
        return best_first(rlogf(known, self.extracted) + precision / 1000, chosen, most)

    def pattern_choice(self, label: int, pattern: int, known: float) -> Choice:
        extracted = self.extracted[pattern]
        score = float(rlogf(np.array(known), extracted))
        return Choice(pattern, label, score, [], {"known": int(known), "extracted": int(extracted)})

    def patterns_of(self, item: int, among: np.ndarray) -> list[int]:
        return among[np.isin(among, self.corpus.patterns_of(item))].tolist()


@dataclass(frozen=True)
class Basilisk:
    """Pool the best patterns by RlogF, and rank what they extract by AvgLog less any rival's."""

    first_pool: int = 20

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self)

    def propose(self, corpus: TermCorpus, lexicon: Lexicon, quota: int) -> Proposal:
        counts = Counts(corpus, lexicon)
        own = np.array([avglog(corpus.extracts, known) for known in counts.known])
        margin = own - lexicon.best_rival(own)
        finds_more = corpus.count_extracted(counts.open) > 0

        scores = np.full(margin.shape, np.nan)
        items, patterns = [], []
        for label, known in enumerate(counts.known):
            size = self.first_pool + lexicon.iteration - 1
            learned = counts.usable[label] & finds_more[label] & ~counts.is_given[label]
            given = np.flatnonzero(counts.is_given[label])
            pool = np.concatenate([given, counts.best_patterns(known, learned, size)])
            patterns += [counts.pattern_choice(label, pattern, known[pattern]) for pattern in pool]

            pooled = counts.open[label] & (corpus.extracts[:, pool].sum(axis=1) > 0)
            scores[label, pooled] = margin[label, pooled]
            leads = pooled & (margin[label] > 0)
            # An average over one mention's patterns is easily a fluke, so such terms go last.
            repeated = best_first(margin[label], leads & (corpus.frequency > 1), quota)
            once = best_first(margin[label], leads & (corpus.frequency == 1), quota - len(repeated))
            for item in (*repeated, *once):
                support = counts.patterns_of(item, pool)
                items.append(Choice(item, label, margin[label, item], support, {}))
        return Proposal(scores, items, patterns)


@dataclass(frozen=True)
class MetaBootstrapping:
    """Run a reckless inner loop, keep the terms that most of its patterns agree on, restart."""

    inner_patterns: int = 10

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self)

    def propose(self, corpus: TermCorpus, lexicon: Lexicon, quota: int) -> Proposal:
        counts = Counts(corpus, lexicon)
        chosen = [self._inner_loop(counts, label) for label in range(len(lexicon.labels))]
        weights = np.zeros(lexicon.patterns.shape)
        for choices in chosen:
            for choice in choices:
                weights[choice.label, choice.index_] = 1 + 0.01 * choice.score
        scores = (corpus.extracts @ weights.T).T * counts.open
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
        unused = counts.usable[label] & (counts.corpus.count_extracted(counts.open[[label]])[0] > 0)
        chosen = []
        for _ in range(self.inner_patterns):
            given = unused & counts.is_given[label]
            best = counts.best_patterns(known, given if given.any() else unused, 1)
            if not len(best):
                break
            chosen.append(counts.pattern_choice(label, best[0], known[best[0]]))
            unused[best] = False
            provisional = (
                (counts.corpus.extracts[:, best].sum(axis=1) > 0) & counts.open[label] & ~members
            )
            known += counts.corpus.count_extracted(provisional[None])[0]
            members |= provisional
        return chosen


class Yarowsky:
    """One list of patterns and spellings, rebuilt from the lexicon in each iteration."""

    def __init__(self, cautious: bool) -> None:
        self.cautious = cautious
        self._letters = lru_cache(maxsize=1)(lambda corpus: letters(Forms(corpus)))

    @property
    def settings(self) -> dict[str, Any]:
        return {"threshold": THRESHOLD, "background": BACKGROUND}

    def propose(self, corpus: TermCorpus, lexicon: Lexicon, quota: int) -> Proposal:
        counts = Counts(corpus, lexicon)
        patterns, letters = self._lists(corpus, lexicon, counts)
        patterns = np.where(counts.is_given, 0.9999, patterns * counts.usable)
        scores = np.maximum(
            strongest(corpus.extracts, patterns),
            strongest(self._letters(corpus), letters),
        )
        rival = lexicon.best_rival(scores)

        # Any common word meets some rule by luck, so terms go in order of how much the rules cover.
        coverage = _coverage(corpus.patterns.counts, patterns)
        coverage += _coverage(self._letters(corpus), letters)

        items, used = [], set()
        for label, row in enumerate(scores):
            # A rule of spelling may decide, but some pattern must tie the term to the label.
            shared = np.flatnonzero(counts.usable[label])
            shared = shared[np.argsort(-patterns[label, shared], kind="stable")]
            wins = (
                counts.open[label] & (row > rival[label]) & (corpus.extracts[:, shared].sum(1) > 0)
            )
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
        overruled = np.argwhere((lexicon.items == Status.PROMOTED) & (rival > scores))
        withdrawn = [
            Choice(item, label, scores[label, item], [], cause) for label, item in overruled
        ]
        return Proposal(
            np.where(counts.open & (scores > 0), scores, np.nan), items, promoted, withdrawn
        )

    def _lists(
        self, corpus: TermCorpus, lexicon: Lexicon, counts: Counts
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the rules on patterns and the rules on spelling."""
        return (
            self._rules(corpus.patterns.counts, counts.members, lexicon),
            self._rules(self._letters(corpus), counts.members, lexicon),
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
            return plain_rules(own, totals, classes)
        most = min(RULES_PER_ITERATION * lexicon.iteration, MOST_RULES)
        return cautious_rules(own * (unlabelled > 0), totals, classes, most)


class CoTrain(Yarowsky):
    """Two cautious lists, each learned from what the other labels."""

    def __init__(self) -> None:
        super().__init__(cautious=True)

    def _lists(
        self, corpus: TermCorpus, lexicon: Lexicon, counts: Counts
    ) -> tuple[np.ndarray, np.ndarray]:
        def labelled(features: sparse.csr_array, rules: np.ndarray) -> np.ndarray:
            scores = strongest(features, rules)
            return (scores > lexicon.best_rival(scores)) & (counts.open | counts.members)

        # The terms known so far are spelling rules of full strength, as the seeds are at first.
        patterns = self._rules(corpus.patterns.counts, counts.members, lexicon)
        letters = self._rules(self._letters(corpus), labelled(corpus.extracts, patterns), lexicon)
        by_spelling = labelled(self._letters(corpus), letters) | counts.members
        return self._rules(corpus.patterns.counts, by_spelling, lexicon), letters


def _coverage(features: sparse.csr_array, rules: np.ndarray) -> np.ndarray:
    """Return the share of each item's features that are rules, damped for items with few."""
    return (features @ (rules > 0).T).T / (features.sum(axis=1) + 10)
