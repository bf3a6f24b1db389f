"""Resolving "Lovelace" to "Ada Lovelace", if just one such name came first in its document."""

import numpy as np

from bootie.corpus.hashes import extend_hashes
from bootie.corpus.names import Names
from bootie.corpus.parsed import Pos
from bootie.corpus.spans import Spans, previous
from bootie.corpus.tokens import Tokens
from bootie.patterns.links import matching

PLACING = ("in", "near", "into", "across", "outside", "throughout")
COMPASS = [way + end for way in ("north", "south", "east", "west") for end in ("", "ern")] + ["new"]
# A name that only adds one of these to a word is that word's owner, and not its product.
LEGAL_FORMS = (
    *("inc", "corp", "corporation", "co", "company", "ltd", "limited", "plc", "llc", "gmbh"),
    *("ag", "sa", "nv", "group", "holdings"),
)


def full_names(
    tokens: Tokens, names: Names, spans: Spans, independent: np.ndarray, learns: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the name that each of some names stands for, by its place among them.

    A first word does not stand for a longer name if it is known to be a name by itself, as "Acme"
    is beside "Acme Maps". `independent` has the hashes of such words. If this `learns`, it is
    returned with those that some document here has alone.
    """
    hashes, document = tokens.hashes(spans), tokens.parsed.document[spans.start].astype(np.uint64)
    own = extend_hashes(hashes, document)
    is_full = Spans(spans.start + 1, spans.end).total(tokens.after_space) > 0
    is_full &= spans.total(tokens.word_in(["of"])) == 0
    full = np.flatnonzero(is_full)[np.unique(own[is_full], return_index=True)[1]]
    # "South Africa" is not Africa.
    full = full[~(tokens.pos_in(Pos.ADJ) | tokens.word_in(COMPASS))[spans.start[full]]]
    first, last = (tokens.word_hashes[tokens.word[at[full]]] for at in (spans.start, spans.end - 1))

    short = np.flatnonzero(spans.length == 1)
    is_alone = ~np.isin(own[short], extend_hashes(first, document[full]))
    independent = np.union1d(independent, hashes[short[is_alone & learns]])
    has_form = tokens.word_in(LEGAL_FORMS)[spans.start[full] + 1]
    by_first = has_form | ~np.isin(first, independent) & (
        names.in_lower_case[spans.start[full]] == 0
    )
    options = np.r_[full, full[by_first]]
    keys = extend_hashes(np.r_[last, first[by_first]], document[options])

    # Nobody is "in Lovelace", so such a word is a place in its own right.
    is_place = previous(tokens.word_in(PLACING))[spans.start[short]]
    short = short[~np.isin(own[short], own[short[is_place]])]
    which, option = matching(own[short], keys)
    is_clear = np.bincount(which, minlength=len(short))[which] == 1
    short, full = short[which[is_clear]], options[option[is_clear]]
    comes_later = ~np.isin(own[short], own[short[short < full]])
    meant = np.arange(spans.size)
    meant[short[comes_later]] = full[comes_later]
    return meant, independent
