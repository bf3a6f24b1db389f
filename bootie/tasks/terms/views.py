"""The default method's features: patterns, spelling, boundaries and meaning."""

import warnings
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.cluster.vq import kmeans2

from bootie.learn.lift import Lift, lift, shares
from bootie.learn.similarity import main_directions, to_centroids, to_nearest, unit, unit_rows
from bootie.learn.views import NamedFeatures
from bootie.loop.lexicon import Embed, Lexicon, Status, best_first, holds
from bootie.tasks.terms.corpus import TermCorpus
from bootie.tasks.terms.features import Forms, boundary_features, letters, shapes

MOST_ROWS, MOST_COLUMNS, DIMENSIONS = 30_000, 100_000, 48
SEED_WEIGHT = 3.0
# What a seed pattern extracts is an example too, though a weak one.
EXTRACTED_WEIGHT = 0.3


# Two more patterns or letter runs that say nothing, so that one lucky match cannot decide.
DAMPING = 2
SAMPLE = 1500
CLUSTERS = 16
# A cluster is no rival if it has this share of a label's seeds, or is this like their mean.
SEED_SHARE, SEED_LIKENESS = 0.15, 0.3
NEIGHBOURS = 5


class Views:
    """Sparse matrices and cues with a row or entry for each item."""

    def __init__(self, corpus: TermCorpus) -> None:
        self.corpus = corpus
        self.forms = Forms(corpus)
        self.patterns = corpus.patterns.weighted(lambda counts: 1 + np.log(counts))
        self.letters = letters(self.forms, candidates_only=True)
        self.shapes = shapes(self.forms)
        self.boundaries = boundary_features(self.forms)
        self.pattern_total = self.patterns.sum(axis=1)
        self.letter_total = self.letters.sum(axis=1)
        self.discourses = Discourses(corpus)
        self.rarity = np.sqrt(np.log1p(corpus.size / (1 + corpus.patterns.item_counts))).astype(
            np.float32
        )

    def contexts(self, items: np.ndarray) -> np.ndarray:
        """Place some items along the main directions in which items' patterns differ."""
        columns, axes = self._context_axes
        return unit(self.corpus.extracts[items][:, columns] @ axes)

    @cached_property
    def _context_axes(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the patterns that two common items share, and each one's part in each axis."""
        forms = self.forms
        rows = best_first(forms.frequency, forms.wholeness > 0, MOST_ROWS)
        matrix = unit_rows(self.corpus.extracts[rows] * self.rarity)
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


def anchor_weights(corpus: TermCorpus, lexicon: Lexicon) -> np.ndarray:
    """What is accepted is often a borderline case, so it anchors only a label with no seed."""
    given = lexicon.items == Status.GIVEN
    extracted = corpus.extracted_by(lexicon.patterns == Status.GIVEN)
    extracted &= (lexicon.items != Status.REJECTED) & ~lexicon.best_rival(given)
    seeds = given & ~np.asarray(lexicon.accepted)
    seeds |= given & ~seeds.any(axis=1, keepdims=True)
    return np.where(seeds, SEED_WEIGHT, EXTRACTED_WEIGHT * extracted).astype(np.float32)


class Discourses:
    """Mentions, grouped by item and document."""

    def __init__(self, corpus: TermCorpus) -> None:
        document = corpus.tokens.parsed.document[corpus.spans.start]
        codes = corpus.item.astype(np.int64) << 32 | document
        groups, group = np.unique(codes[corpus.teaches], return_inverse=True)
        group_of = np.zeros(len(codes), np.int32)
        group_of[corpus.teaches] = group
        self._item = groups >> 32
        self._patterns = corpus.patterns.grouped(group_of, len(groups))
        self._documents = np.bincount(self._item, minlength=corpus.size)

    def agreement(self, lexicon: Lexicon, lifts: np.ndarray) -> np.ndarray:
        """Let each document vote once on each item's label, and return the margins."""
        evidence = (self._patterns @ lifts.T).T
        wins = evidence > lexicon.best_rival(evidence)
        documents = self._documents
        votes = np.array([np.bincount(self._item, row, len(documents)) for row in wins])
        # One document is no test of agreement.
        return (2 * votes - documents) / (documents + 2) * (documents > 1)


def pattern_features(
    views: Views, anchors: Anchors, lexicon: Lexicon, members: np.ndarray
) -> tuple[NamedFeatures, Lift]:
    usable = lexicon.patterns != Status.REJECTED
    total = views.pattern_total + DAMPING
    lifts = lift(views.patterns, members, anchors.pattern_shares, usable)
    fit = lifts.by_item / total

    listed = views.forms.listed_with
    neighbours = (listed @ lexicon.members.T).T
    promoted = np.log1p(views.corpus.count_extracting(holds(lexicon.patterns)))
    cues = {
        "fits the label": np.tanh(fit / 2) * 2,
        "weight of evidence": np.minimum(lifts.by_item / np.sqrt(total), 12),
        "fits a rival": lexicon.best_rival(fit),
        "documents that agree": views.discourses.agreement(lexicon, lifts.by_feature),
        "promoted patterns": promoted,
        "a rival's promoted patterns": lexicon.best_rival(promoted),
        "a seed pattern": views.corpus.extracted_by(lexicon.patterns == Status.GIVEN),
        "listed with members": (neighbours - lexicon.best_rival(neighbours))
        / (listed.sum(axis=1) + 1),
    }
    return cues, lifts


def spelling_features(
    views: Views, anchors: Anchors, lexicon: Lexicon, members: np.ndarray
) -> NamedFeatures:
    total = views.letter_total + DAMPING
    letters = lift(views.letters, members, anchors.letter_shares).by_item / total
    shape = lift(views.shapes, members, anchors.shape_shares).by_item
    forms = views.forms
    return {
        "letters": np.tanh(letters),
        "letters of a rival": lexicon.best_rival(letters),
        "shape": shape / 10,
        "name or noun, as the seeds": np.log(anchors.kind),
        "abbreviates a member": lexicon.members[:, forms.meant] & forms.is_abbreviation,
    }


def member_boundary_features(views: Views, lexicon: Lexicon) -> NamedFeatures:
    """Add, to the cues that hold for any label, those that depend on what this one holds."""
    forms = views.forms
    item, first, second = forms.splits
    held = np.pad(lexicon.members, ((0, 0), (0, 1)))  # The padding answers for "no item", -1.
    return views.boundaries | {
        "a member with a modifier": np.array([forms.most(item, row[second]) for row in held])
        * ~forms.corpus.is_name,
        "a member with words after it": np.array([forms.most(item, row[first]) for row in held]),
    }


def prior_features(views: Views, lexicon: Lexicon) -> NamedFeatures:
    """How likely any candidate is to be right, before it has been looked at."""
    size, is_name = views.corpus.size, views.forms.is_name
    rivals = np.log1p(lexicon.rivals.sum(axis=1, keepdims=True, dtype=np.float32))
    found = np.log1p(lexicon.members.sum(axis=1, keepdims=True, dtype=np.float32) / 100)
    return {
        "constant": np.ones(size, np.float32),
        "rivals, if a name": rivals * is_name,
        "rivals, if common": rivals * ~is_name,
        "found so far, if common": found * ~is_name,
    }


class Meaning:
    def __init__(self, views: Views, anchors: Anchors, embed: Embed) -> None:
        self.views, self.anchors, self._embed = views, anchors, embed
        self._vectors: dict[int, np.ndarray] = {}
        sample = self._sample()
        raw = self._raw(sample)
        # In a small corpus the sample's mean may be the label's own, so less is taken away.
        self._centre = raw.sum(axis=0) / (len(sample) + 50)
        vectors = unit(raw - self._centre)

        contexts = views.contexts(sample)
        self._context_centre = contexts.mean(axis=0)
        weighted = vectors * np.minimum(views.forms.frequency[sample], 4)[:, None] / 2
        size = vectors.shape[1]
        self._to_roles = np.linalg.solve(
            weighted.T @ vectors + max(len(sample) / size, 1) * np.eye(size),
            weighted.T @ (contexts - self._context_centre),
        ).astype(np.float32)
        self._find_rivals(sample, vectors)

    def features(self, lexicon: Lexicon, members: np.ndarray, items: np.ndarray) -> NamedFeatures:
        """Return the cues for some items, which must include all members."""
        vectors = unit(self._raw(items) - self._centre)
        roles = unit(vectors @ self._to_roles)
        members, seeds = members[:, items], self.anchors.weights[:, items]
        label, seed = to_centroids(vectors, members), to_centroids(vectors, seeds)
        role = to_centroids(roles, members)
        nearest = to_nearest(vectors, members, NEIGHBOURS)

        clusters = self._joint(items, vectors) @ self._clusters.T
        return {
            "like the label": np.minimum(label, 0.4),
            "like its nearest members": nearest,
            "in the label's role": role,
            "like a rival": lexicon.best_rival(label),
            "like a rival's seeds": lexicon.best_rival(seed),
            "in a rival's role": lexicon.best_rival(role),
            "among found rivals": clusters[:, self._is_rival].max(axis=1, initial=0)
            - clusters[:, ~self._is_rival].max(axis=1, initial=0),
        }

    def likeness(self, items: np.ndarray, places: np.ndarray) -> list[np.ndarray]:
        """Compare some items with those at some places among them, in meaning and in context."""
        spaces = self._raw(items) - self._centre, self.views.contexts(items) - self._context_centre
        return [np.maximum(vectors @ vectors[places].T, 0) for vectors in map(unit, spaces)]

    def _sample(self) -> np.ndarray:
        """Draw items of the kinds that the labels take. Their hashes are the random numbers."""
        forms = self.views.forms
        chance = self.anchors.kind.max(axis=0) * np.where(forms.frequency > 1, 2, 1)
        draw = (forms.corpus.hashes % np.uint64(1_000_003)) / chance
        size = min(SAMPLE, max(forms.is_candidate.sum() // 2, 200))
        return best_first(-draw, forms.is_candidate | self.anchors.weights.any(axis=0), size)

    def _find_rivals(self, sample: np.ndarray, vectors: np.ndarray) -> None:
        """Cluster the sample. The clusters that are far from every label's seeds are rivals."""
        points = self._joint(sample, vectors)
        with warnings.catch_warnings(action="ignore"):  # An empty cluster does no harm.
            centres, _ = kmeans2(points, points[:CLUSTERS], minit="matrix")
        self._clusters = unit(centres)
        self._is_rival = np.ones(len(centres), bool)
        for weights in self.anchors.weights[self.anchors.weights.any(axis=1)]:
            seeds = np.flatnonzero(weights)
            found = self._joint(seeds, unit(self._raw(seeds) - self._centre))
            homes = np.bincount((found @ self._clusters.T).argmax(axis=1), minlength=len(centres))
            self._is_rival &= homes < SEED_SHARE * len(seeds)
            self._is_rival &= self._clusters @ unit(found.mean(axis=0)) < SEED_LIKENESS

    def _joint(self, items: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        contexts = unit(self.views.contexts(items) - self._context_centre)
        return unit(np.hstack([unit(vectors @ self._to_roles), 0.7 * contexts, 0.7 * vectors]))

    def _raw(self, items: np.ndarray) -> np.ndarray:
        if new := [item for item in items.tolist() if item not in self._vectors]:
            texts = [text.lower() for text in self.views.forms.texts(np.array(new))]
            self._vectors.update(zip(new, unit(self._embed(texts)), strict=True))
        return np.array([self._vectors[item] for item in items.tolist()])
