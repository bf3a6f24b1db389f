"""Finding the user's own terms in the corpus, whether or not they look like candidates."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from bootie.text.candidates import Names
from bootie.text.hashes import HashTable, extend_hashes, phrase_hash
from bootie.text.parsed import Pos
from bootie.text.spans import Spans, following
from bootie.text.tokens import Tokens
from bootie.text.words import is_in_capitals, is_symbol, words_of

# With this many capitalised uses for each plain one, "Apple" and "apple" are different words.
NAME_SHARE = 0.1


class PhraseIndex:
    """Phrases to look for, each given as its folded words."""

    def __init__(self, phrases: Iterable[Sequence[str]]) -> None:
        phrases = list(phrases)
        openings = {words[:end] for words in phrases for end in range(1, len(words))}
        self._openings = HashTable([phrase_hash(words) for words in openings])
        self._phrases = HashTable([phrase_hash(words) for words in phrases])

    @classmethod
    def of_spans(cls, tokens: Tokens, spans: Spans) -> Self:
        """Look for the phrases that some spans spell."""
        span, at = Spans(spans.start + 1, spans.end).positions()
        index = cls([])
        index._openings = HashTable(tokens.hashes(Spans(spans.start[span], at)))
        index._phrases = HashTable(tokens.hashes(spans))
        return index

    def find(self, tokens: Tokens) -> Spans:
        start = end = np.arange(len(tokens))
        hashes, found = np.zeros(len(tokens), np.uint64), []
        # A known term outweighs a guessed sentence break, but not a blank line.
        can_go_on = following(~tokens.opens_paragraph)
        while len(start):
            hashes, end = extend_hashes(hashes, tokens.word_hashes[tokens.word[end]]), end + 1
            found.append(Spans(start, end).where(self._phrases.find(hashes) >= 0))
            goes_on = (self._openings.find(hashes) >= 0) & can_go_on[end - 1]
            start, end, hashes = start[goes_on], end[goes_on], hashes[goes_on]
        return Spans.joined(*found)


def mentions_of(tokens: Tokens, keys: Sequence[str]) -> tuple[Spans, np.ndarray]:
    """Find phrases in any case. Return their spans in reading order, and which each is."""
    spans = PhraseIndex(map(words_of, keys)).find(tokens)
    spans = spans.where(np.argsort(spans.code))
    return spans, which_phrase(tokens, spans, keys)


def keyword_mentions(
    tokens: Tokens, keywords: Sequence[str], stop_words: Sequence[str] = ()
) -> tuple[Spans, np.ndarray]:
    """As `mentions_of`, but a keyword in capitals, such as WHO, does not mean a stop word.

    Text that no pipeline has read must be told its `stop_words`.
    """
    spans, which = mentions_of(tokens, keywords)
    is_acronym = np.array([is_in_capitals(text) for text in keywords], bool)
    if not is_acronym.any():
        return spans, which
    is_stop_word = tokens.is_stop_word | tokens.word_in(stop_words)
    is_other = (is_stop_word & ~_stands_out(tokens))[spans.start] & (spans.length == 1)
    kept = ~(is_acronym[which] & is_other)
    return spans.where(kept), which[kept]


def which_phrase(tokens: Tokens, spans: Spans, keys: Sequence[str]) -> np.ndarray:
    return HashTable([phrase_hash(words_of(key)) for key in keys]).find(tokens.hashes(spans))


def find_terms(tokens: Tokens, names: Names, terms: Iterable[str]) -> Spans:
    """Find every mention of the terms, ignoring spacing and, unless it tells, case."""
    phrases = {term: words_of(term) for term in terms}
    spans = PhraseIndex(phrases.values()).find(tokens)
    single = {term: words[0] for term, words in phrases.items() if len(words) == 1}
    plain = {word for term, word in single.items() if term == term.lower()}
    if capitalised := set(single.values()) - plain:
        other_word = tokens.word_in(capitalised) & is_ordinary_word(tokens, names)
        symbols = capitalised - {word for term, word in single.items() if not is_symbol(term)}
        if symbols:
            # Where the corpus itself writes "SET" among small letters, "set" is another word.
            is_symbol_here = tokens.frequency(_stands_out(tokens)) > 0
            other_word |= tokens.word_in(symbols) & is_symbol_here & ~tokens.form_is(is_in_capitals)
        spans = spans.where((spans.length > 1) | ~other_word[spans.start])
    return spans


def is_ordinary_word(tokens: Tokens, names: Names) -> np.ndarray:
    """Mark the tokens that a capitalised term does not mean: "who" for WHO, "react" for React."""
    is_marked = tokens.has_capital & (names.capital_tells | _stands_out(tokens))
    is_function_word = tokens.is_stop_word & ~is_marked & ~tokens.pos_in(Pos.PROPN)

    is_verb = tokens.pos_in(Pos.VERB, Pos.AUX, Pos.ADV)
    # Unless the corpus has no other use of the word, which the user must then have meant.
    has_other_use = tokens.frequency(tokens.has_capital | ~is_verb) > 0
    is_a_name = tokens.frequency(is_marked) > NAME_SHARE * names.in_lower_case
    return is_function_word | ~tokens.has_capital & (is_a_name | is_verb & has_other_use)


def _stands_out(tokens: Tokens) -> np.ndarray:
    """Mark the words in capitals whose sentences are not."""
    return tokens.form_is(is_in_capitals) & ~tokens.is_shouted
