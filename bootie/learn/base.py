"""What the semi-supervised classifiers have in common."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

UNLABELLED = -1

Matrix = Any  # An array or a sparse matrix.

type Columns = slice | Sequence[int] | np.ndarray


class SemiSupervised(ClassifierMixin, BaseEstimator):
    """A classifier whose `y` is -1 for the unlabelled rows.

    A subclass learns from class numbers in `_fit`, and answers in `_probabilities`. A row of
    zeros there is no answer, for which `predict` gives -1.
    """

    classes_: np.ndarray

    def fit(self, X: Matrix, y: Any) -> Self:
        X, y = self._checked(X, y)
        self._fit(X, self._numbered(y))
        return self

    def predict_proba(self, X: Matrix) -> np.ndarray:
        check_is_fitted(self)
        return self._probabilities(self._checked(X, reset=False))

    def predict(self, X: Matrix) -> np.ndarray:
        return self._named(self.predict_proba(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        # A model of counts takes no negative values, and does badly on points in a plane.
        tags.input_tags.positive_only = tags.classifier_tags.poor_score = self._needs_counts()
        return tags

    def _fit(self, X: Matrix, y: np.ndarray) -> None:
        raise NotImplementedError

    def _probabilities(self, X: Matrix) -> np.ndarray:
        raise NotImplementedError

    def _needs_counts(self) -> bool:
        return False

    def _checked(self, X: Matrix, y: Any = "no_validation", reset: bool = True) -> Any:
        types = [np.float64, np.float32]
        checked = validate_data(self, X, y, reset=reset, accept_sparse="csr", dtype=types)
        if get_tags(self).input_tags.positive_only:
            check_non_negative(checked[0] if reset else checked, type(self).__name__)
        return checked

    def _numbered(self, y: np.ndarray, more_classes: Sequence[Any] = ()) -> np.ndarray:
        # In a list of strings, numpy turns -1 into a string too.
        is_labelled = y != (str(UNLABELLED) if y.dtype.kind == "U" else UNLABELLED)
        if y.dtype.kind in "if" and set(y.tolist()) == {-1, 1} and not more_classes:
            warnings.warn("y is only -1 and 1, so -1 is taken as a class.", stacklevel=3)
            is_labelled[:] = True
        labels = np.array([*y[is_labelled], *more_classes])
        check_classification_targets(y[is_labelled] if is_labelled.any() else labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"The labels have {len(self.classes_)} class, and two are needed.")
        numbered = np.full(len(y), UNLABELLED)
        numbered[is_labelled] = numbers[: is_labelled.sum()]
        return numbered

    def _named(self, probabilities: np.ndarray) -> np.ndarray:
        labels, is_answered = self.classes_[probabilities.argmax(axis=1)], probabilities.any(axis=1)
        if not is_answered.all():
            labels = labels.astype(labels.dtype if labels.dtype.kind in "if" else object)
            labels[~is_answered] = UNLABELLED
        return labels

    def _one_hot(self, y: np.ndarray) -> np.ndarray:
        return (y[:, None] == np.arange(len(self.classes_))).astype(float)


class Wrapper(SemiSupervised):
    """One that teaches copies of a supervised `estimator`, by default multinomial naive Bayes."""

    estimator: BaseEstimator | None

    def _needs_counts(self) -> bool:
        return get_tags(self._base()).input_tags.positive_only

    def _base(self) -> BaseEstimator:
        return MultinomialNB() if self.estimator is None else self.estimator

    def _taught(self, X: Matrix, y: np.ndarray) -> BaseEstimator:
        """Fit a new copy to the rows that have labels."""
        rows = np.flatnonzero(y != UNLABELLED)
        return clone(self._base()).fit(X[rows], y[rows])


def log_probabilities(model: Any, X: Matrix) -> np.ndarray:
    """Keep apart the sure and the very sure, which both have a probability of 1."""
    if hasattr(model, "decision_function"):
        scores = model.decision_function(X)
        return log_softmax(np.c_[-scores, scores] / 2 if scores.ndim == 1 else scores, axis=1)
    if hasattr(model, "predict_joint_log_proba"):
        return model.predict_log_proba(X)
    return np.log(model.predict_proba(X) + 1e-12)


def has_features(X: Matrix) -> np.ndarray:
    return np.asarray(abs(X).sum(axis=1)).ravel() > 0


def views_of(views: Sequence[Columns] | None, features: int, random_state: Any) -> list[Columns]:
    """Return the two views that were given, or else halve the columns at random."""
    if views is not None and len(views) != 2:
        raise ValueError(f"There must be two views, not {len(views)}.")
    if views is None and features < 2:
        raise ValueError(f"Two views cannot be made of {features} feature(s).")
    return list(random_split(features, random_state) if views is None else views)


def random_split(features: int, random_state: Any = 0) -> list[np.ndarray]:
    """Halve the columns (Nigam and Ghani, 2000). It works where features repeat each other."""
    order = check_random_state(random_state).permutation(features)
    return [np.sort(half) for half in np.array_split(order, 2)]
