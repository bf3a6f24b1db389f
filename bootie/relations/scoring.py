"""The default method for relations: wording, types and meaning, added up into a probability."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, Protocol

import numpy as np
from scipy.special import expit

from bootie.loop.agreement.scoring import ByView, Weights, view_parts
from bootie.loop.method import Lexicon, Standing, best_first
from bootie.loop.methods import DEFAULT_METHOD
from bootie.relations.cues import Traits, Wording
from bootie.relations.examples import Examples
from bootie.relations.meaning import Meaning, Vectors
from bootie.relations.types import Types
from bootie.relations.views import Rows, Views

WEIGHTS_FILE = files(__package__) / "weights.json"
# How many of each relation's best new statements by the cheap views go on to the encoder.
SHORTLIST = 500
# In new text all go on, unless they score less than this.
HOPELESS = 0.02
# Right types alone prove nothing, so a statement must reach one of these.
LEAST_FIT, LEAST_PARAPHRASE = 0.1, 0.45


@dataclass(frozen=True)
class Scores:
    statements: np.ndarray  # Relations by statements.
    pairs: np.ndarray | None = None  # If a pair's score is not just its best statement's.
    scored: np.ndarray | None = None  # The statements that every view has seen.
    cues: ByView = field(default_factory=dict)  # For those.
    parts: dict[str, np.ndarray] = field(default_factory=dict)  # Each view's share of log-odds.


Judge = Callable[[Rows], Scores]


class PairMethod(Protocol):
    name: str
    promote_from: float
    withdraw_below: float

    def fit(self, lexicon: Lexicon, types: Types, quota: int) -> Judge:
        """Learn from the lexicon alone how to score the corpus's statements, or any others."""
        ...


class PairAgreement:
    name = DEFAULT_METHOD
    promote_from, withdraw_below = 0.15, 0.05

    def __init__(self, views: Views) -> None:
        self.views, self._vectors = views, Vectors(views) if views.embed else None
        self.weights: dict[str, Weights] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))

    def fit(self, lexicon: Lexicon, types: Types, quota: int) -> Judge:
        views = self.views
        examples = Examples(views, lexicon, types)
        wording, traits = Wording(views, lexicon, examples), Traits(views, examples, types)
        meaning = self._vectors and Meaning(views, self._vectors, lexicon, examples)

        def judge(rows: Rows) -> Scores:
            task = rows.task
            given = fitting(rows, views, lexicon, Standing.GIVEN)
            found: ByView = {
                "wording": wording.cues(rows) | {"a seed pattern": given},
                "arguments": traits.cues(rows),
                "closeness": rows.closeness,
            }
            weights = self.weights["without encoder"]
            odds: Any = sum(view_parts(found, weights).values())
            is_chosen = task.statements.is_fact & (expit(odds) >= HOPELESS)
            if rows is views:
                is_new = lexicon.open[:, task.item] & task.teaches & types.allows(task)
                is_chosen = lexicon.members[:, task.item] & task.teaches
                for row, values in enumerate(odds):
                    is_chosen[row, best_first(values, is_new[row], SHORTLIST + 5 * quota)] = True
            scored = np.flatnonzero(is_chosen.any(axis=0))
            found = {
                v: {n: cue[..., scored] for n, cue in cues.items()} for v, cues in found.items()
            }
            agrees = (found["wording"]["a member's pattern"] >= LEAST_FIT) | given[:, scored]
            if meaning:
                found, weights = found | meaning.cues(rows, scored), self.weights["with encoder"]
                agrees |= found["meaning"]["paraphrases a member"] >= LEAST_PARAPHRASE
            parts = view_parts(found, weights)
            parts = {view: np.broadcast_to(part, agrees.shape) for view, part in parts.items()}
            probability = np.zeros(odds.shape, np.float32)
            probability[:, scored] = expit(sum(parts.values())) * np.where(agrees, 1, 0.25)
            return Scores(probability, None, scored, found, parts)

        return judge


def fitting(rows: Rows, views: Views, lexicon: Lexicon, standing: Standing) -> np.ndarray:
    """Relations by statements: whether one of the patterns that stand so fits the statement."""
    own, patterns = views.task.patterns, rows.task.patterns
    marks = np.zeros((len(lexicon.labels), patterns.size + 1), bool)
    label, column = np.nonzero(lexicon.patterns == standing)
    marks[label, patterns.columns_for([own.pattern(each) for each in column.tolist()])] = 1
    return patterns.fitted_by(marks[:, :-1])
