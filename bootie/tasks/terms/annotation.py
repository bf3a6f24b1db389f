"""What a tagger learns from: some text, and labels for it that may be partial or unsure."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sqlite_utils import Database

from bootie.errors import count
from bootie.labels import Coupling
from bootie.readers.gold import Gold
from bootie.store import texts
from bootie.tagging.scheme import OUTSIDE, Scheme
from bootie.text.hashes import among
from bootie.text.parsed import Flag, Parsed
from bootie.text.sentences import plain_tokens
from bootie.text.spans import Spans, previous
from bootie.text.tokens import Tokens

logger = logging.getLogger(__name__)


class TrainingText:
    """Some of the corpus, followed by the text of any gold."""

    def __init__(self, db: Database, chosen: Parsed, gold: Sequence[Gold]) -> None:
        numbers = dict.fromkeys(chosen.document.tolist())
        # Cut again, so that training sees the sentences that tagging will, and not the parser's.
        whole = plain_tokens((number, texts.document(db, number)[1]) for number in numbers).parsed
        kept = among(_places(whole), _places(chosen))
        flags = whole.flags | ~previous(kept) * np.uint8(Flag.OPENS_SENTENCE)

        self._first_gold = chosen.document.max(initial=0) + 1
        self.gold = plain_tokens(enumerate((each.text for each in gold), self._first_gold))
        own = replace(whole, flags=flags).where(kept)
        self.tokens = Tokens(Parsed.joined([own, self.gold.parsed]))
        self.is_gold = self.tokens.parsed.document >= self._first_gold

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


class Annotation(NamedTuple):
    mentions: Spans  # They do not overlap.
    fits: np.ndarray  # Mentions by labels, from 0 to 1.
    is_unknown: np.ndarray  # The tokens that any tag fits, unless they are in a mention.
    silent: Sequence[int] = ()  # The labels that may be anywhere outside the mentions.

    @property
    def labels(self) -> np.ndarray:
        return self.fits.argmax(axis=1)

    def evidence(self, group: range) -> np.ndarray:
        """Say how well each tag of some labels fits each token. Other labels count as outside."""
        scheme = Scheme(len(group))
        evidence = np.zeros((len(self.is_unknown), scheme.size), np.float32)
        evidence[:] = np.r_[True, np.isin(group, self.silent)][scheme.label]
        evidence[self.is_unknown] = 1
        span, at = self.mentions.positions()
        evidence[at] = 0
        is_ours, power = np.isin(np.arange(self.fits.shape[1]), group), 2 / self.mentions.length
        # A mention's tokens share its odds between them.
        evidence[at, OUTSIDE] = (self.fits[:, ~is_ours].max(axis=1, initial=0) ** power)[span]
        for label, column in enumerate(self.fits.T[is_ours]):
            _, tags = scheme.tags(self.mentions, np.full(self.mentions.size, label))
            evidence[at, tags] = (column**power)[span]
        return evidence


def gold_annotation(
    text: TrainingText, gold: list[Gold], labels: list[str], coupling: Coupling
) -> Annotation:
    listed = [(number, *span) for number, document in enumerate(gold) for span in document.spans]
    spans, is_exact = text.from_gold([span[:3] for span in listed])
    used = np.flatnonzero(is_exact)
    used = used[spans.where(used).best_apart(spans.length[used])]
    if overlapping := int(is_exact.sum()) - len(used):
        logger.warning(f"Left out {count(overlapping, 'gold span')} that longer ones overlap.")

    # The gold is silent about the labels that it never uses, unless they lie within its own.
    named = {span[3] for span in listed}
    means = {name: np.isin(labels, [name, *(set(coupling.within(name)) - named)]) for name in named}
    covered = named.union(*map(coupling.within, named))
    places = [(number, *place) for number, each in enumerate(gold) for place in each.unknown]
    unknown = Spans.joined(spans.where(~is_exact), text.from_gold(places)[0])
    return Annotation(
        spans.where(used),
        np.array([means[listed[n][3]] for n in used], np.float32).reshape(-1, len(labels)),
        unknown.cover(len(text.tokens)) | ~text.is_gold,
        [number for number, label in enumerate(labels) if label not in covered],
    )
