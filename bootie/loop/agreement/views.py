"""All that the method knows before it has learned anything: the views, and the seeds in them."""

from functools import cached_property

import numpy as np
from scipy import sparse

from bootie.learn.lift import shares
from bootie.learn.similarity import main_directions, unit, unit_rows
from bootie.loop.agreement.discourses import Discourses
from bootie.loop.method import Lexicon, Standing, best_first
from bootie.tasks import spelling
from bootie.tasks.boundaries import boundary_cues
from bootie.tasks.forms import Forms
from bootie.tasks.terms import TermTask

MOST_ROWS, MOST_COLUMNS, DIMENSIONS = 30_000, 100_000, 48
SEED_WEIGHT = 3.0
# What a seed pattern extracts is an example too, though a weak one.
EXTRACTED_WEIGHT = 0.3


class Views:
    """Sparse matrices and cues with a row or entry for each item."""

    def __init__(self, task: TermTask) -> None:
        self.task = task
        self.forms = Forms(task)
        self.patterns = task.patterns.weighted(lambda counts: 1 + np.log(counts))
        self.letters = spelling.letters(self.forms, candidates_only=True)
        self.shapes = spelling.shapes(self.forms)
        self.boundaries = boundary_cues(self.forms)
        self.pattern_total = self.patterns.sum(axis=1)
        self.letter_total = self.letters.sum(axis=1)
        self.discourses = Discourses(task)
        self.rarity = np.sqrt(np.log1p(task.size / (1 + task.patterns.item_counts))).astype(
            np.float32
        )

    def contexts(self, items: np.ndarray) -> np.ndarray:
        """Place some items along the main directions in which items' patterns differ."""
        columns, axes = self._context_axes
        return unit(self.task.extracts[items][:, columns] @ axes)

    @cached_property
    def _context_axes(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the patterns that two common items share, and each one's part in each axis."""
        forms = self.forms
        rows = best_first(forms.frequency, forms.wholeness > 0, MOST_ROWS)
        matrix = unit_rows(self.task.extracts[rows] * self.rarity)
        uses = np.bincount(matrix.indices, minlength=matrix.shape[1])
        if not len(columns := np.sort(best_first(uses, uses > 1, MOST_COLUMNS))):
            return columns, np.zeros((0, 1), np.float32)
        weights = np.log1p(forms.frequency[rows], dtype=np.float32)[:, None]
        strengths, axes = main_directions(
            sparse.csr_array(matrix[:, columns] * weights), DIMENSIONS
        )
        axes *= self.rarity[columns, None] / np.sqrt(strengths + 1e-3)
        return columns, axes


class Anchors:
    """The user's examples, and the background that each label is measured against."""

    def __init__(self, views: Views, weights: np.ndarray) -> None:
        self.weights = weights
        forms = views.forms
        names = ((weights @ forms.is_name + 0.02) / (weights.sum(axis=1) + 0.04))[:, None]
        #: How well each item's kind, name or common noun, suits each label.
        self.kind = np.where(forms.is_name, names, 1 - names).astype(np.float32)
        #: A label of names must stand out among names, not merely among nouns.
        self.background = self.kind * forms.is_candidate
        self.pattern_shares = shares(views.patterns, self.background)
        self.letter_shares = shares(views.letters, self.background)
        self.shape_shares = shares(views.shapes, self.background)


def anchor_weights(task: TermTask, lexicon: Lexicon) -> np.ndarray:
    """What is accepted is often a borderline case, so it anchors only a label with no seed."""
    given = lexicon.items == Standing.GIVEN
    extracted = task.extracted_by(lexicon.patterns == Standing.GIVEN)
    extracted &= (lexicon.items != Standing.REJECTED) & ~lexicon.best_rival(given)
    seeds = given & ~np.asarray(lexicon.accepted)
    seeds |= given & ~seeds.any(axis=1, keepdims=True)
    return np.where(seeds, SEED_WEIGHT, EXTRACTED_WEIGHT * extracted).astype(np.float32)
