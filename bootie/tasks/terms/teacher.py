"""Pseudo-labels for the corpus, from which the tagger learns: some sure, and some left open."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, logit, softmax
from sklearn.decomposition import PCA

from bootie.learn.lift import left_out_lifts, left_out_ridge
from bootie.learn.similarity import unit
from bootie.loop.iteration import Quota, permitted
from bootie.loop.lexicon import Embed, Lexicon, Status, known
from bootie.models.language_model import LanguageModel
from bootie.tagging.scheme import OUTSIDE, Scheme
from bootie.tasks.terms.agreement import Agreement
from bootie.tasks.terms.features import Forms
from bootie.tasks.terms.lexicon import LoadedTerms
from bootie.tasks.terms.methods import GROWTH
from bootie.text.candidates import ONE_KIND
from bootie.text.parsed import Pos
from bootie.text.spans import Spans, lies_within

CORE_TERMS = 200
MOST_ROUNDS = 30
# Growth has ended when a round adds less than this share to the labels that still need it.
LEAST_GROWTH = 0.02
NEWCOMERS_SCORED = 1000
# A span is a mention above the second probability, none below the first, and between them unknown.
NAME_BAND, PHRASE_BAND = (0.3, 0.7), (0.15, 0.35)
LEAST_NAMES = 20
# What each cue adds to the log-odds of a phrase that the loop has not taken.
PASSED_OVER, SAME_HEAD = -1.0, 3.0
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


class Grown(NamedTuple):
    """Each array is labels by items, but for the last."""

    probability: np.ndarray
    core: np.ndarray  # The given terms and the earliest found, which are the surest.
    takes_names: np.ndarray


def grow(loaded: LoadedTerms, lexicon: Lexicon, method: Agreement) -> Grown:
    corpus, core = loaded.corpus, lexicon.items == Status.GIVEN

    def add_to_core(label: int, item: int) -> None:
        core[label, item] |= core[label].sum() < CORE_TERMS

    for item in loaded.held_terms():
        for label in np.flatnonzero(lexicon.members[:, item]).tolist():
            add_to_core(label, item)
    is_name = method.scorer.views(corpus).forms.is_name
    for _ in range(MOST_ROUNDS):
        most = 2 * Quota(10, GROWTH).given(lexicon.most_promoted)
        proposal, _ = permitted(corpus, lexicon, method.propose(corpus, lexicon, most))
        before, lexicon = lexicon.members.sum(axis=1), lexicon.after(corpus, proposal)
        for choice in proposal.items:
            add_to_core(choice.label, choice.index_)
        takes_names = (core & is_name).sum(axis=1) > ONE_KIND * core.sum(axis=1)
        # Names are judged again from the core alone, so a label of names can stop there.
        is_done = takes_names & (core.sum(axis=1) >= CORE_TERMS)
        if (is_done | (lexicon.members.sum(axis=1) <= (1 + LEAST_GROWTH) * before)).all():
            break
    probability = method.scorer.score(corpus, lexicon, NEWCOMERS_SCORED).probability
    return Grown(probability, core, takes_names)


class PseudoLabels(NamedTuple):
    """Some of the corpus's tokens, as mentions that do not overlap and stretches in doubt."""

    mentions: Spans
    probabilities: np.ndarray  # Mentions by labels.
    unknown: Spans

    @property
    def labels(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    def evidence(self, scheme: Scheme, size: int) -> np.ndarray:
        """Say how well each tag fits each token."""
        evidence = np.zeros((size, scheme.size), np.float32)
        evidence[:, OUTSIDE] = 1
        evidence[self.unknown.cover(size)] = 1
        span, at = self.mentions.positions()
        evidence[at] = 0
        # A mention's tokens share its odds between them.
        odds = self.probabilities / self.probabilities.max(axis=1, keepdims=True)
        for label, column in enumerate(odds.T):
            _, tags = scheme.tags(self.mentions, np.full(self.mentions.size, label))
            evidence[at, tags] = (column ** (2 / self.mentions.length))[span]
        return evidence


def pseudo_labels_of(
    loaded: LoadedTerms,
    wanted: np.ndarray,
    model: LanguageModel | None,
) -> PseudoLabels:
    """Label the wanted tokens."""
    corpus, lexicon, method = loaded.corpus, loaded.lexicon(), Agreement(loaded.embed)
    grown, forms = grow(loaded, lexicon, method), method.scorer.views(corpus).forms
    is_wanted = corpus.is_mention & (corpus.spans.total(~wanted) == 0)
    by_item = _narrowest(lexicon, _by_string(forms, lexicon, grown))
    kinds_of = loaded.embed
    if model:
        by_item[:, _class_names(forms, grown, model) & ~known(lexicon.items)] = 0
        prefix = f"{model.version}: "
        kinds_of = partial(loaded.embeddings.cached, compute=model.kinds, prefix=prefix)
    probabilities = by_item.T[corpus.item] * is_wanted[:, None]

    names = np.flatnonzero(is_wanted & corpus.is_whole & corpus.occurrences.is_name)
    is_judged = np.zeros(corpus.spans.size, bool)
    if kinds_of and grown.takes_names.any() and len(set(corpus.item[names])) >= LEAST_NAMES:
        by_name = _by_name(forms, lexicon, grown, names, kinds_of)
        is_judged[names] = by_name.sum(axis=1) > probabilities[names][:, ~grown.takes_names].sum(1)
        # A label of names is for whole names, and for little else that it does not hold.
        is_part = lies_within(corpus.spans, corpus.spans.where(names))
        share = np.where(is_part, 0, np.where(known(lexicon.items)[corpus.item], 1, 0.5))
        probabilities[:, grown.takes_names] *= share[:, None]
        probabilities[np.ix_(names, grown.takes_names)] = by_name

    surety = np.where(is_judged, probabilities.sum(axis=1), probabilities.max(axis=1))
    low, high = np.where(is_judged[:, None], NAME_BAND, PHRASE_BAND).T
    sure = np.flatnonzero(surety > high)
    sure = sure[corpus.spans.where(sure).best_apart(corpus.spans.length[sure] + surety[sure] / 2)]
    return PseudoLabels(
        corpus.spans.where(sure), probabilities[sure], corpus.spans.where(surety > low)
    )


def _by_string(forms: Forms, lexicon: Lexicon, grown: Grown) -> np.ndarray:
    """Adjust the loop's probabilities, which are made for finding the best terms and not all."""
    tokens, best = forms.tokens, grown.probability.max(axis=0)
    # The loop takes common terms early, so one that it has passed over is likely to be "drug".
    usual = np.quantile(forms.frequency[grown.core.any(axis=0)], 0.9) if grown.core.any() else 1
    head, counted = tokens.word[forms.span.end - 1], forms.is_candidate
    with_head = np.bincount(head, best * counted)[head] - best * counted
    others = np.bincount(head, counted)[head] - counted
    odds = logit(grown.probability.clip(1e-6, 1 - 1e-4))
    odds += PASSED_OVER * np.log1p(forms.frequency / usual) * ~grown.core
    odds += SAME_HEAD * (with_head + 0.2) / (others + 2)

    probability = np.where(lexicon.members, np.maximum(expit(odds), 0.5), expit(odds))
    return np.where(lexicon.items == Status.GIVEN, 1, probability * ~_barred(lexicon))


def _class_names(forms: Forms, grown: Grown, model: LanguageModel) -> np.ndarray:
    """Mark the words for the labels themselves: "drug" stands where drugs do, but is none."""
    is_class = np.zeros(forms.corpus.size, bool)
    for core in grown.core[~grown.takes_names & grown.core.any(axis=1)]:
        for plural in model.class_names(forms.texts(np.flatnonzero(core))):
            for word in (plural, plural.removesuffix("s")):
                if (item := forms.corpus.find(word or plural)) is not None:
                    is_class[item] = True
    return is_class


def _by_name(
    forms: Forms,
    lexicon: Lexicon,
    grown: Grown,
    names: np.ndarray,
    kinds_of: Embed,
) -> np.ndarray:
    """Return the probability of each label of names, for each of some mentions."""
    judge, given = NameJudge(forms, names), lexicon.items == Status.GIVEN
    narrowed = [_narrowest(lexicon, marks) for marks in (grown.probability, grown.core, given)]
    probability, core, given, barred = (
        marks[np.ix_(grown.takes_names, judge.items)].T
        for marks in (*narrowed, _barred(lexicon, by_rivals=False))
    )
    vectors = kinds_of([text.lower() for text in forms.texts(judge.items)])
    return judge.probabilities(Known(probability, core > 0, given > 0, barred), vectors)


def _barred(lexicon: Lexicon, by_rivals: bool = True) -> np.ndarray:
    """Mark what the user has rejected, and perhaps what a rival holds."""
    rejected = lexicon.items == Status.REJECTED
    barred = rejected | lexicon.contains.T @ rejected
    return barred | lexicon.best_rival(lexicon.members) if by_rivals else barred


def _narrowest(lexicon: Lexicon, probability: np.ndarray) -> np.ndarray:
    """Leave to a label only what none of the labels within it takes."""
    within = [probability[inner].max(axis=0, initial=0) for inner in lexicon.contains]
    return probability * (1.0 - np.array(within))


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
        corpus = self._corpus = forms.corpus
        self._mentions = mentions
        self.items, name = np.unique(corpus.item[mentions], return_inverse=True)
        self._document = corpus.tokens.parsed.document[corpus.spans.start[mentions]].astype(
            np.int64
        )
        groups, self._group = np.unique(name << 32 | self._document, return_inverse=True)
        self._name = groups >> 32

        group_of = np.full(corpus.spans.size, len(groups))
        group_of[mentions] = self._group
        self._patterns = corpus.patterns.grouped(group_of, len(groups) + 1)[:-1].sign()
        places = self._name, np.arange(len(groups))
        self._groups_of = sparse.csr_array((np.ones(len(groups), np.float32), places))
        is_adjective = corpus.tokens.pos_in(Pos.ADJ)[corpus.spans.end - 1]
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
        tokens, spans = self._corpus.tokens, self._corpus.spans.where(self._mentions)
        last_word = tokens.word_in_document[spans.end - 1]
        is_full = spans.total(tokens.after_space) - tokens.after_space[spans.start] > 0
        words, first = np.unique(last_word[is_full], return_index=True)
        is_short = (spans.length == 1) & np.isin(last_word, words)
        full = self._group[is_full][first][np.searchsorted(words, last_word[is_short])]
        return self._group[is_short], full
