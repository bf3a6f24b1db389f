"""Which label each name has in each document, by self-training.

Capitals show that a name is a mention of something, so the question is only which label, or none.
The loop cannot answer it for most names, as they occur once or twice. Here two views are fitted to
the present beliefs, each leaving out the name that it judges, and then the beliefs to the views.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.decomposition import PCA

from bootie.corpus.parsed import Pos
from bootie.learn.left_out import left_out_lifts, left_out_ridge
from bootie.learn.similarity import unit
from bootie.tasks.forms import Forms

ROUNDS = 8
DIMENSIONS = 96
GIVEN_WEIGHT = 30
# What each source of evidence counts for, in log-odds.
LIKE_THE_CORE, LOOP_SCORE, KIND, CONTEXT, FULL_NAME, GIVEN = 2.0, 0.5, 8.0, 1.0, 2.0, 10.0
# The first examples of "none" have less than this score, and likeness to any label's core.
NONE_SCORE, NONE_LIKENESS = 0.1, 0.4
# The loop has seen enough of a name such as "August" for even a middling score to tell against it.
SEVERAL_DOCUMENTS, NONE_SCORE_IF_WIDESPREAD = 3, 0.5
# A name that is this like a label's core, where its usual term is 1, may as well have none.
EVEN_LIKENESS = 0.6


@dataclass(frozen=True)
class Known:
    """What is known beforehand. Each array is items by labels."""

    probability: np.ndarray
    core: np.ndarray
    given: np.ndarray
    barred: np.ndarray


class NameJudge:
    def __init__(self, forms: Forms, mentions: np.ndarray) -> None:
        """Take some of the task's spans, and group them by name and document."""
        task = self._task = forms.task
        self._mentions = mentions
        self.items, name = np.unique(task.item[mentions], return_inverse=True)
        self._document = task.tokens.parsed.document[task.spans.start[mentions]].astype(np.int64)
        groups, self._group = np.unique(name << 32 | self._document, return_inverse=True)
        self._name = groups >> 32

        group_of = np.full(task.spans.size, len(groups))
        group_of[mentions] = self._group
        self._patterns = task.patterns.grouped(group_of, len(groups) + 1)[:-1].sign()
        places = self._name, np.arange(len(groups))
        self._groups_of = sparse.csr_array((np.ones(len(groups), np.float32), places))
        is_adjective = task.tokens.pos_in(Pos.ADJ)[task.spans.end - 1]
        self._adjectival = forms.share(is_adjective)[self.items]

    def probabilities(self, known: Known, vectors: np.ndarray) -> np.ndarray:
        """Return each mention's probability of each label, given a vector for each of `items`."""
        vectors = unit(unit(vectors) - unit(vectors).mean(axis=0))
        prior, first = self._first_beliefs(known, vectors)
        is_given = known.given.any(axis=1)
        floor = first.any(axis=1) * np.where(is_given, GIVEN_WEIGHT, 1)
        kinds = PCA(min(DIMENSIONS, *vectors.shape), svd_solver="full").fit_transform(vectors)
        name_patterns = (self._groups_of @ self._patterns).sign()
        short, full = self._short_and_full_names()

        beliefs, weights = first, floor
        for round_ in range(1, ROUNDS + 1):
            # A large label counts for more than a small one, but not in proportion.
            balanced = weights * (beliefs @ (beliefs.T @ weights + 1) ** -0.5)
            balanced *= weights.sum() / balanced.sum()
            scores = (prior + KIND * left_out_ridge(kinds, beliefs, balanced))[self._name]
            members = beliefs * balanced[:, None]
            scores += CONTEXT * left_out_lifts(self._patterns, self._name, name_patterns, members)
            scores[short] += FULL_NAME * np.log(softmax(scores[full], axis=1) + 0.02)
            by_group = softmax(scores, axis=1)
            beliefs = self._groups_of @ by_group / self._groups_of.sum(axis=1)[:, None]
            beliefs[is_given] = first[is_given]
            weights = np.maximum(floor, beliefs.max(axis=1) ** 2 * min(1, round_ / 4))
        return by_group[self._group, :-1]

    def _first_beliefs(self, known: Known, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each name's fixed log-odds and first labels, with a last column for none."""
        core, given = (marks / marks.sum(axis=0).clip(1) for marks in (known.core, known.given))
        likeness = vectors @ unit((given + 0.5 * core).T @ vectors).T
        # Countries are more alike than organisations, so each label has its own scale.
        usual = [
            np.median(row[c]) if c.any() else 1
            for row, c in zip(likeness.T, known.core.T, strict=True)
        ]
        likeness /= np.maximum(usual, 0.2)
        # "French" is no place, unless the label's own terms are adjectives too.
        is_unlike = (self._adjectival[:, None] > 0.5) & (self._adjectival @ core < 0.1)
        barred = (known.barred | is_unlike) & ~known.given

        is_widespread = self._groups_of.sum(axis=1) >= SEVERAL_DOCUMENTS
        least_score = np.where(is_widespread, NONE_SCORE_IF_WIDESPREAD, NONE_SCORE)[:, None]
        is_remote = (known.probability < least_score) & (likeness < NONE_LIKENESS)
        is_none = (is_remote.all(axis=1) | barred.all(axis=1)) & ~known.core.any(axis=1)
        by_label = LIKE_THE_CORE * likeness + LOOP_SCORE * np.log(known.probability + 0.02)
        by_label = np.where(barred, -np.inf, by_label + GIVEN * known.given)
        rest = 0.3 * np.maximum(1 - known.probability.sum(axis=1), 0.05)
        for_none = LIKE_THE_CORE * EVEN_LIKENESS + LOOP_SCORE * np.log(rest + 0.02)
        return np.c_[by_label, for_none], np.c_[known.core, is_none].astype(np.float32)

    def _short_and_full_names(self) -> tuple[np.ndarray, np.ndarray]:
        """Pair the group of "Lovelace" with that of the first "Ada Lovelace" in its document."""
        tokens, spans = self._task.tokens, self._task.spans.where(self._mentions)
        last_word = tokens.word_in_document[spans.end - 1]
        is_full = spans.total(tokens.after_space) - tokens.after_space[spans.start] > 0
        words, first = np.unique(last_word[is_full], return_index=True)
        is_short = (spans.length == 1) & np.isin(last_word, words)
        full = self._group[is_full][first][np.searchsorted(words, last_word[is_short])]
        return self._group[is_short], full
