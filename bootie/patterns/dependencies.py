"""The grammatical roles that spans play, read from the parse."""

import numpy as np

from bootie.corpus.spans import Spans
from bootie.corpus.tokens import Tokens
from bootie.patterns import notation

# Relation names from spaCy's English scheme, Universal Dependencies and German TIGER.
RELATIONS = {
    notation.SUBJECT: {"nsubj", "sb"},
    notation.PASSIVE_SUBJECT: {"nsubjpass", "nsubj:pass"},
    notation.OBJECT: {"dobj", "obj", "dative", "iobj", "oa", "da"},
    notation.OWNER: {"poss", "nmod:poss", "ag"},
    notation.MODIFIER: {"compound", "amod", "npadvmod"},
}
CONJUNCT = {"conj"}
APPOSITION = {"appos", "app"}
OBLIQUE = {"obl", "nmod", "obl:mod", "obl:arg", "obl:agent"}
MOST_CONJUNCTS = 8
NOTHING = -1


def head_tokens(tokens: Tokens, spans: Spans) -> np.ndarray:
    """Return the token on which the rest of each span depends."""
    span, at = spans.positions()
    governor = at + tokens.parsed.head[at]
    leaves = (governor < spans.start[span]) | (governor >= spans.end[span]) | (governor == at)
    leaves &= tokens.opens_word[at] & tokens.is_alphanumeric[at]
    heads = spans.start.copy()
    np.maximum.at(heads, span[leaves], at[leaves])
    return heads


def dependencies_of(
    tokens: Tokens, spans: Spans, heads: np.ndarray
) -> dict[str, tuple[np.ndarray, list[np.ndarray]]]:
    """For each role, list the spans that play it and where the words they play it for are."""
    governor = np.arange(len(tokens), dtype=np.int32) + tokens.parsed.head
    is_conjunct = tokens.relation_in(CONJUNCT) & tokens.opens_word

    # In "hired Ada and Grace", Grace is an object too.
    first = heads
    for _ in range(MOST_CONJUNCTS):
        first = np.where(is_conjunct[first], governor[first], first)

    def plays(relations: set[str]) -> np.ndarray:
        return (tokens.relation_in(relations) & tokens.opens_word)[first]

    def usable(word: np.ndarray) -> np.ndarray:
        outside = (word < spans.start) | (word >= spans.end)
        return (word != NOTHING) & outside & tokens.has_letter[word]

    found = {}
    for role, relations in RELATIONS.items():
        span = np.flatnonzero(plays(relations) & usable(governor[first]))
        found[role] = (span, [governor[first][span]])

    # English hangs a noun from its preposition; Universal Dependencies does the reverse.
    under = plays({"pobj"})
    marked = plays(OBLIQUE)
    case = dependents(tokens, governor, {"case"})[first]
    preposition = np.where(under, governor[first], np.where(marked, case, NOTHING))
    word = np.where(under, governor[governor[first]], governor[first])
    span = np.flatnonzero(usable(preposition) & usable(word) & (word != preposition))
    direct, (verb,) = found[notation.OBJECT]
    found[notation.OBJECT] = (
        np.concatenate([direct, span]),
        [
            np.concatenate([verb, word[span]]),
            np.r_[np.full(len(direct), NOTHING), preposition[span]],
        ],
    )

    for role, relations in ((notation.APPOSED, APPOSITION), (notation.LISTED, CONJUNCT)):
        above = np.where(
            (tokens.relation_in(relations) & tokens.opens_word)[heads], governor[heads], NOTHING
        )
        below = dependents(tokens, governor, relations)[heads]
        up, down = np.flatnonzero(usable(above)), np.flatnonzero(usable(below))
        found[role] = (np.concatenate([up, down]), [np.concatenate([above[up], below[down]])])
    return found


def dependents(tokens: Tokens, governor: np.ndarray, relations: set[str]) -> np.ndarray:
    """For each token, return its last dependent of some kind."""
    dependents = np.full(len(tokens), NOTHING, np.int32)
    at = np.flatnonzero(tokens.relation_in(relations) & tokens.opens_word).astype(np.int32)
    np.maximum.at(dependents, governor[at], at)
    return dependents
