"""The bagged maximum-entropy classifier that picks an attribute's sentences."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from bootie.attributes.features import COLUMNS, Pages
from bootie.attributes.matching import Matches

BAGS = 5
# An article gives as negatives its opening, which is the most like the positives, and a sample.
OPENING, SAMPLED = 3, 12
SHORTLIST = 3


class Shortlist(NamedTuple):
    sentences: np.ndarray
    probability: np.ndarray


class SentenceClassifier(NamedTuple):
    """The mean of the bags' log-odds, which is itself linear."""

    columns: np.ndarray
    weights: np.ndarray  # The last is the intercept.

    def shortlist(self, pages: Pages, articles: np.ndarray) -> Shortlist:
        """Return each article's likeliest few sentences."""
        sentences = pages.sentences.where(articles).positions()[1]
        weights = np.zeros(COLUMNS, np.float32)
        weights[self.columns] = self.weights[:-1]
        odds = pages.sentence_features[sentences] @ weights + self.weights[-1]
        best = first_few(pages.article[sentences], -odds, SHORTLIST)
        return Shortlist(sentences[best], expit(odds[best]))


def train_classifier(
    pages: Pages, matches: Matches, articles: np.ndarray
) -> tuple[SentenceClassifier, Shortlist]:
    """Also shortlist some articles' sentences, each by the bag that did not see its article."""
    tokens = pages.tokens
    positive = tokens.sentence[matches.stated.start]
    taught = pages.article[positive]
    sentences = pages.sentences.where(taught).positions()[1]
    negative = np.setdiff1d(sentences, np.r_[positive, tokens.sentence[matches.others.start]])
    is_opening = negative < pages.sentences.start[pages.article[negative]] + OPENING
    draw = np.random.default_rng(0).random(len(negative)) - is_opening
    rows = np.r_[positive, negative[first_few(pages.article[negative], draw, OPENING + SAMPLED)]]
    X, y = pages.sentence_features[rows], np.arange(len(rows)) < len(positive)
    columns, counts = np.unique(X.indices, return_counts=True)
    columns = columns[counts > 1]
    X = X[:, columns]

    bags = min(BAGS, len(taught))
    left_out_of = np.arange(len(pages.articles)) % bags
    left_out_of[taught] = np.arange(len(taught)) % bags
    members, shortlists = [], []
    for bag in range(bags):
        seen = np.flatnonzero(left_out_of[pages.article[rows]] != bag)
        members.append(_fitted(X[seen], y[seen]))
        unseen = articles[left_out_of[articles] == bag]
        shortlists.append(SentenceClassifier(columns, members[-1]).shortlist(pages, unseen))
    shortlist = Shortlist(*map(np.concatenate, zip(*shortlists, strict=True)))
    return SentenceClassifier(columns, np.mean(members, axis=0)), shortlist


def _fitted(X: sparse.csr_array, y: np.ndarray) -> np.ndarray:
    if y.all():  # Articles of one sentence have no negatives.
        return np.zeros(X.shape[1] + 1, np.float32)
    model = LogisticRegression(solver="newton-cg", tol=1e-3).fit(X, y)
    return np.r_[model.coef_[0], model.intercept_].astype(np.float32)


def first_few(group: np.ndarray, key: np.ndarray, most: int) -> np.ndarray:
    """Return the indices of each group's lowest keys, in their first order.

    >>> first_few(np.array([0, 0, 0, 1]), np.array([5, 9, 2, 7]), most=2).tolist()
    [0, 2, 3]
    """
    order = np.lexsort((key, group))
    rank = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return np.sort(order[rank < most])
