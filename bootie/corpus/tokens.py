"""The whole parsed corpus in memory, with the facts about each token that matching needs."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple, Self

import numpy as np

from bootie.corpus.parsed import Flag, Parsed, Pos
from bootie.corpus.text import fold

_MULTIPLIER = 0x9E3779B97F4A7C15
_CONTENT = (Pos.NOUN, Pos.PROPN, Pos.ADJ, Pos.X)


def word_hash(word: str) -> int:
    return int.from_bytes(blake2b(word.encode(), digest_size=8).digest())


def phrase_hash(words: Iterable[str]) -> int:
    """Hash folded words. Hashes stand for terms and patterns wherever speed matters.

    They depend on spelling alone, so ordering by hash breaks ties the same way in any corpus.
    """
    total = 0
    for word in words:
        total = (total * _MULTIPLIER + word_hash(word)) % 2**64
    return total


def extend_hashes(hashes: np.ndarray, next_words: np.ndarray | np.uint64) -> np.ndarray:
    """Take one step of `phrase_hash` for many phrases at once."""
    return hashes * np.uint64(_MULTIPLIER) + next_words


class HashTable:
    """The places of some hashes in a list, to be looked up many at a time."""

    def __init__(self, hashes: Sequence[int] | np.ndarray) -> None:
        self._sorted, self._places = np.unique(np.array(hashes, np.uint64), return_index=True)

    def find(self, hashes: np.ndarray) -> np.ndarray:
        """Return where each hash first stands in the list, or -1."""
        if not len(self._sorted):
            return np.full(len(hashes), -1)
        place = np.searchsorted(self._sorted, hashes).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[place] == hashes, self._places[place], -1)


def previous(values: np.ndarray) -> np.ndarray:
    """Give each token the value of the one before it."""
    return np.concatenate([np.zeros_like(values[:1]), values[:-1]])


def following(values: np.ndarray) -> np.ndarray:
    """Give each token the value of the one after it."""
    return np.concatenate([values[1:], np.zeros_like(values[:1])])


class Spans(NamedTuple):
    """Stretches of tokens. `end` is exclusive."""

    start: np.ndarray
    end: np.ndarray

    @classmethod
    def runs(cls, member: np.ndarray, breaks: np.ndarray) -> Self:
        """Find the longest stretches of members, starting afresh at each break."""
        continues = member & previous(member) & ~breaks
        return cls(
            np.flatnonzero(member & ~continues), np.flatnonzero(member & ~following(continues)) + 1
        )

    @classmethod
    def joined(cls, *groups: "Spans") -> Self:
        none = np.empty(0, np.int64)
        return cls(
            np.concatenate([none, *(group.start for group in groups)]),
            np.concatenate([none, *(group.end for group in groups)]),
        )

    @property
    def size(self) -> int:
        return len(self.start)

    @property
    def length(self) -> np.ndarray:
        return self.end - self.start

    @property
    def code(self) -> np.ndarray:
        """One number for each span, which sorts in reading order."""
        return self.start.astype(np.int64) << 32 | self.end

    def where(self, chosen: np.ndarray) -> "Spans":
        return Spans(self.start[chosen], self.end[chosen])

    def total(self, values: np.ndarray) -> np.ndarray:
        """Count the true values within each span."""
        before = np.concatenate([np.zeros(1, np.int32), values.cumsum(dtype=np.int32)])
        return before[self.end] - before[self.start]

    def positions(self) -> tuple[np.ndarray, np.ndarray]:
        """List every token of every span: which span it is in, and where in the corpus."""
        span = np.repeat(np.arange(self.size), self.length)
        return span, np.arange(len(span)) + (self.end - self.length.cumsum())[span]

    def best_apart(self, scores: np.ndarray) -> np.ndarray:
        """Return the indices of spans that do not overlap, having taken the best first."""
        taken, chosen = bytearray(self.end.max(initial=0)), []
        order = np.argsort(-scores, kind="stable")
        for span, start, end in np.column_stack([order, *self.where(order)]).tolist():
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                chosen.append(span)
        return np.array(sorted(chosen, key=self.start.__getitem__), np.int64)

    def cover(self, size: int) -> np.ndarray:
        """Mark the tokens that lie in any span."""
        covered = np.zeros(size, bool)
        covered[self.positions()[1]] = True
        return covered


class Tokens:
    """Every token of the corpus. Each array has one entry per token unless it says otherwise."""

    def __init__(self, parsed: Parsed) -> None:
        self.parsed, self.form_is = parsed, parsed.form_is
        folded = [fold(form) for form in parsed.forms]
        self.words = sorted(set(folded))
        self._numbers = {word: number for number, word in enumerate(self.words)}
        self.word = np.array([self._numbers[word] for word in folded], np.int32)[parsed.form]
        self.word_hashes = np.array([word_hash(word) for word in self.words], np.uint64)

        self.opens_word = self._flagged(Flag.OPENS_WORD)
        self.opens_sentence = self._flagged(Flag.OPENS_SENTENCE)
        self.opens_paragraph = self._flagged(Flag.OPENS_PARAGRAPH)
        self.after_space = self._flagged(Flag.AFTER_SPACE)
        self.is_stop_word = self._flagged(Flag.STOP_WORD)
        self.is_alphanumeric = self.form_is(lambda form: form[0].isalnum())
        self.has_letter = self.form_is(lambda form: form[0] not in "'’" and _has_letter(form))
        self.has_capital = self.has_letter & self.form_is(lambda form: form != form.lower())

        self.sentences = Spans.runs(np.ones(len(parsed), bool), self.opens_sentence)
        self.sentence = self.opens_sentence.cumsum(dtype=np.int32) - 1

    def __len__(self) -> int:
        return len(self.parsed)

    def word_in(self, words: Iterable[str]) -> np.ndarray:
        chosen = np.zeros(len(self.words), bool)
        chosen[[self._numbers[word] for word in words if word in self._numbers]] = True
        return chosen[self.word]

    def pos_in(self, *parts: Pos) -> np.ndarray:
        return np.isin(np.arange(len(Pos)), parts)[self.parsed.pos]

    def relation_in(self, names: Collection[str]) -> np.ndarray:
        chosen = np.array([name in names for name in self.parsed.relations], bool)
        return chosen[self.parsed.relation]

    def frequency(self, chosen: np.ndarray) -> np.ndarray:
        """For each token, count how often its word is among the chosen tokens."""
        counts = np.bincount(self.word[chosen & self.is_original], minlength=len(self.words))
        return counts.astype(np.int32)[self.word]

    @cached_property
    def is_content(self) -> np.ndarray:
        """Words that could be part of a term: not verbs, pronouns, prepositions and the like."""
        untagged = self.pos_in(Pos.UNKNOWN) & ~self.is_stop_word
        return self.has_letter & (self.pos_in(*_CONTENT) | untagged)

    @cached_property
    def is_original(self) -> np.ndarray:
        """False in all but the first copy of a sentence, so that repetition is no evidence."""
        original = np.zeros(self.sentences.size, bool)
        place = np.arange(len(self)) - self.sentences.start[self.sentence]
        powers = np.full(place.max(initial=0) + 1, _MULTIPLIER, np.uint64).cumprod()
        # Case is kept apart: a headline is not a copy of the sentence that it repeats.
        terms = (self.word_hashes[self.word] + self.has_capital) * powers[place]
        hashes = np.add.reduceat(terms, self.sentences.start)
        original[np.unique(hashes, return_index=True)[1]] = True
        return original[self.sentence]

    @cached_property
    def word_in_document(self) -> np.ndarray:
        """A number that is the same for tokens with the same word in the same document."""
        pairs = self.parsed.document.astype(np.int64) << 32 | self.word
        return np.unique(pairs, return_inverse=True)[1].astype(np.int32)

    def hashes(self, spans: Spans) -> np.ndarray:
        """Return the `phrase_hash` of each span."""
        hashes = np.zeros(spans.size, np.uint64)
        open_spans = np.arange(spans.size)
        step = 0
        while len(open_spans):
            words = self.word_hashes[self.word[spans.start[open_spans] + step]]
            hashes[open_spans] = extend_hashes(hashes[open_spans], words)
            step += 1
            open_spans = open_spans[spans.start[open_spans] + step < spans.end[open_spans]]
        return hashes

    def text(self, start: int, end: int) -> str:
        """Return a stretch as it was written, but with single spaces."""
        forms = self.parsed.forms
        pieces = zip(
            self.after_space[start:end].tolist(), self.parsed.form[start:end].tolist(), strict=True
        )
        return "".join(" " * space + forms[form] for space, form in pieces).lstrip()

    def characters(self, spans: Spans) -> tuple[np.ndarray, np.ndarray]:
        """Return where each span starts and ends in its document's text."""
        last = spans.end - 1
        offset = self.parsed.offset
        return offset[spans.start], offset[last] + self._form_lengths[self.parsed.form[last]]

    def sentences_around(self, spans: Spans) -> Spans:
        first, last = self.sentence[spans.start], self.sentence[spans.end - 1]
        return Spans(self.sentences.start[first], self.sentences.end[last])

    @cached_property
    def _form_lengths(self) -> np.ndarray:
        return np.array([len(form) for form in self.parsed.forms], np.int32)

    def _flagged(self, flag: Flag) -> np.ndarray:
        return self.parsed.flags & int(flag) > 0


class Apart(Tokens):
    """Tokens whose documents share no words, so that no count reaches from one into another."""

    def __init__(self, together: Tokens) -> None:
        super().__init__(together.parsed)
        self._together, self.word = together, together.word_in_document
        first = np.unique(self.word, return_index=True)[1]
        self.words = [together.words[word] for word in together.word[first].tolist()]
        salt = self.parsed.document[first].astype(np.uint64)
        self.word_hashes = extend_hashes(together.word_hashes[together.word[first]], salt)

    def word_in(self, words: Iterable[str]) -> np.ndarray:
        return self._together.word_in(words)


def _has_letter(form: str) -> bool:
    return form.isalpha() or any(map(str.isalpha, form))
