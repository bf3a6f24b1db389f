"""Fitting the CRF: first to pseudo-labels on a sample of the corpus, and from there to any gold."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from sqlite_utils import Database

from bootie.errors import count
from bootie.labels import Coupling
from bootie.learn.crf import CRF, Weights
from bootie.learn.similarity import unit
from bootie.models.language_model import LanguageModel
from bootie.readers.gold import Gold
from bootie.store import texts
from bootie.tagging.features import PIECE_VIEWS, Features
from bootie.tagging.scheme import OUTSIDE, Scheme
from bootie.tagging.trained import Decoding, decode
from bootie.text.hashes import among, phrase_hash
from bootie.text.parsed import Flag, Parsed
from bootie.text.sentences import plain_tokens
from bootie.text.spans import Spans, previous
from bootie.text.tokens import Tokens

MOST_TOKENS = 500_000
BLOCK_TOKENS = 3000
OWN_L2, GOLD_L2, FINE_TUNING_L2 = 3.0, 0.3, 1.0
ITERATIONS = 30
ENTROPY_WEIGHT = 0.4
SELF_TRAIN_FROM = 0.8
SMOOTHING = 5
# For a word's own pieces, and for its neighbours': how many dimensions, and of what length.
OWN_VECTORS, NEIGHBOUR_VECTORS = (192, 4.0), (64, 2.0)

logger = logging.getLogger(__name__)


class TrainingText:
    def __init__(self, db: Database, corpus: Tokens, gold: Sequence[Gold]) -> None:
        #: Which of the corpus's tokens are here.
        self.sampled = _sample(db, corpus)
        self._place = self.sampled.cumsum() - 1
        document = corpus.parsed.document
        numbers = list(dict.fromkeys(document[self.sampled].tolist()))
        # Cut again, so that training sees the sentences that tagging will, and not the parser's.
        whole = plain_tokens((number, texts.document(db, number)[1]) for number in numbers).parsed
        kept = among(_places(whole), _places(corpus.parsed)[self.sampled])
        flags = whole.flags | ~previous(kept) * np.uint8(Flag.OPENS_SENTENCE)

        self._first_gold = document.max(initial=0) + 1
        labelled = plain_tokens(enumerate((each.text for each in gold), self._first_gold)).parsed
        self.tokens = Tokens(Parsed.joined([replace(whole, flags=flags).where(kept), labelled]))
        self.is_gold = self.tokens.parsed.document >= self._first_gold

    def from_corpus(self, spans: Spans) -> Spans:
        return Spans(self._place[spans.start], self._place[spans.end - 1] + 1)

    def from_gold(self, places: Sequence[Sequence[int]]) -> tuple[Spans, np.ndarray]:
        """Find the tokens under each document number, start and end, and say which fit exactly."""
        document, start, end = np.array(places, np.int64).reshape(-1, 3).T
        document = (document + self._first_gold) << 32
        gold = np.flatnonzero(self.is_gold)
        starts, ends = (
            self.tokens.parsed.document[gold].astype(np.int64) << 32 | edge
            for edge in self.tokens.characters(Spans(gold, gold + 1))
        )
        first = np.searchsorted(ends, document | start, side="right")
        after = np.maximum(np.searchsorted(starts, document | end), first)
        fits = np.isin(document | start, starts) & np.isin(document | end, ends)
        before = len(self.tokens) - len(gold)
        return Spans(before + first, before + after), fits

    def lengths(self, mentions: Spans) -> np.ndarray:
        """Return the sentences' lengths, having joined any two that a mention runs across."""
        inner = Spans(mentions.start + 1, mentions.end).cover(len(self.tokens))
        return np.diff(np.flatnonzero(self.tokens.opens_sentence & ~inner), append=len(self.tokens))


def _places(parsed: Parsed) -> np.ndarray:
    return parsed.document.astype(np.int64) << 32 | parsed.offset


def _sample(db: Database, corpus: Tokens) -> np.ndarray:
    """Draw stretches of sentences. Their documents' digests are the random numbers."""
    if len(corpus) <= MOST_TOKENS:
        return np.ones(len(corpus), bool)
    document = corpus.parsed.document[corpus.sentences.start].astype(np.int64)
    _, first, number = np.unique(document, return_index=True, return_inverse=True)
    place = corpus.sentences.start - corpus.sentences.start[first][number]
    blocks, block = np.unique(document << 32 | place // BLOCK_TOKENS, return_inverse=True)
    digests = texts.digests(db)
    draws = [phrase_hash([f"{digests[code >> 32]} {code % 2**32}"]) for code in blocks.tolist()]
    order = np.argsort(np.array(draws, np.uint64), kind="stable")
    sizes = np.bincount(block, corpus.sentences.length)[order]
    return np.isin(block, order[sizes.cumsum() <= MOST_TOKENS])[corpus.sentence]


def gold_evidence(
    text: TrainingText, gold: list[Gold], labels: list[str], coupling: Coupling
) -> tuple[np.ndarray, Spans, np.ndarray]:
    """Say which tags fit each token, and return the spans that were used and their labels."""
    scheme, size = Scheme(len(labels)), len(text.tokens)
    listed = [(number, *span) for number, document in enumerate(gold) for span in document.spans]
    spans, fits = text.from_gold([span[:3] for span in listed])
    used = np.flatnonzero(fits)
    used = used[spans.where(used).best_apart(spans.length[used])]
    if overlapping := int(fits.sum()) - len(used):
        logger.warning(f"Left out {count(overlapping, 'gold span')} that longer ones overlap.")
    numbers = np.array([labels.index(listed[index][3]) for index in used])

    # The gold is silent about the labels that it never uses, unless they lie within its own.
    named = {span[3] for span in listed}
    covered = named.union(*map(coupling.within, named))
    may_be_outside = np.array([True, *(label not in covered for label in labels)])
    evidence = np.ones((size, scheme.size), bool)
    evidence[text.is_gold] = may_be_outside[scheme.label]
    unknown = [(number, *place) for number, each in enumerate(gold) for place in each.unknown]
    evidence[Spans.joined(spans.where(~fits), text.from_gold(unknown)[0]).cover(size)] = True

    mentions = spans.where(used)
    evidence[mentions.cover(size)] = False
    for number, label in enumerate(labels):
        outer = (
            [number]
            if label in named
            else [labels.index(x) for x in coupling.above(label) if x in named]
        )
        chosen = mentions.where(np.isin(numbers, outer))
        evidence[scheme.tags(chosen, np.full(chosen.size, number))] = True
    return evidence, mentions, numbers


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
