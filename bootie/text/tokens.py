"""The whole parsed corpus in memory, with the facts about each token that matching needs."""

from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np

from bootie.store.texts import Place
from bootie.text.hashes import MULTIPLIER, extend_hashes, word_hash
from bootie.text.parsed import Flag, Parsed, Pos
from bootie.text.spans import Spans
from bootie.text.words import fold

_CONTENT = (Pos.NOUN, Pos.PROPN, Pos.ADJ, Pos.X)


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

        self.sentences = Spans.joined(Spans.runs(np.ones(len(parsed), bool), self.opens_sentence))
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
    def is_shouted(self) -> np.ndarray:
        """True throughout a sentence that has no lower case."""
        has_lower_case = self.form_is(lambda form: form != form.upper())
        return (self.sentences.total(has_lower_case) == 0)[self.sentence]

    @cached_property
    def is_original(self) -> np.ndarray:
        """False in all but the first copy of a sentence, so that repetition is no evidence."""
        original = np.zeros(self.sentences.size, bool)
        place = np.arange(len(self)) - self.sentences.start[self.sentence]
        powers = np.full(place.max(initial=0) + 1, MULTIPLIER, np.uint64).cumprod()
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
        return "".join(self.written(start, end)).lstrip()

    def written(self, start: int, end: int) -> list[str]:
        """List a stretch's tokens, each with a space before it if it has any."""
        forms = self.parsed.forms
        pieces = zip(
            self.after_space[start:end].tolist(), self.parsed.form[start:end].tolist(), strict=True
        )
        return [" " * space + forms[form] for space, form in pieces]

    def characters(self, spans: Spans) -> tuple[np.ndarray, np.ndarray]:
        """Return where each span starts and ends in its document's text."""
        last = spans.end - 1
        offset = self.parsed.offset
        return offset[spans.start], offset[last] + self._form_lengths[self.parsed.form[last]]

    def whereabouts(self, spans: Spans) -> np.ndarray:
        """Give a row for each span: its document, its characters, and its sentence's."""
        around = self.characters(self.sentences_around(spans))
        return np.column_stack(
            [self.parsed.document[spans.start], *self.characters(spans), *around]
        )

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


class StoredTokens(Tokens):
    def __init__(self, batches: Iterable[tuple[int, bytes]]) -> None:
        """Join batches of the parse, each given with its id."""
        parsed = {batch: Parsed.from_bytes(blob) for batch, blob in batches}
        #: How many tokens each batch has.
        self.sizes = {batch: len(own) for batch, own in parsed.items()}
        joined = Parsed.joined(list(parsed.values()))
        del parsed
        super().__init__(joined)

    def batches(self, spans: Spans) -> np.ndarray:
        """Return the id of the batch that each span starts in."""
        ends = np.cumsum(list(self.sizes.values()))
        return np.array(list(self.sizes), np.int64)[np.searchsorted(ends, spans.start, "right")]

    def places(self, spans: Spans) -> list[Place]:
        rows = np.column_stack([self.whereabouts(spans), self.batches(spans)])
        return list(map(Place._make, rows.tolist()))
