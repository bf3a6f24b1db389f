"""Fitting the CRF: first to the project's own labels, and from there to any gold."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from bootie.corpus.language_model import LanguageModel
from bootie.learn.crf import CRF, Weights
from bootie.learn.similarity import unit
from bootie.tagging.features import PIECE_VIEWS, Features
from bootie.tagging.scheme import OUTSIDE, Scheme
from bootie.tagging.trained import Decoding, decode
from bootie.training.text import TrainingText

OWN_L2, GOLD_L2, FINE_TUNING_L2 = 3.0, 0.3, 1.0
ITERATIONS = 30
ENTROPY_WEIGHT = 0.4
SELF_TRAIN_FROM = 0.8
SMOOTHING = 5
# For a word's own pieces, and for its neighbours': how many dimensions, and of what length.
OWN_VECTORS, NEIGHBOUR_VECTORS = (192, 4.0), (64, 2.0)


class Student:
    def __init__(self, text: TrainingText, labels: int, model: LanguageModel | None) -> None:
        self.text, self.scheme = text, Scheme(labels)
        self.features = Features.learned(text.tokens, model.tokenizer.to_str() if model else None)
        self._basis = _basis(self.features, model)
        self._rows = aslinearoperator(self.features.matrix(text.tokens)) @ self._basis
        self.weights: Weights | None = None

    def learn_own(self, evidence: np.ndarray, lengths: np.ndarray) -> None:
        """Learn from partial labels, then fill in the open ones that are now sure, and go on."""
        crf = self._crf(OWN_L2).fit(self._rows, evidence, lengths)
        self.weights = crf.weights_
        decoding = self.decode(lengths, evidence)
        is_sure = (decoding.certainty >= SELF_TRAIN_FROM) & ~self.text.is_gold
        # Only mentions: the tagger is too ready to find none, and would teach itself to be more so.
        is_sure &= decoding.tags != OUTSIDE
        filled = evidence.copy()
        filled[is_sure] = np.eye(self.scheme.size)[decoding.tags[is_sure]]
        crf.set_params(max_iter=ITERATIONS // 2)
        self.weights = crf.fit(self._rows, filled, lengths).weights_

    def learn_gold(self, evidence: np.ndarray, lengths: np.ndarray, entropy_weight: float) -> None:
        """Learn from gold, staying near what is learned. The corpus is the unlabelled text."""
        crf = self._crf(FINE_TUNING_L2 if self.weights else GOLD_L2)
        crf.set_params(entropy_weight=entropy_weight, max_iter=2 * ITERATIONS)
        shares = self._shares(evidence, lengths) if self.weights else None
        crf.fit(self._rows, evidence, lengths, prior=self.weights, tag_shares=shares)
        self.weights = crf.weights_

    def decode(self, lengths: np.ndarray, evidence: np.ndarray) -> Decoding:
        assert self.weights
        emissions = self._rows @ self.weights.features.astype(np.float32) @ self.scheme.traits.T
        with np.errstate(divide="ignore"):
            emissions = emissions + np.log(evidence, dtype=float)
        return decode(self.text.tokens, lengths, self.scheme, emissions, self.weights.transitions)

    def folded(self) -> Weights:
        """Return weights for the features' own columns, so that tagging needs no vectors."""
        assert self.weights
        return self.weights._replace(
            features=self._basis @ self.weights.features.astype(np.float32)
        )

    def _crf(self, l2: float) -> CRF:
        allowed, traits = self.scheme.allowed, self.scheme.traits
        return CRF(l2=l2, allowed=allowed, traits=traits, max_iter=ITERATIONS, warm_start=True)

    def _shares(self, evidence: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Estimate the tags' shares of the corpus.

        A few gold documents are seldom typical. So take the tagger's own shares, corrected by how
        far its counts in those documents are out.
        """
        size, is_gold = self.scheme.size, self.text.is_gold
        own = self.decode(lengths, np.ones_like(evidence)).tags
        true = self.decode(lengths, evidence).tags
        true_in_gold, own_in_gold, own_in_corpus = (
            np.bincount(tags, minlength=size) * is_gold.sum() / max(len(tags), 1) + SMOOTHING
            for tags in (true[is_gold], own[is_gold], own[~is_gold])
        )
        # Smoothed so that a tag that the tagger never gives keeps its share of the gold.
        counts = np.maximum(own_in_corpus * true_in_gold / own_in_gold - SMOOTHING, 0.1)
        # Correct only what chance cannot explain. For a new label, the gold is all there is.
        gap, label = (true_in_gold - own_in_gold) ** 2, self.scheme.label
        trust = gap / (gap + 4 * (true_in_gold + own_in_gold))
        trust[~np.isin(label, label[own])] = 1
        counts = trust * counts + (1 - trust) * (own_in_corpus - SMOOTHING)
        return counts / counts.sum()


def _basis(features: Features, model: LanguageModel | None) -> LinearOperator:
    """Make each word piece's weights a linear function of its vector, seen in training or not."""
    blocks = [sparse.eye_array(features.hashed, dtype=np.float32, format="csr")]
    if model:
        sizes = [NEIGHBOUR_VECTORS if step else OWN_VECTORS for step in PIECE_VIEWS]
        blocks += [length * unit(model.piece_vectors[:, :size]) for size, length in sizes]

    def times(matrices: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
        parts = np.split(weights, np.cumsum([matrix.shape[1] for matrix in matrices])[:-1])
        return np.concatenate([matrix @ part for matrix, part in zip(matrices, parts, strict=True)])

    forward, back = partial(times, blocks), partial(times, [block.T for block in blocks])
    shape = tuple(np.sum([block.shape for block in blocks], axis=0))
    return LinearOperator(shape, forward, back, forward, np.float32, back)
