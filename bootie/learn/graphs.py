"""Spreading labels over a graph (Talukdar and Pereira, 2010).

Each method's update is F ← (B + A·F) / a, for a symmetric A, and differs only in what those are.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import cg
from scipy.special import entr
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sklearn.utils import Tags

from bootie.learn.base import UNLABELLED, Matrix, SemiSupervised

PRECOMPUTED = "precomputed"
FADED = 1e-8


class System(NamedTuple):
    own: np.ndarray  # a
    links: sparse.csr_array  # A
    sources: np.ndarray  # B


class _Graph(SemiSupervised):
    """The graph joins each row to its `n_neighbors` nearest by `metric`.

    With `metric="precomputed"`, `X` is the graph itself: symmetric weights in `fit`, and weights
    from new nodes to those in `predict`. `rounds` stops the updates early; by default their limit
    is found. `scores_` and `transduction_` hold each node's scores and label. A node that no seed
    reaches has the label -1.
    """

    def __init__(
        self, *, n_neighbors: int = 7, metric: str = "minkowski", rounds: int | None = None
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.rounds = rounds

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == PRECOMPUTED
        return tags

    def _system(self, graph: sparse.csr_array, seeds: np.ndarray) -> System:
        raise NotImplementedError

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        graph = self._graph(X)
        part = connected_components(graph, directed=False)[1]
        # A part of the graph with no seed would make the system singular.
        reached = np.flatnonzero(np.isin(part, part[y != UNLABELLED]))
        seeds = self._one_hot(y)
        self.scores_ = np.zeros_like(seeds)
        system = self._system(graph[reached][:, reached], seeds[reached])
        self.scores_[reached] = self._solved(system, seeds[reached])
        self.label_distributions_ = _shares(self.scores_ * self._class_weights())
        # Scores fade with distance until rounding hides them. There the nearest seed decides.
        faded = reached[self.scores_[reached].sum(axis=1) < FADED]
        if len(faded) and self.rounds is None:
            sources = np.flatnonzero(y != UNLABELLED)
            *_, nearest = dijkstra(graph, True, sources, True, unweighted=True, min_only=True)
            self.label_distributions_[faded] = seeds[nearest[faded]]
        self.transduction_ = self._named(self.label_distributions_)

    def _class_weights(self) -> np.ndarray:
        return np.ones(len(self.classes_))

    def _probabilities(self, X: Matrix) -> np.ndarray:
        links = X if self.metric == PRECOMPUTED else self.neighbours_.kneighbors_graph(X)
        return _shares(links @ self.label_distributions_)

    def _graph(self, X: Matrix) -> sparse.csr_array:
        if self.metric == PRECOMPUTED:
            graph = sparse.csr_array(X, dtype=float, copy=True)
            if graph.shape[0] != graph.shape[1] or abs(graph - graph.T).max() > 1e-6 * graph.max():
                raise ValueError("A precomputed graph must be square and symmetric.")
            graph.eliminate_zeros()
            return graph
        jobs = -1 if X.shape[0] > 2000 else None  # For fewer, threads cost more than they save.
        nearest = min(self.n_neighbors, X.shape[0] - 1)
        self.neighbours_ = NearestNeighbors(
            n_neighbors=nearest, metric=self.metric, n_jobs=jobs
        ).fit(X)
        graph = sparse.csr_array(self.neighbours_.kneighbors_graph())
        return (graph + graph.T) / 2

    def _solved(self, system: System, scores: np.ndarray) -> np.ndarray:
        own, links, sources = system
        if self.rounds is not None:
            for _ in range(self.rounds):
                scores = (sources + links @ scores) / own[:, None]
            return scores
        # Conjugate gradients reach the limit in about the root of the number of rounds.
        matrix, scaling = sparse.diags_array(own) - links, sparse.diags_array(1 / own)
        columns = [cg(matrix, column, rtol=1e-8, M=scaling)[0] for column in sources.T]
        return np.maximum(np.column_stack(columns), 0)


class HarmonicPropagation(_Graph):
    """LP-ZGL: seeds keep their labels, and other nodes average their neighbours' (Zhu et al.).

    In a large graph with few seeds, the best-linked class then wins nearly everywhere. So with
    `class_mass`, labels are chosen after scaling each class's scores to the same total.
    """

    def __init__(
        self,
        *,
        class_mass: bool = True,
        n_neighbors: int = 7,
        metric: str = "minkowski",
        rounds: int | None = None,
    ) -> None:
        super().__init__(n_neighbors=n_neighbors, metric=metric, rounds=rounds)
        self.class_mass = class_mass

    def _class_weights(self) -> np.ndarray:
        return (1 / self.scores_.sum(axis=0)) ** self.class_mass

    def _system(self, graph: sparse.csr_array, seeds: np.ndarray) -> System:
        is_free = ~seeds.any(axis=1)
        free = sparse.diags_array(is_free.astype(float))
        own = np.where(is_free, graph.sum(axis=1), 1)
        if self.rounds is not None:
            return System(own, free @ graph, seeds)
        # Symmetric, with the seeds' pull as a source.
        return System(own, free @ graph @ free, seeds + free @ graph @ seeds)


class Adsorption(_Graph):
    """A random walk that may give up, most readily at nodes with many links (Baluja et al.).

    What a node's scores lack of 1 is the chance that it does.
    """

    def _system(self, graph: sparse.csr_array, seeds: np.ndarray) -> System:
        go_on, inject, _ = walk_probabilities(graph, seeds.sum(axis=1) > 0)
        degree = graph.sum(axis=1)
        own = np.where(degree > 0, degree, 1) / go_on
        return System(own, graph, (own * inject)[:, None] * seeds)


class ModifiedAdsorption(_Graph):
    """MAD: `mu` weighs keeping to the seeds, agreeing with neighbours, and staying unlabelled."""

    def __init__(
        self,
        *,
        mu: tuple[float, float, float] = (1.0, 0.01, 0.01),
        n_neighbors: int = 7,
        metric: str = "minkowski",
        rounds: int | None = None,
    ) -> None:
        super().__init__(n_neighbors=n_neighbors, metric=metric, rounds=rounds)
        self.mu = mu

    def _system(self, graph: sparse.csr_array, seeds: np.ndarray) -> System:
        go_on, inject, _ = walk_probabilities(graph, seeds.sum(axis=1) > 0)
        outward = sparse.diags_array(go_on) @ graph
        links, pull = self.mu[1] * (outward + outward.T), self.mu[0] * inject
        return System(pull + links.sum(axis=1) + self.mu[2], links, pull[:, None] * seeds)


def walk_probabilities(graph: sparse.csr_array, is_seed: np.ndarray) -> np.ndarray:
    """Return each node's chances of going on, of giving its own label, and of giving up."""
    steps = sparse.csr_array(normalize(graph, "l1"))
    steps.data = entr(steps.data) / np.log(2)
    entropy = steps.sum(axis=1)
    go_on = np.log(2) / np.log(2 + entropy)
    inject = (1 - go_on) * np.sqrt(entropy) * is_seed
    # Or a seed with one link would never give its label.
    is_leaf = is_seed & (entropy < 1e-12)
    go_on[is_leaf], inject[is_leaf] = 0.01, 0.99
    total = np.maximum(go_on + inject, 1)
    return np.array([go_on, inject, total - go_on - inject]) / total


def _shares(scores: np.ndarray) -> np.ndarray:
    totals = scores.sum(axis=1, keepdims=True)
    return scores / np.where(totals > 0, totals, 1)
