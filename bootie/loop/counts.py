"""How many of each label's terms each pattern extracts: the ground of the classical methods."""

import numpy as np

from bootie.loop.method import Choice, Lexicon, Standing, best_first
from bootie.loop.scores import rlogf
from bootie.tasks.terms import TermTask


class Counts:
    """Each array has a row for each label."""

    def __init__(self, task: TermTask, lexicon: Lexicon) -> None:
        self.task = task
        self.is_given = lexicon.patterns == Standing.GIVEN
        by_given_pattern = task.extracted_by(self.is_given)
        examples = lexicon.items == Standing.GIVEN
        examples |= by_given_pattern & ~examples.any(axis=1, keepdims=True)
        resembles = np.array([task.resembles(row) for row in examples])
        self.open = lexicon.open & resembles

        # What a seed pattern extracts counts as known, or patterns alone could start nothing.
        self.members = lexicon.members | by_given_pattern & self.open
        self.known = task.count_extracted(self.members)
        self.extracted = task.count_extracted(task.is_sound[None] | lexicon.members.any(axis=0))[0]
        self.usable = (lexicon.patterns != Standing.REJECTED) & ~lexicon.best_rival(self.is_given)
        self.usable &= (self.known > lexicon.best_rival(self.known)) & (
            task.count_extracted(lexicon.members) > 0
        )
        self.usable &= task.patterns.has_word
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
        return among[np.isin(among, self.task.patterns_of(item))].tolist()
