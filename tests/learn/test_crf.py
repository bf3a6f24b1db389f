from itertools import product

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import logsumexp, softmax
from sklearn.base import clone

from bootie.learn import CRF
from bootie.learn.chain import Lattice, Steps, best_path, constrained
from bootie.learn.crf import Objective
from bootie.tagging.scheme import Scheme
from bootie.text.spans import Spans

ALLOWED = np.array([[1, 1, 0], [1, 1, 1], [1, 0, 1]], bool)


def every_path(emissions, transitions, allowed):
    paths = np.array(list(product(range(3), repeat=len(emissions))))
    scores = emissions[np.arange(len(emissions)), paths].sum(axis=1)
    scores += transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    edged = np.pad(paths, ((0, 0), (1, 1)))
    kept = allowed[edged[:, :-1], edged[:, 1:]].all(axis=1)
    return paths[kept], scores[kept]


@given(st.lists(st.integers(1, 5), min_size=1, max_size=4), st.integers(0, 99), st.booleans())
def test_the_lattice_agrees_with_listing_every_path(lengths, seed, is_constrained):
    chance, allowed = np.random.default_rng(seed), ALLOWED | (not is_constrained)
    emissions, transitions = 3 * chance.normal(size=(sum(lengths), 3)), chance.normal(size=(3, 3))
    steps = Steps(np.array(lengths))
    scores = constrained(steps, emissions[steps.token], transitions, allowed)
    lattice = Lattice(steps, *scores)

    sequences = np.split(emissions, np.cumsum(lengths)[:-1])
    listed = [every_path(sequence, transitions, allowed) for sequence in sequences]
    marginals = [np.tensordot(softmax(s), np.eye(3)[paths], 1) for paths, s in listed]
    entropy = sum(logsumexp(s) - softmax(s) @ s for _, s in listed)
    best = np.concatenate([paths[s.argmax()] for paths, s in listed])
    assert lattice.log_partition == pytest.approx(sum(logsumexp(s) for _, s in listed))
    assert steps.by_token(lattice.marginals) == pytest.approx(np.concatenate(marginals))
    assert lattice.expected_cost(np.zeros(3))[0] == pytest.approx(entropy, abs=1e-9)
    assert steps.by_token(best_path(steps, *scores)).tolist() == best.tolist()


def test_two_free_tokens_of_three_tags_have_an_entropy_of_log_nine():
    lattice = Lattice(Steps(np.array([2])), np.zeros((2, 3)), np.zeros((3, 3)))

    assert lattice.expected_cost(np.zeros(3))[0] == pytest.approx(np.log(9))


@pytest.mark.parametrize("entropy_weight", [0, 2])
@pytest.mark.parametrize(
    "options", [{}, {"balance": 0}, {"allowed": ALLOWED, "traits": [[0, 0], [1, 0], [1, 1]]}]
)
def test_the_gradient_matches_central_differences(options, entropy_weight):
    chance = np.random.default_rng(0)
    # A labelled sequence, one with partial and soft labels, and three with none.
    evidence = np.ones((15, 3))
    evidence[:3], evidence[4], evidence[6] = np.eye(3), [0, 1, 1], [1, 0.3, 0.1]
    objective = Objective(CRF(**options), chance.normal(size=(15, 4)), evidence, [3, 4, 1, 2, 5])
    point = chance.normal(size=len(objective.prior.flat()))

    def at(flat):
        return objective(objective.prior.refilled(flat), entropy_weight)

    nudges = 1e-6 * np.eye(len(point))
    differences = [(at(point + nudge)[0] - at(point - nudge)[0]) / 2e-6 for nudge in nudges]
    assert at(point)[1] == pytest.approx(differences, abs=1e-6)


def test_blocks_do_not_change_the_objective(monkeypatch):
    chance = np.random.default_rng(2)
    X, evidence = chance.normal(size=(30, 4)), np.eye(3)[chance.integers(0, 3, 30)]
    evidence[3:7] = 1

    def at_random_weights():
        objective = Objective(CRF(), X, evidence, [3, 4, 1, 9, 2, 5, 6])
        weights = objective.prior.refilled(np.sin(np.arange(21.0)))
        return len(objective.labelled), np.r_[objective(weights, 1)]

    _, whole = at_random_weights()
    monkeypatch.setattr("bootie.learn.chain.BLOCK_TOKENS", 5)
    blocks, apart = at_random_weights()

    assert blocks == 5
    assert apart == pytest.approx(whole)


def test_the_supervised_fit_is_crfsuites():
    chance = np.random.default_rng(1)
    lengths = chance.integers(1, 9, 60)
    y = chance.integers(0, 3, lengths.sum())
    X = (chance.random((len(y), 9)) < 0.2 + 0.4 * (np.arange(9) % 3 == y[:, None])).astype(float)
    rows = [{str(column): 1.0 for column in np.flatnonzero(row)} for row in X]
    bounds = list(zip(lengths.cumsum() - lengths, lengths.cumsum(), strict=True))
    # crfsuite's penalty is c2 times the squares, with no half.
    settings = {"c2": 0.5, "feature.possible_states": 1, "feature.possible_transitions": 1}
    trainer = pycrfsuite.Trainer(params=settings | {"delta": 1e-9}, verbose=False)
    for start, end in bounds:
        trainer.append(rows[start:end], list(map(str, y[start:end])))
    trainer.train("model")
    theirs, marginals, tags = pycrfsuite.Tagger(), [], []
    theirs.open("model")
    for start, end in bounds:
        tags += map(int, theirs.tag(rows[start:end]))
        marginals += [[theirs.marginal(tag, at) for tag in "012"] for at in range(end - start)]

    ours = CRF(l2=1.0, tol=1e-12).fit(sparse.csr_array(X), y, lengths)

    assert ours.predict_proba(X, lengths) == pytest.approx(np.array(marginals), abs=1e-3)
    assert ours.predict(X, lengths).tolist() == tags


def test_entropy_carries_a_label_to_a_feature_that_only_unlabelled_text_has():
    # Features 2 and 3 are never labelled, but go with 0 and 1.
    X = np.array([[1, 0, 0, 0], [0, 1, 0, 0]] * 3 + [[1, 0, 1, 0], [0, 1, 0, 1]] * 20)
    y, lengths, unseen = [0, 1] * 3 + [-1] * 40, [1] * 46, np.eye(4)[2:]
    supervised = CRF()
    both = clone(supervised).set_params(entropy_weight=5)

    assert supervised.fit(X, y, lengths).predict_proba(unseen, [1, 1]) == pytest.approx(0.5)
    assert (both.fit(X, y, lengths).predict_proba(unseen, [1, 1]).diagonal() > 0.7).all()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("y", "lengths", "fault"),
    [([-1, -1], [2], "No token"), ([0, 1], [3], "add up"), ([0, 2], [2], "no allowed tagging")],
)
def test_what_cannot_be_fitted_is_refused(y, lengths, fault):
    with pytest.raises(ValueError, match=fault):
        CRF(allowed=ALLOWED).fit(np.eye(2), y, lengths)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4), st.integers(0, 2)), max_size=6))
def test_spans_become_allowed_tags_and_come_back(pieces):
    gap, length, labels = np.array(pieces, int).reshape(-1, 3).T
    end, scheme = (gap + length).cumsum(), Scheme(3)
    tags = np.zeros(end.max(initial=0) + 1, int)
    at, found = scheme.tags(Spans(end - length, end), labels)
    tags[at] = found

    spans, read = scheme.spans(tags)

    assert scheme.allowed[np.r_[0, tags[:-1]], tags].all()
    assert np.array_equal([*spans, read], [end - length, end, labels])
