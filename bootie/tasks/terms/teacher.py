"""Pseudo-labels for the corpus, from which the tagger learns: some sure, and some left open."""

from typing import NamedTuple

import numpy as np

from bootie.entries import DEFAULT_METHOD
from bootie.loop.lexicon import Status
from bootie.tagging.scheme import OUTSIDE, Scheme
from bootie.tasks.terms.agreement import probabilities
from bootie.tasks.terms.lexicon import LoadedTerms
from bootie.text.spans import Spans

# A span is a mention above the second probability, none below the first, and between them unknown.
UNKNOWN_FROM, MENTION_FROM = 0.12, 0.3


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


def pseudo_labels_of(loaded: LoadedTerms, wanted: np.ndarray) -> PseudoLabels:
    """Label the wanted tokens, by each mention's own context and by all of its string's."""
    terms, lexicon = loaded.scored(), loaded.lexicon(DEFAULT_METHOD)
    is_given, is_rejected = lexicon.items == Status.GIVEN, lexicon.items == Status.REJECTED
    by_string = probabilities(terms, lexicon)
    by_string = np.where(lexicon.members, np.maximum(by_string, 0.5), by_string)
    by_string *= ~(is_rejected | lexicon.contains.T @ is_rejected)
    kept = (by_string.max(axis=0) > 0)[terms.item] | is_given.any(axis=0)[terms.item]
    kept &= terms.originals.to_corpus(terms.spans).total(~wanted) == 0
    spans, item = terms.spans.where(kept), terms.item[kept]
    by_context = np.array([terms.chances(label, spans) for label in range(len(by_string))])
    chances = np.sqrt(by_string[:, item] * np.maximum(by_context, by_string[:, item] ** 3 / 2))
    chances = np.where(is_given[:, item], 1, chances * ~lexicon.best_rival(is_given)[:, item])
    # A label keeps only what none of the labels within it takes.
    chances *= 1 - np.array([chances[inner].max(axis=0, initial=0) for inner in lexicon.contains])

    spans, surety = terms.originals.to_corpus(spans), chances.max(axis=0)
    sure = np.flatnonzero(surety > MENTION_FROM)
    sure = sure[spans.where(sure).best_apart(surety[sure] * np.sqrt(spans.length[sure]))]
    copies = Spans.runs(wanted & ~loaded.tokens.is_original, loaded.tokens.opens_sentence)
    unknown = Spans.joined(spans.where(surety > UNKNOWN_FROM), copies)
    return PseudoLabels(spans.where(sure), chances.T[sure], unknown)
