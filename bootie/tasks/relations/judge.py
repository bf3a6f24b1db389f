"""Scoring the statements of one relation, in the project's corpus or in new text.

A score is the chance that two arguments of the right types are linked, times the chance that what
links them means the relation. Types alone cannot tell a firm's chief executive from its spokesman.
"""

import json
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from scipy.special import expit

from bootie.learn.views import ByView, Weights, view_parts
from bootie.patterns.pair_notation import parse_pair_pattern
from bootie.tasks.relations.candidates import Candidates
from bootie.tasks.relations.hypotheses import Infer
from bootie.tasks.relations.phrasing import Phrasing
from bootie.tasks.relations.profile import Profile, same_pattern
from bootie.tasks.relations.wording import Bags

WEIGHTS_FILE = files(__package__) / "weights.json"
# The entailment model takes "Acme hired Ada's brother" to imply "Acme hired Ada".
MISLED_TRUST = 0.1
MOST_RECALL, MOST_BASE_RATE = 0.95, 0.6  # A few examples cannot show that either is higher.
STATED_SHARE = 0.9  # Of seed pairs. The rest only meet, and so fail any test.
# However it is worded, a statement is no likelier than this many times its worse argument.
TYPE_LIMIT = 3
HOPELESS = 0.02  # A statement with less promise than this is not worth reading.


@cache
def shipped_weights() -> Weights:
    return json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


class Judge:
    """Each array has an entry for each of the candidates."""

    def __init__(
        self, profile: Profile, candidates: Candidates, bags: Bags, infer: Infer | None
    ) -> None:
        corpus, self.rows = candidates.corpus, candidates.rows
        self.profile, self.candidates = profile, candidates
        self._infer = infer if profile.hypotheses.wordings else None
        self._phrasing, statements = Phrasing(corpus.statements), corpus.statements
        self.reverse = candidates.place_of(statements.reverse[self.rows])
        self.is_extracted = profile.guidance.extracted(corpus)[self.rows]
        self._is_barred = profile.guidance.rejected(corpus)[self.rows]
        self._is_barred |= candidates.misuses_pronoun(profile.are_people)
        # Bags by the examples and the rejected, by statements.
        likeness = np.array([own.of(bag) for own, bag in zip(profile.lifts, bags, strict=True)])
        like, unwanted = likeness[:, :, self.rows].max(axis=0)
        turned = likeness[:, 0, statements.reverse[self.rows]].max(axis=0)
        self._has_pattern = same_pattern(likeness[0, 0, self.rows])
        is_listed = statements.is_listed & ~(statements.is_reciprocal & (likeness[1, 0] > 0))
        self._features = candidates.features | {
            "wording": {
                "like the examples'": likeness[:, 0, self.rows].sum(axis=0),
                "like theirs, which agree": profile.coherence * like,
                "unlike theirs, which agree": profile.coherence * (1 - like),
                "theirs agree": np.full(len(like), profile.coherence),
                "more like theirs the other way round": np.maximum(turned - like, 0),
                "more like what was rejected": np.maximum(unwanted - like, 0),
                "only in one list": is_listed[self.rows] * max(1 - 3 * profile.listed, 0),
                # Or the same path: "[X] was hired by [Y]" speaks for "[Y] hired [X]".
                "a seed pattern": np.maximum(
                    self.is_extracted, self._has_pattern * bool(profile.guidance.patterns)
                ),
            }
        }
        #: The chance that each implies the relation, and that it denies it.
        self.implied, self._denied = np.zeros((2, len(self.rows)), np.float32)
        self.is_read = np.full(len(self.rows), not self._infer)
        #: Each one's score before it is read, which says which to read first.
        self.promise = expit(sum(self.parts().values())) * ~self._is_barred
        self.is_hopeful = self.promise >= HOPELESS
        if not profile.guidance.is_symmetric:
            self.reverse[~self.is_hopeful[self.reverse]] = -1

    def read(self, wanted: np.ndarray) -> None:
        """Put some candidates, and the same statements turned round, to the entailment model."""
        wanted = np.union1d(wanted, self.reverse[wanted])
        wanted = wanted[(wanted >= 0) & ~self.is_read[wanted]]
        if self._infer and len(wanted):
            premises = list(map(self._phrasing.premise, self.rows[wanted]))
            verdicts = self.profile.hypotheses.verdicts(premises, self._infer)
            (self.implied[wanted], self._denied[wanted]), self.is_read[wanted] = verdicts, True

    def scores(self, chosen: np.ndarray, *, is_strict: bool = False) -> np.ndarray:
        """Score some candidates, and give 0 to the rest. Of two orders, only the better scores."""
        self.read(chosen)
        counts = np.isin(np.arange(len(self.rows)), np.r_[chosen, self.reverse[chosen]])
        counts &= ~self._is_barred & (self.is_extracted | (not is_strict))
        scores = expit(sum(self.parts().values())) * self.limit() * counts
        turned = scores[self.reverse] * (self.reverse >= 0)
        if self.profile.guidance.is_symmetric:
            return np.maximum(scores, turned)
        # "Ada and William married" reads alike both ways, so the order of its words decides.
        is_first = self.candidates.corpus.statements.head_first[self.rows]
        return scores * (scores * np.where(is_first, 1.001, 0.999) > turned)

    def reason(self, statement: int) -> str:
        """Say in a few words what speaks for a statement."""
        (row,) = self.candidates.place_of(np.array([statement]))
        statements = self.candidates.corpus.statements
        both = statement, statements.reverse[statement]
        for pattern in self.profile.guidance.patterns if self.is_extracted[row] else ():
            if np.isin(both, statements.matches(parse_pair_pattern(pattern))).any():
                return f'the pattern "{pattern}"'
        if self.implied[row] > 0.5:
            return "it implies " + " or ".join(f'"{w}"' for w in self.profile.hypotheses.wordings)
        if self._has_pattern[row] > 0.5:
            return "it is worded as a seed pair is"
        return "its terms are like the seeds', and closely linked"

    def detail(self, statement: int) -> dict[str, Any]:
        """Say how a statement got its score."""
        (row,) = self.candidates.place_of(np.array([statement]))
        own = {v: {n: x[[row]] for n, x in named.items()} for v, named in self.features().items()}
        parts = view_parts(own, shipped_weights()).items()
        detail = {"views": {view: round(float(part[0]), 2) for view, part in parts}}
        if not self._infer:
            return detail
        wordings = list(self.profile.hypotheses.wordings)
        return detail | {"hypotheses": wordings, "implied": round(float(self.implied[row]), 2)}

    def features(self) -> ByView:
        hypotheses = self.profile.hypotheses
        lead = max(hypotheses.recall - hypotheses.base_rate, 0)
        return self._features | {"meaning": {"implies the relation": lead * self.implied}}

    def parts(self) -> dict[str, np.ndarray]:
        """Give each view's part of the log-odds that the arguments are linked."""
        return view_parts(self.features(), shipped_weights())

    def limit(self) -> np.ndarray:
        """Give the most that each can score, by its meaning and by its arguments' types."""
        return self.meaning() * (TYPE_LIMIT * self.candidates.chances.min(axis=0)).clip(max=1)

    def meaning(self) -> np.ndarray:
        """Give the chance that each one's words mean the relation."""
        profile = self.profile
        if self._infer:
            _, recall, base_rate = profile.hypotheses
            misleads = self.candidates.corpus.statements.misleads[self.rows]
            # The model hedges, and gives a tenth to much that plainly does not follow.
            implied = self.implied**2 / (self.implied**2 + (1 - self.implied) ** 2)
            implied *= np.where(misleads, MISLED_TRUST, 1)
            agrees = np.maximum(implied, self._has_pattern * (1 - self._denied))
            otherwise = missed_share(recall, base_rate) * (1 - recall * self._denied)
        else:
            agrees = self._has_pattern
            otherwise = missed_share(profile.pattern_recall, profile.pattern_rate)
        return np.maximum(agrees + (1 - agrees) * otherwise, self.is_extracted)


def missed_share(recall: float, base_rate: float) -> float:
    """Estimate the share of true statements among those that a test fails.

    It passes `recall` of the seeds, and `base_rate` of all. If it misses most of the true ones,
    then failing it says nothing.

    >>> round(missed_share(0.72, 0.2), 4), missed_share(0.2, 0.2)  # 0.2 / 0.8 of 0.2, over 0.8.
    (0.0625, 1.0)
    """
    recall, base_rate = min(recall / STATED_SHARE, MOST_RECALL), min(base_rate, MOST_BASE_RATE)
    missed = base_rate * (1 - recall) / max(recall, 1e-6)
    return min(max(missed / (1 - base_rate), 1.5 - 2 * recall), 1.0)
