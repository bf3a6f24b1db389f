"""Every place where a term could stand: the candidates, and wherever the user's terms match."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bootie.corpus.candidates import Candidates
from bootie.corpus.hashes import among
from bootie.corpus.matching import find_terms
from bootie.corpus.names import Names
from bootie.corpus.spans import Spans, lies_within
from bootie.corpus.tokens import Tokens


@dataclass(frozen=True)
class Occurrences:
    """Distinct spans in reading order. The flags mean what they do for `Candidates`."""

    spans: Spans
    hashes: np.ndarray
    is_whole: np.ndarray
    is_name: np.ndarray
    cuts_name: np.ndarray
    is_given: np.ndarray


def find_occurrences(
    tokens: Tokens, names: Names, candidates: Candidates, given_terms: Sequence[str]
) -> Occurrences:
    given = find_terms(tokens, names, given_terms)
    given = given.where(~lies_within(given, given))
    hashes = tokens.hashes(candidates.spans)
    # The user's terms have the last word, on their own mentions and on anything inside them.
    free = ~among(hashes, tokens.hashes(given)) & ~lies_within(candidates.spans, given)
    free &= ~_is_minor_sense(tokens, names, candidates, hashes)

    spans = Spans.joined(candidates.spans.where(free), given)
    order = np.argsort(spans.code, kind="stable")

    def merged(for_candidates: np.ndarray, for_given: np.ndarray) -> np.ndarray:
        return np.concatenate([for_candidates[free], for_given])[order]

    given_cuts = among(given.code, candidates.spans.code[candidates.cuts_name])
    return Occurrences(
        spans=spans.where(order),
        hashes=merged(hashes, tokens.hashes(given)),
        is_whole=merged(candidates.is_whole, ~given_cuts),
        is_name=merged(
            candidates.is_name, names.is_name[given.start] & names.is_name[given.end - 1]
        ),
        cuts_name=merged(candidates.cuts_name, given_cuts),
        is_given=merged(np.zeros(len(free), bool), np.ones(given.size, bool)),
    )


def _is_minor_sense(
    tokens: Tokens, names: Names, candidates: Candidates, hashes: np.ndarray
) -> np.ndarray:
    """Where a word is both a name and a common noun ("Turkey"), mark the rarer use."""
    start = candidates.spans.start
    is_name = names.in_capitals[start] > names.in_lower_case[start]
    is_rarer = np.where(is_name, ~tokens.has_capital[start], candidates.is_name)
    return (candidates.spans.length == 1) & is_rarer & among(hashes, hashes[~is_rarer])
