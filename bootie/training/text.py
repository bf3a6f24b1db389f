"""The text that a tagger is trained on: a sample of the corpus, and then any gold documents."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlite_utils import Database

from bootie.corpus.gold import Gold
from bootie.corpus.hashes import among, phrase_hash
from bootie.corpus.parsed import Flag, Parsed
from bootie.corpus.spans import Spans, previous
from bootie.corpus.tokenise import plain_tokens
from bootie.corpus.tokens import Tokens
from bootie.store import texts

MOST_TOKENS = 500_000
BLOCK_TOKENS = 3000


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
