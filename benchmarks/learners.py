"""The estimators by themselves, in the settings of the papers that introduced them."""

import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import rankdata
from sklearn.datasets import make_blobs
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelPropagation

from benchmarks.corpora import Corpora, Row, plain
from benchmarks.topics import DRAWS, webkb_labelled
from bootie import learn
from bootie.learn.graphs import walk_probabilities
from bootie.learn.naive_bayes import EvenBayes
from bootie.tasks.classify.methods import ALPHA

# Each class joins a post from one group to a post from another, so the views are independent.
NEWS_2X2 = (
    ("comp.os.ms-windows.misc", "comp.sys.ibm.pc.hardware"),
    ("talk.politics.misc", "talk.politics.guns"),
)
DOCUMENT_LENGTH = 50
GRAPHS = ("HarmonicPropagation", "Adsorption", "ModifiedAdsorption")
PICTURE = Path(__file__).parent.parent / "docs/wrong-assumption.png"


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "learner", "WebKB, counts", "WebKB, TF-IDF", "News 2x2, counts", "News 2x2, TF-IDF"
    errors: dict[str, dict[Any, list[float]]] = defaultdict(lambda: defaultdict(list))
    # On News 2x2, self-training and co-training go on until every post is labelled.
    for draws, rounds in ((_webkb(corpora), 30), (_news(corpora), 250)):
        for counts, views, y, labelled, test in draws:
            parts = [TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, v]) for v in views]
            if rounds > 30:
                # Every post gets the same length, or a few long ones would decide.
                scaled = [DOCUMENT_LENGTH * normalize(counts[:, view], "l1") for view in views]
                counts = sparse.hstack(scaled, "csr")
            for is_tfidf, X in enumerate((counts, sparse.hstack(parts, "csr"))):
                for name, learner in _learners(views, rounds, bool(is_tfidf)).items():
                    used = labelled if name == "supervised" else ~test
                    learner.fit(X[used], np.where(labelled, y, -1)[used])
                    errors[name][rounds, is_tfidf].append(1 - learner.score(X[test], y[test]))
    for name, columns in errors.items():
        yield name, *map(_mean_error, columns.values())


def _mean_error(errors: list[float]) -> str:
    """One draw in which the two classes change places adds nine points, so those are counted."""
    swapped = sum(error > 0.8 for error in errors)
    return f"{mean(errors):.1%}" + f" ({swapped} swapped)" * bool(swapped)


def graph_rows(corpora: Corpora) -> Iterator[Row]:
    yield "graph", "method", "mean reciprocal rank", "after 10 rounds", "largest residual"
    for name in ("emboot-conll", "emboot-ontonotes"):
        records, seeds = corpora.records(name, "entities"), corpora.seeds(name, "emboot")
        links = sparse.csr_array(DictVectorizer().fit_transform(r["patterns"] for r in records))
        graph = sparse.block_array([[None, links], [links.T, None]], format="csr")
        labels = sorted(seeds)
        label_of = {plain(seed): labels.index(label) for label in labels for seed in seeds[label]}
        y = np.array([label_of.get(plain(r["text"]), -1) for r in records] + [-1] * links.shape[1])
        tested = np.flatnonzero(y[: len(records)] == -1)
        gold = [labels.index(records[node]["label"]) for node in tested]
        for kind in GRAPHS:
            fits = [
                getattr(learn, kind)(metric="precomputed", rounds=n).fit(graph, y)
                for n in (None, 10)
            ]
            ranks = [rankdata(-fit.scores_[tested], "max", axis=1) for fit in fits]
            mrr = [float(np.mean(1 / rank[np.arange(len(gold)), gold])) for rank in ranks]
            yield name, kind, *mrr, f"{_residual(kind, graph, y, fits[0].scores_):.0e}"


def speed_rows(corpora: Corpora) -> Iterator[Row]:
    yield "points", "learner", "time", "accuracy"
    for size in (10_000, 50_000):
        X, truth = make_blobs(size, n_features=10, centers=5, cluster_std=4, random_state=0)
        y = np.where(np.arange(size) < 50, truth, -1)
        for learner in (LabelPropagation(kernel="knn"), learn.HarmonicPropagation()):
            started = time.perf_counter()
            accuracy = np.mean(learner.fit(X, y).transduction_ == truth)
            seconds = time.perf_counter() - started
            yield f"{size:,}", type(learner).__name__, f"{seconds:.2f} s", float(accuracy)
    _draw_wrong_assumption()


def _learners(views: list[slice], rounds: int, is_tfidf: bool) -> dict[str, Any]:
    """For counts, the papers' plain naive Bayes. For TF-IDF, the one that `--method` uses."""
    bayes = EvenBayes(alpha=ALPHA) if is_tfidf else MultinomialNB()
    em = {"alpha": ALPHA, "balanced": True} if is_tfidf else {}
    return {
        "supervised": bayes,
        "EM": learn.NaiveBayesEM(**em),
        "self-training": learn.SelfTraining(bayes, threshold=0, per_round=2, max_iter=rounds),
        "co-training": learn.CoTraining(bayes, views=views, max_iter=rounds),
        "co-training, random split": learn.CoTraining(bayes, max_iter=rounds),
        "co-EM": learn.CoEM(views=views, **em),
        "co-EM, random split": learn.CoEM(**em),
    }


def _two_views(
    texts: list[list[str]], least: int, most_words: int | None = None
) -> tuple[sparse.csr_array, list[slice]]:
    counted = (CountVectorizer(min_df=least, stop_words="english").fit_transform(v) for v in texts)
    # scikit-learn's `max_features` breaks ties by a sort that differs between processors.
    parts = [
        part[:, np.sort(np.argsort(-np.ravel(part.sum(axis=0)), kind="stable")[:most_words])]
        for part in counted
    ]
    split = parts[0].shape[1]
    return sparse.csr_array(sparse.hstack(parts)), [slice(split), slice(split, None)]


def _webkb(corpora: Corpora) -> Iterator[tuple[Any, ...]]:
    train, pages = corpora.records("webkb", "train"), corpora.records("webkb")
    texts = [[page["views"][view] for page in pages] for view in ("page", "links")]
    X, views = _two_views(texts, least=2)
    y, test = (
        np.array([page["label"] == "course" for page in pages], int),
        np.arange(len(pages)) >= len(train),
    )
    for draw in range(DRAWS):
        chosen = {page["id"] for page in webkb_labelled(train, draw)}
        yield X, views, y, np.array([page["id"] in chosen for page in pages]), test


def _news(corpora: Corpora) -> Iterator[tuple[Any, ...]]:
    posts = defaultdict(list)
    for record in corpora.records("newsgroups"):
        posts[record["label"]].append(record["text"])
    size = min(len(posts[group]) for groups in NEWS_2X2 for group in groups)
    y, place = np.repeat([0, 1], size), np.tile(np.arange(size), 2)
    for draw in range(DRAWS):
        chance = np.random.default_rng(draw)
        texts = [
            [
                posts[group][n]
                for group in groups
                for n in chance.permutation(len(posts[group]))[:size]
            ]
            for groups in NEWS_2X2
        ]
        X, views = _two_views(texts, least=3, most_words=4000)
        yield X, views, y, place < 3, place >= 503


def _residual(kind: str, graph: sparse.csr_array, y: np.ndarray, scores: np.ndarray) -> float:
    """Apply the published update once. At its limit, that changes nothing."""
    seeds, is_seed = (y[:, None] == np.arange(scores.shape[1])) * 1.0, y >= 0
    go_on, inject, _ = walk_probabilities(graph, is_seed)[:, :, None]
    average = normalize(graph, "l1") @ scores
    if kind == "HarmonicPropagation":
        updated = np.where(is_seed[:, None], seeds, average)
    elif kind == "Adsorption":
        updated = inject * seeds + go_on * average
    else:
        links = graph * go_on + graph * go_on.T
        total = inject + 0.01 * links.sum(axis=1)[:, None] + 0.01
        updated = (inject * seeds + 0.01 * links @ scores) / total
    return float(abs(updated - scores).max())


def _draw_wrong_assumption() -> None:
    from matplotlib.figure import Figure

    chance = np.random.default_rng(0)
    X = chance.normal(size=(1500, 2)) * [0.7, 1] + chance.choice([-2.5, 2.5], (1500, 1)) * [1, 0]
    truth = (X[:, 1] > 0).astype(int)
    y = np.where(np.arange(1500) < 12, truth, -1)
    grid = np.stack(np.meshgrid(np.linspace(-5, 5, 300), np.linspace(-3, 3, 200)), axis=-1)
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    panels = zip(figure.subplots(1, 2), ("Twelve labels alone", "After EM"), (0, 1000), strict=True)
    for axes, title, rounds in panels:
        model = learn.GaussianMixtureEM(max_iter=rounds).fit(X, y)
        sides = model.predict_proba(grid.reshape(-1, 2))[:, 0].reshape(grid.shape[:2])
        axes.contour(grid[..., 0], grid[..., 1], sides, [0.5], colors="black")
        for label, (marker, colour) in enumerate((("o", "tab:blue"), ("^", "tab:orange"))):
            axes.scatter(*X[truth == label].T, s=5, marker=marker, color=colour, alpha=0.25)
            axes.scatter(*X[y == label].T, s=60, marker=marker, color=colour, edgecolors="black")
        axes.set(title=f"{title}: {model.score(X, truth):.0%} right", xticks=[], yticks=[])
    figure.savefig(PICTURE, dpi=100)
