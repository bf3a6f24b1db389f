"""Adding the cues up into a probability."""

import json
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from scipy.special import expit

from bootie.learn.lift import Lift
from bootie.loop.agreement import cues
from bootie.loop.agreement.answers import likeness, penalties
from bootie.loop.agreement.meaning import Meaning
from bootie.loop.agreement.views import Anchors, Views, anchor_weights
from bootie.loop.method import Embed, Lexicon, Standing, best_first
from bootie.tasks.terms import TermTask

ByView = dict[str, cues.Cues]
Weights = dict[str, dict[str, float]]  # By view, then by cue.

WEIGHTS_FILE = files(__package__) / "weights.json"
LEAST_WEIGHT = 0.05
# In log-odds, for being the argument of a sure pair. Set by judgement, and not fitted.
PAIR_WEIGHT = 2.5
# How many of each label's best newcomers by the cheap views go on to the encoder.
SHORTLIST = 300


@dataclass(frozen=True)
class Scores:
    probability: np.ndarray  # Labels by items.
    scored: np.ndarray  # The items that every view has seen.
    cues: ByView  # For those items.
    parts: dict[str, np.ndarray]  # Each view's share of their log-odds.
    patterns: Lift


class Scorer:
    def __init__(self, embed: Embed | None) -> None:
        self.embed = embed
        self.weights: dict[str, Weights] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
        self._views: Views | None = None
        self._anchors: Anchors | None = None
        self._meaning: Meaning | None = None

    def score(self, task: TermTask, lexicon: Lexicon, quota: int) -> Scores:
        views, anchors = self._prepared(task, lexicon)
        learned = lexicon.items == Standing.PROMOTED
        # A term that barely got in teaches next to nothing, so a slip does not start a slide.
        trust = np.maximum(2 * lexicon.confidence - 1, LEAST_WEIGHT)
        members = np.where(learned, trust, np.maximum(anchors.weights, lexicon.accepted))
        members *= lexicon.members | lexicon.open
        pattern_cues, lifts = cues.pattern_cues(views, anchors, lexicon, members)
        found: ByView = {
            "patterns": pattern_cues,
            "spelling": cues.spelling_cues(views, anchors, lexicon, members),
            "boundaries": cues.boundary_cues(views, lexicon),
            "prior": cues.prior_cues(views, lexicon),
        }
        weights = self.weights["without encoder"]
        odds = sum(view_parts(found, weights).values(), np.zeros(members.shape, np.float32))

        vouched = {} if lexicon.by_pairs is None else {"pairs": PAIR_WEIGHT * lexicon.by_pairs}
        odds += sum(vouched.values())
        # A rejected term keeps its place, or the next would be scored afresh, and perhaps higher.
        is_rejected = (lexicon.items == Standing.REJECTED) & ~lexicon.best_rival(lexicon.members)
        newcomers = (lexicon.open | is_rejected & lexicon.available) & views.forms.is_candidate
        chosen = (anchors.weights > 0) | (lexicon.items != Standing.NONE)
        for row, (values, is_new) in enumerate(zip(odds, newcomers, strict=True)):
            chosen[row, best_first(values, is_new, SHORTLIST + 3 * quota)] = True
        scored = np.flatnonzero(chosen.any(axis=0))
        found = {
            view: {name: values[..., scored] for name, values in view_cues.items()}
            for view, view_cues in found.items()
        }
        if self.embed:
            self._meaning = self._meaning or Meaning(views, anchors, self.embed)
            found["meaning"] = self._meaning.cues(lexicon, members, scored)
            weights = self.weights["with encoder"]
        shape = (len(members), len(scored))
        parts = {v: np.broadcast_to(part, shape) for v, part in view_parts(found, weights).items()}
        parts |= {view: part[:, scored] for view, part in vouched.items()}
        odds[:, scored] = sum(parts.values())
        if (lexicon.items == Standing.REJECTED).any():
            parts["your answers"] = penalties(views, self._meaning, lexicon, scored)
            odds[:, scored] += parts["your answers"]
        return Scores(expit(odds) * views.forms.is_candidate, scored, found, parts, lifts)

    def likeness(self, task: TermTask, items: np.ndarray) -> np.ndarray:
        """Compare some items that have been scored with each other, from 0 to 1."""
        kernel = likeness(self.views(task), self._meaning, items, np.arange(len(items)))
        lengths = np.sqrt(kernel.diagonal()) + 1e-6
        return kernel / lengths / lengths[:, None]

    def views(self, task: TermTask) -> Views:
        if self._views is None or self._views.task is not task:
            self._views, self._anchors = Views(task), None
        return self._views

    def _prepared(self, task: TermTask, lexicon: Lexicon) -> tuple[Views, Anchors]:
        """Build what does not change between iterations, unless it is built already."""
        views, weights = self.views(task), anchor_weights(task, lexicon)
        if self._anchors is None or not np.array_equal(weights, self._anchors.weights):
            self._anchors, self._meaning = Anchors(views, weights), None
        return views, self._anchors


def view_parts(found: ByView, weights: Weights) -> dict[str, np.ndarray]:
    return {
        # Those that hold for all labels go first, while the sum is still one row.
        view: sum(
            sorted(
                (
                    np.multiply(weight, found[view][name], dtype=np.float32)
                    for name, weight in view_weights.items()
                ),
                key=np.ndim,
            ),
            np.zeros(1, np.float32),
        )
        for view, view_weights in weights.items()
    }
