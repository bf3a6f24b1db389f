"""The meaning view, and the rival classes that it finds unasked.

The encoder puts cricketers beside cricket. So its vectors are also mapped, by a regression on
this corpus, to the contexts that they predict; in that space of roles, people stand with people.
"""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2

from bootie.learn.similarity import to_centroids, to_nearest, unit
from bootie.loop.agreement.cues import Cues
from bootie.loop.agreement.views import Anchors, Views
from bootie.loop.method import Embed, Lexicon, best_first

SAMPLE = 1500
CLUSTERS = 16
# A cluster is no rival if it has this share of a label's seeds, or is this like their mean.
SEED_SHARE, SEED_LIKENESS = 0.15, 0.3
NEIGHBOURS = 5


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

    def cues(self, lexicon: Lexicon, members: np.ndarray, items: np.ndarray) -> Cues:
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
        draw = (forms.task.hashes % np.uint64(1_000_003)) / chance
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
