"""Finding the user's own terms in the corpus, whether or not they look like candidates."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from bootie.corpus.names import Names
from bootie.corpus.parsed import Pos
from bootie.corpus.text import words_of
from bootie.corpus.tokens import Spans, Tokens, phrase_hash

# With this many capitalised uses for each plain one, "Apple" and "apple" are different words.
NAME_SHARE = 0.1


def find_terms(tokens: Tokens, names: Names, terms: Iterable[str]) -> Spans:
    """Find every mention of the terms, ignoring spacing and, unless it tells, case."""
    by_length = defaultdict(set)
    capitalised: set[str] = set()
    plain: set[str] = set()
    for term in terms:
        words = words_of(term)
        by_length[len(words)].add(words)
        if len(words) == 1:
            (plain if term == term.lower() else capitalised).add(words[0])
    spans = Spans.joined(*(_find(tokens, phrases) for phrases in by_length.values()))
    if capitalised - plain:
        other_word = tokens.word_in(capitalised - plain) & _is_ordinary_word(tokens, names)
        spans = spans.where((spans.length > 1) | ~other_word[spans.start])
    return spans


def _find(tokens: Tokens, phrases: set[tuple[str, ...]]) -> Spans:
    """Find phrases that all have the same number of tokens."""
    length = len(next(iter(phrases)))
    start = np.flatnonzero(tokens.word_in(words[0] for words in phrases))
    start = start[start + length <= len(tokens)]
    spans = Spans(start, start + length)
    wanted = np.array([phrase_hash(words) for words in phrases], np.uint64)
    spans = spans.where(np.isin(tokens.hashes(spans), wanted))
    # A known term outweighs a guessed sentence break, but not a blank line.
    return spans.where(Spans(spans.start + 1, spans.end).total(tokens.opens_paragraph) == 0)


def _is_ordinary_word(tokens: Tokens, names: Names) -> np.ndarray:
    """Mark the tokens that a capitalised term does not mean: "who" for WHO, "react" for React."""
    is_upper = tokens.form_is(lambda form: len(form) > 1 and form.isupper())
    is_shouted = (tokens.sentences.total(tokens.has_letter & ~is_upper) == 0)[tokens.sentence]
    is_marked = tokens.has_capital & (names.capital_tells | is_upper & ~is_shouted)
    is_function_word = tokens.is_stop_word & ~is_marked & ~tokens.pos_in(Pos.PROPN)

    is_verb = tokens.pos_in(Pos.VERB, Pos.AUX, Pos.ADV)
    # Unless the corpus has no other use of the word, which the user must then have meant.
    has_other_use = tokens.frequency(tokens.has_capital | ~is_verb) > 0
    is_a_name = tokens.frequency(is_marked) > NAME_SHARE * names.in_lower_case
    return is_function_word | ~tokens.has_capital & (is_a_name | is_verb & has_other_use)
