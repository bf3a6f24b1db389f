"""Choosing the patterns that are worth reading: precise, general, and unlike each other."""

import numpy as np

from bootie.entries import DEFAULT_METHOD
from bootie.loop.lexicon import Choice, Corpus, Lexicon, Status, best_first, holds

PER_ITERATION = 5
# A pattern must reach this share of mentions that the label's other patterns miss.
LEAST_NEW = 0.3
MOST_SUPPORT, TELLING = 5, 0.4


class PatternJudge:
    least_precision, withdraw_below = 0.8, 0.5

    def __init__(self, corpus: Corpus, lexicon: Lexicon, probability: np.ndarray) -> None:
        self.corpus, self.lexicon = corpus, lexicon
        self._beliefs = belief = np.where(lexicon.members, 1, probability * lexicon.open)
        self.known, self.extracted = (
            corpus.count_extracted(lexicon.members),
            corpus.patterns.item_counts,
        )
        # Only these few can be promoted or withdrawn, so only they are weighed.
        matters = (self.known >= 2) | (lexicon.patterns == Status.PROMOTED)
        self._columns = columns = np.flatnonzero(matters.any(axis=0))
        counts = corpus.patterns.by_pattern[:, columns]
        # The expected share of right mentions, and of right terms: one busy term cannot carry it.
        by_mention = belief @ counts / (corpus.patterns.mention_counts[columns] + 0.5)
        by_term = belief @ counts.sign() / (self.extracted[columns] + 0.5)
        self.precision = np.zeros(self.known.shape, np.float32)
        self.precision[:, columns] = np.minimum(by_mention, by_term)

    def promotions(self, readable: np.ndarray) -> list[Choice]:
        lexicon, table = self.lexicon, self.corpus.patterns
        held = holds(lexicon.patterns)
        columns, precisions = self._columns, self.precision[:, self._columns]
        worthy = (lexicon.patterns[:, columns] == Status.NONE) & readable[columns]
        worthy &= (self.known[:, columns] >= 2) & (precisions >= self.least_precision)
        worthy &= (precisions > lexicon.best_rival(precisions)) & ~lexicon.best_rival(
            held[:, columns]
        )
        promoted = []
        for label, precision in enumerate(precisions):
            reached = np.zeros(table.full_reach, bool)
            for pattern in np.flatnonzero(held[label]).tolist():
                reached[table.reach(pattern)] = True
            chosen: list[Choice] = []
            value = precision**3 * np.log1p(self.extracted[columns])
            for pattern in columns[best_first(value, worthy[label], 500)]:
                spans = table.reach(pattern)
                if (~reached[spans]).mean() >= LEAST_NEW:
                    reached[spans] = True
                    chosen.append(self._choice(label, pattern))
                if len(chosen) == PER_ITERATION:
                    break
            promoted += chosen
        return promoted

    def withdrawals(self) -> list[Choice]:
        failing = (self.lexicon.patterns == Status.PROMOTED) & (
            self.precision < self.withdraw_below
        )
        cause = "most of what it extracts no longer fits the label"
        return [
            self._choice(label, pattern, cause=cause) for label, pattern in np.argwhere(failing)
        ]

    def support(self, label: int, patterns: np.ndarray, promoted: list[Choice]) -> list[int]:
        """List those of an item's patterns that speak for the label, promoted ones first."""
        table, status = self.corpus.patterns, self.lexicon.patterns[label, patterns]
        new = [choice.index_ for choice in promoted if choice.label == label]
        is_held = holds(status) | np.isin(patterns, new)
        share = self.known[label, patterns] / (self.extracted[patterns] + 1)
        is_telling = (
            (share > 0) & (self._belief(label, patterns) >= TELLING) & table.has_word[patterns]
        )
        speaks = is_held | is_telling & (status != Status.REJECTED)
        return patterns[best_first(share + is_held, speaks, MOST_SUPPORT)].tolist()

    def _belief(self, label: int, patterns: np.ndarray) -> np.ndarray:
        """Return the expected share of right terms among each of some patterns' extractions."""
        counts = self.corpus.patterns.by_pattern[:, patterns]
        return self._beliefs[label] @ counts.sign() / self.extracted[patterns].clip(1)

    def _choice(self, label: int, pattern: int, **detail: str) -> Choice:
        counts = {
            "method": DEFAULT_METHOD,
            "known": int(self.known[label, pattern]),
            "extracted": int(self.extracted[pattern]),
        }
        return Choice(pattern, label, self.precision[label, pattern], [], counts | detail)
