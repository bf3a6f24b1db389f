"""An attribute's two learners: one shortlists sentences, and a CRF picks the value out of them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from bootie.learn.base import UNLABELLED
from bootie.learn.crf import CRF, Weights
from bootie.tagging.scheme import FIRST, INNER, LAST, ONLY, OUTSIDE, Scheme
from bootie.tasks.attributes.features import COLUMNS, Pages, column, present
from bootie.tasks.attributes.values import MOST_WORDS, Matches
from bootie.text.spans import Spans, previous

BAGS = 5
# An article gives as negatives its opening, which is the most like the positives, and a sample.
OPENING, SAMPLED = 3, 12
SHORTLIST = 3
SCHEME = Scheme(labels=1)
# A feature says whether a token opens a value, closes one, or is in one.
TRAITS = SCHEME.traits[:, :3]
# The classifier accepts a sentence from here up, and its probability is a feature, in these bands.
ACCEPTED, BANDS = 0.5, (0.02, 0.1, 0.3, 0.6)
# Fitting takes a step for each token of the longest sequence, so sentences are cut into pieces.
PIECE = 12
L2, ITERATIONS = 0.5, 40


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
    # As a column of ones the intercept is regularised too, as the negatives are only a sample.
    with_ones = sparse.hstack([X, np.ones((len(y), 1), np.float32)], format="csr")
    model = LogisticRegression(solver="newton-cg", tol=1e-3, fit_intercept=False)
    return model.fit(with_ones, y).coef_[0].astype(np.float32)


def first_few(group: np.ndarray, key: np.ndarray, most: int) -> np.ndarray:
    """Return the indices of each group's lowest keys, in their first order.

    >>> first_few(np.array([0, 0, 0, 1]), np.array([5, 9, 2, 7]), most=2).tolist()
    [0, 2, 3]
    """
    order = np.lexsort((key, group))
    rank = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return np.sort(order[rank < most])


class Extractor(NamedTuple):
    classifier: SentenceClassifier
    columns: np.ndarray
    weights: Weights

    def extract(self, pages: Pages, articles: np.ndarray) -> tuple[Spans, np.ndarray]:
        """Return the likeliest value in each article, and its probability."""
        shortlist = self.classifier.shortlist(pages, articles)
        sentences = pages.tokens.sentences.where(shortlist.sentences)
        at, features = _features(pages, shortlist)
        crf = _crf()
        crf.weights_ = self.weights
        marginals = crf.predict_proba(_matrix(features, self.columns), sentences.length)
        rows, probability = likeliest_spans(marginals)
        spans = Spans(at[rows.start], at[rows.end - 1] + 1)
        best = first_few(pages.tokens.parsed.document[spans.start], -probability, 1)
        return spans.where(best), probability[best]


def train_extractor(
    pages: Pages, matches: Matches, having: np.ndarray, lacking: np.ndarray, taken: Spans
) -> Extractor:
    """Learn from the articles `having` a value for the attribute.

    In those `lacking` one it is unknown, not absent. All that they teach is that it does not lie
    in what other attributes have `taken`.
    """
    tokens, articles = pages.tokens, np.union1d(having, lacking)
    classifier, shortlist = train_classifier(pages, matches, articles)
    positive = tokens.sentence[matches.stated.start]
    missed = np.setdiff1d(positive, shortlist.sentences)
    shortlist = Shortlist(
        np.r_[shortlist.sentences, missed], np.r_[shortlist.probability, np.zeros(len(missed))]
    )

    at, features = _features(pages, shortlist)
    # A sentence that is accepted but has no match may well give the value in other words.
    is_doubtful = (shortlist.probability >= ACCEPTED) & ~np.isin(shortlist.sentences, positive)
    is_doubtful |= np.isin(pages.article[shortlist.sentences], lacking)
    lengths = tokens.sentences.length[shortlist.sentences]
    is_unknown = np.repeat(is_doubtful, lengths) & ~np.isin(at, taken.positions()[1])
    y = np.where(is_unknown | np.isin(at, matches.others.positions()[1]), UNLABELLED, OUTSIDE)
    stated, tags = SCHEME.tags(matches.stated, np.zeros(matches.stated.size, int))
    order = np.argsort(at)
    y[order[np.searchsorted(at[order], stated)]] = tags

    pieces = _pieces(y, tokens.opens_sentence[at])
    rows = pieces.positions()[1]
    columns, counts = np.unique(features[rows], return_counts=True)
    columns = np.union1d(columns[counts > 2], features[y > OUTSIDE])
    crf = _crf().fit(_matrix(features[rows], columns), y[rows], pieces.length)
    weights = crf.weights_._replace(features=crf.weights_.features.astype(np.float32))
    return Extractor(classifier, columns, weights)


def likeliest_spans(marginals: np.ndarray) -> tuple[Spans, np.ndarray]:
    """Return the likeliest span from each token. A span is as likely as its least likely tag.

    >>> marginals = np.array([[.1, 0, .7, 0, .2], [.3, .1, 0, .6, 0], [.9, 0, 0, .1, 0]])
    >>> spans, probability = likeliest_spans(marginals)
    >>> int(spans.end[0]), float(probability[0])
    (2, 0.6)
    """
    start, tag = np.arange(len(marginals)), np.pad(marginals[:, 1:], [(0, MOST_WORDS), (0, 0)]).T
    by_length, so_far = [tag[ONLY, start]], tag[FIRST, start]
    for step in range(1, MOST_WORDS):
        by_length.append(np.minimum(so_far, tag[LAST, start + step]))
        so_far = np.minimum(so_far, tag[INNER, start + step])
    return Spans(start, start + 1 + np.argmax(by_length, axis=0)), np.max(by_length, axis=0)


def _crf() -> CRF:
    return CRF(l2=L2, allowed=SCHEME.allowed, traits=TRAITS, max_iter=ITERATIONS, tol=1e-4)


def _features(pages: Pages, shortlist: Shortlist) -> tuple[np.ndarray, np.ndarray]:
    """List the tokens of some sentences, with a row of columns for each."""
    sentence, at = pages.tokens.sentences.where(shortlist.sentences).positions()
    band = column(0, np.digitize(shortlist.probability, BANDS)[sentence])
    return at, np.column_stack([pages.token_features(at), band])


def _matrix(features: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
    place = np.full(COLUMNS, -1, np.int32)
    place[columns] = np.arange(len(columns))
    row = np.repeat(np.arange(len(features)), features.shape[1])
    return present(row, place[features].ravel(), (len(features), len(columns)))


def _pieces(y: np.ndarray, opens_sentence: np.ndarray) -> Spans:
    """Cut beside tokens that are known to be outside any value, and drop what is all unknown."""
    is_outside = y == OUTSIDE
    is_cut = is_outside & (np.arange(len(y)) % PIECE == 0) | is_outside & previous(y == UNLABELLED)
    is_cut |= (y == UNLABELLED) & previous(is_outside)
    pieces = Spans.runs(np.ones(len(y), bool), opens_sentence | is_cut)
    return pieces.where(pieces.total(y != UNLABELLED) > 0)
