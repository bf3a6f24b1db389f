"""Formulas, against values worked by hand and against slower ways to the same answer."""

import numpy as np
import pytest
from scipy import sparse

from bootie.learn import yarowsky
from bootie.learn.lift import lift, shares


def test_lift_by_hand():
    # Three of five items have the feature, and two of those are the class.
    features = sparse.csr_array([[1.0], [1.0], [1.0], [0.0], [0.0]])
    members = np.array([[1.0, 1.0, 0, 0, 0]])

    found = lift(features, members, shares(features, np.ones((1, 5)), unseen=0))

    expected_by_chance = 2 * (3 - 1) / 5
    newcomer, member = (np.log((n + 0.3) / (expected_by_chance + 0.3)) for n in (2, 1))
    assert found.by_item[0] == pytest.approx([member, member, newcomer, 0, 0])


def test_a_feature_seen_once_fails_the_plain_threshold_but_passes_the_cautious():
    counts = totals = np.array([[1.0, 9.0]])

    assert yarowsky.plain_rules(counts, totals, 3)[0] == pytest.approx([0, 9.1 / 9.3])
    cautious = yarowsky.cautious_rules(counts, totals, 3, most=5)
    assert cautious[0] == pytest.approx([1.1 / 1.3, 9.1 / 9.3])


def test_cautious_rules_are_the_commonest_not_the_strongest():
    rules = yarowsky.cautious_rules(np.array([[20.0, 96]]), np.array([[20.0, 100]]), 2, most=1)

    assert rules[0] == pytest.approx([0, 96.1 / 100.2])


def test_the_strongest_matching_rule_decides_and_no_match_abstains():
    features = sparse.csr_array([[1, 1, 0], [0, 0, 1]])

    found = yarowsky.strongest(features, np.array([[0.96, 0.99, 0], [0.97, 0, 0]]))

    assert found.tolist() == [[0.99, 0], [0.97, 0]]
