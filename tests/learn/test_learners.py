from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from bootie import learn
from bootie.learn import greedy_agreement, s3vm
from bootie.learn.base import random_split
from bootie.learn.committees import lesson_size
from bootie.learn.graphs import walk_probabilities
from bootie.learn.yarowsky import one_sense

CLASSIFIERS = [name for name in learn.__all__ if name != "CRF"]
VIEWS = [slice(40), slice(40, 80)]


def documents(size=400, labelled=6, seed=0):
    """Draw two classes of word counts, each with its own half of each view's words favoured."""
    chance, truth = np.random.default_rng(seed), np.arange(size) % 2
    rates = np.where(np.arange(80) % 2 == truth[:, None], 0.4, 0.12)
    return (
        sparse.csr_array(chance.poisson(rates) * 1.0),
        np.where(np.arange(size) < labelled, truth, -1),
        truth,
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_each_passes_scikit_learns_checks(name):
    learner = getattr(learn, name)()
    quicker = {"GoldmanZhou": {"folds": 3}, "CoTraining": {"max_iter": 5}}

    check_estimator(learner.set_params(**quicker.get(name, {})))


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_each_learns_named_classes_in_a_pipeline_and_keeps_sparse_input_sparse(name, monkeypatch):
    X, y, truth = documents(labelled=40)
    texts = [" ".join(f"w{word} " * int(n) for word, n in enumerate(row)) for row in X.toarray()]
    names = np.array(["no", "yes", -1], object)
    for kind in (sparse.csr_array, sparse.csr_matrix):
        dense = kind.toarray

        def refusing(self, *options, dense=dense, **more):
            assert self.shape != X.shape
            return dense(self, *options, **more)

        monkeypatch.setattr(kind, "toarray", refusing)

    pipeline = make_pipeline(CountVectorizer(), getattr(learn, name)()).fit(texts, names[y])

    assert np.mean(pipeline.predict(texts) == names[truth]) > (0.55 if name == "Yarowsky" else 0.65)


@pytest.mark.parametrize(
    "learner",
    [
        learn.SelfTraining(),
        learn.NaiveBayesEM(),
        learn.S3VM(),
        learn.CoTraining(views=VIEWS),
        learn.CoTraining(views=VIEWS, separate=True),
        learn.NaiveCoTraining(views=VIEWS),
        learn.AgreementCoTraining(views=VIEWS),
        learn.CoEM(views=VIEWS),
        learn.TriTraining(),
    ],
    ids=repr,
)
def test_unlabelled_rows_help_where_the_assumptions_hold(learner):
    X, y, truth = documents()

    assert (
        learner.fit(X, y).score(X, truth) > MultinomialNB().fit(X[:6], y[:6]).score(X, truth) + 0.03
    )


def test_self_training_with_an_unreachable_threshold_is_supervised():
    X, y, _ = documents()
    base = LogisticRegression()

    learner = learn.SelfTraining(base, threshold=1.1).fit(X, y)

    assert learner.predict_proba(X) == pytest.approx(base.fit(X[:6], y[:6]).predict_proba(X))


def test_co_training_adds_each_views_quota_in_the_labels_own_ratio():
    X, y, _ = documents(labelled=0)
    y[[0, 2, 4, 1]] = [0, 0, 0, 1]

    shared = learn.CoTraining(views=VIEWS, max_iter=5).fit(X, y).transductions_
    first, second = (
        learn.CoTraining(views=VIEWS, max_iter=5, separate=True).fit(X, y).transductions_
    )

    assert np.bincount(shared[0] + 1).tolist() == [356, 3 + 30, 1 + 10]
    assert np.bincount(first + 1).tolist() == [376, 3 + 15, 1 + 5]
    assert np.flatnonzero((first >= 0) & (second >= 0)).tolist() == [0, 1, 2, 4]


def test_an_empty_view_has_no_say():
    X, y, _ = documents()
    learner, row = learn.CoTraining(views=VIEWS).fit(X, y), X[[9]].toarray()
    row[:, 40:] = 0

    assert learner.predict_proba(row) == pytest.approx(
        learner.estimators_[0].predict_proba(row[:, :40])
    )


@given(st.integers(2, 50), st.integers(0, 9))
def test_a_random_split_is_a_repeatable_partition(features, seed):
    first, second = random_split(features, seed)

    assert sorted([*first, *second]) == list(range(features))
    assert len(first) - len(second) in (0, 1)
    assert first.tolist() == random_split(features, seed)[0].tolist()


def test_agreement_never_falls_in_a_turn():
    turns = learn.AgreementCoTraining(views=VIEWS).fit(*documents()[:2]).agreements_

    assert all(after >= before for before, after in turns)
    assert any(after > before for before, after in turns)


@pytest.mark.parametrize("seed", range(6))
def test_each_greedy_step_is_the_best_by_brute_force(seed):
    X, y, _ = documents(size=60, seed=seed)
    views = [slice(8), slice(40, 48)]
    start, step = (learn.GreedyAgreement(views=views, first_rules=1) for _ in range(2))
    start.set_params(max_iter=0).fit(X, y)
    step.set_params(max_iter=1).fit(X, y)
    own, other = ((X[:, view] > 0).toarray() for view in views)
    theirs = greedy_agreement.winners(other @ start.rules_[1])

    def cost(rules):
        ours = greedy_agreement.winners(own @ rules)
        both = (ours >= 0) & (theirs >= 0)
        delta, total = np.sum(ours[both] != theirs[both]) / max(both.sum(), 1), 0
        for answers in (ours, theirs):
            given = answers[answers >= 0]
            mu = min(given.mean(), 1 - given.mean())
            total += delta / (mu - delta) * len(given) + 60 - len(given) if mu > delta else np.inf
        return total / 2

    options = [start.rules_[0] + np.outer(*pair) for pair in product(np.eye(8), np.eye(2))]
    assert cost(step.rules_[0]) == pytest.approx(min(map(cost, [start.rules_[0], *options])))


def test_each_batch_that_goldman_zhou_accepts_raises_its_worth():
    worths = learn.GoldmanZhou().fit(*documents(size=600, labelled=80)[:2]).worths_

    assert max(map(len, worths)) > 1
    assert all(after > before for values in worths for before, after in pairwise(values))


@given(st.integers(0, 50), st.integers(0, 999), st.integers(1, 50), st.integers(1, 999))
def test_a_tri_training_lesson_is_larger_with_fewer_expected_errors(error, size, last_error, last):
    taken = lesson_size(error / 100, size, last_error / 100, last)

    assert taken == 0 or (last <= taken <= size and error * taken < last_error * last)


@given(st.integers(0, 99), st.sampled_from([0.01, 0.3, 1.0]))
def test_em_never_lowers_its_objective(seed, weight):
    learner = learn.NaiveBayesEM(unlabelled_weight=weight).fit(*documents(60, seed=seed)[:2])

    assert (np.diff(learner.objectives_) > -1e-8).all()


def test_co_em_with_identical_views_is_em():
    X, y, _ = documents()

    co_em = learn.CoEM(views=[slice(80), slice(80)], max_iter=2).fit(X, y)

    for model, steps in zip(co_em.models_, (4, 3), strict=True):
        em = learn.NaiveBayesEM(max_iter=steps).fit(X, y)
        assert model.log_words == pytest.approx(em.model_.log_words)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_without_unlabelled_rows_a_gaussian_is_its_classs_mean_and_covariance(kind):
    X, y = make_blobs(40, centers=2, random_state=0)
    full, tied, diagonal = (
        learn.GaussianMixtureEM(covariance=name).fit(kind(X), y)
        for name in ("full", "tied", "diagonal")
    )
    covariances = np.array([np.cov(X[y == n].T, bias=True) + 1e-6 * np.eye(2) for n in (0, 1)])

    assert full.means_[1] == pytest.approx(X[y == 1].mean(axis=0))
    assert full.covariances_ == pytest.approx(covariances)
    assert tied.covariances_[0] == pytest.approx(covariances.mean(axis=0))
    assert diagonal.predict_proba(kind(X)) == pytest.approx(
        GaussianNB().fit(X, y).predict_proba(X), abs=1e-4
    )


def test_s3vm_has_the_right_gradient_and_keeps_its_balance():
    chance = np.random.default_rng(0)
    X, y = chance.normal(size=(30, 3)), np.r_[0, 0, 0, 1, np.full(26, -1)]
    arguments = (X, X[4:].mean(axis=0), y == -1, 2.0 * y[:4, None] - 1, 1.0, 0.5)
    point = chance.normal(size=3)
    sides = [
        [s3vm.objective(point + sign * step, *arguments)[0] for sign in (1, -1)]
        for step in 1e-6 * np.eye(3)
    ]

    assert s3vm.objective(point, *arguments)[1] == pytest.approx(np.array(sides) @ [1, -1] / 2e-6)
    assert learn.S3VM().fit(X, y).decision_function(X[4:]).mean() == pytest.approx(2 * 0.25 - 1)


def test_dualist_with_no_documents_gives_a_labelled_word_its_pseudo_count():
    learner = learn.Dualist().fit(np.zeros((1, 10)), [-1], words={"a": [0, 1], "b": [2]})

    assert np.exp(learner.model_.log_words[[0, 2], [0, 1]]) == pytest.approx([51 / 110, 51 / 60])


def test_dualist_asks_about_the_least_sure_document_and_the_most_telling_words():
    # The words are puck, bat, ice, pitch and the.
    X = np.array([[1, 0, 1, 0, 1]] * 5 + [[0, 1, 0, 1, 1]] * 5 + [[0, 0, 0, 0, 1]])
    y = [-1] * 11

    asked = learn.Dualist().fit(X, y, words={"hockey": [0], "baseball": [1]}).queries(X, y, most=2)

    assert asked.rows[0] == 10
    assert {label: list(words) for label, words in asked.words.items()} == {
        "hockey": [2, 4],
        "baseball": [3, 4],
    }


def test_a_clear_winner_takes_its_discourse_and_a_conflict_empties_it():
    answers = np.array([[0.99, 0.01], [0.2, 0.8], [0.9, 0.1], [0.1, 0.9], [0.6, 0.4]])

    pooled = one_sense(answers, np.array([0, 0, 1, 1, 2]), conflicts_abstain=True)

    assert pooled[:, 0] == pytest.approx([0.198 / 0.206, 0.198 / 0.206, 0, 0, 0.6])


def test_walk_probabilities_for_four_equal_edges_and_for_one():
    star = np.zeros((5, 5))
    star[0, 1:] = star[1:, 0] = 1

    seeds, others = (
        walk_probabilities(sparse.csr_array(star), np.full(5, n)) for n in (True, False)
    )

    assert seeds[:, 0] == pytest.approx([2**0.5 - 1, 2 - 2**0.5, 0])
    assert others[:, 0] == pytest.approx([0.5, 0, 0.5])
    assert seeds[:, 1] == pytest.approx([0.01, 0.99, 0])


@pytest.mark.parametrize("rounds", [None, 3000])
@pytest.mark.parametrize("name", ["HarmonicPropagation", "Adsorption", "ModifiedAdsorption"])
def test_each_graph_method_reaches_its_closed_form_and_leaves_islands_unlabelled(name, rounds):
    chance = np.random.default_rng(0)
    W = np.triu(chance.random((12, 12)) * (chance.random((12, 12)) < 0.5), 1) + np.eye(12, k=1)
    W, y = W + W.T, np.r_[0, 1, 2, np.full(9, -1)]
    Y, identity, degrees = (y[:, None] == np.arange(3)) * 1.0, np.eye(12), np.diag(W.sum(axis=1))
    go_on, inject, _ = map(np.diag, walk_probabilities(sparse.csr_array(W), y >= 0))
    A = go_on @ W + W @ go_on
    closed = {
        "HarmonicPropagation": np.r_[Y[:3], np.linalg.solve((degrees - W)[3:, 3:], W[3:, :3])],
        "Adsorption": np.linalg.solve(identity - go_on @ np.linalg.solve(degrees, W), inject @ Y),
        "ModifiedAdsorption": np.linalg.solve(
            inject + 0.01 * (np.diag(A.sum(axis=1)) - A + identity), inject @ Y
        ),
    }
    with_islands = sparse.block_diag([sparse.csr_array(W), [[0, 1], [1, 0]], [[0]]], format="csr")

    learner = getattr(learn, name)(metric="precomputed", rounds=rounds)
    learner.fit(with_islands, np.r_[y, -1, -1, -1])

    assert learner.scores_[:12] == pytest.approx(closed[name], abs=1e-6)
    assert learner.transduction_[[0, 1, 2, 12, 13, 14]].tolist() == [0, 1, 2, -1, -1, -1]
    assert learner.predict(np.eye(15)[[1, 13]]).tolist() == [1, -1]


def test_a_node_far_from_every_seed_takes_the_nearest():
    path = sparse.diags_array([np.ones(399)] * 2, offsets=[-1, 1])

    learner = learn.Adsorption(metric="precomputed").fit(path, np.r_[0, 1, np.full(398, -1)])

    assert set(learner.transduction_[1:]) == {1}
