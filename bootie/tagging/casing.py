"""Giving text in lower case or in capitals the case that the corpus would have written it in."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from bootie.text.hashes import HashTable, word_hash
from bootie.text.tokens import Tokens

LONGEST, LONGEST_ACRONYM = 62, 3
# A corpus with a smaller share of capitalised words than this is in lower case.
FEW_CAPITALS = 0.002
# With capitals on this share of its rare words, a new word is taken for a name.
MANY_NAMES = 1 / 3


class Casing(NamedTuple):
    words: np.ndarray  # Hashes.
    capitals: np.ndarray  # For each word, a bit for each letter of its usual spelling.
    has_capitals: np.bool_  # Whether the corpus uses them at all.
    new_words_are_names: np.bool_

    @classmethod
    def learned(cls, tokens: Tokens, common_words: Sequence[str]) -> Self:
        """Without the language's `common_words`, no word is known to be rare."""
        # A capital that opens a sentence, or is among capitals, only counts for want of better.
        weights = np.select([tokens.is_shouted, tokens.opens_sentence], [1e-6, 1e-3], 1)
        forms, first = np.unique(tokens.parsed.form, return_index=True)
        order = np.argsort(-np.bincount(tokens.parsed.form, weights)[forms], kind="stable")
        words, usual = np.unique(tokens.word[first[order]], return_index=True)
        spellings = (tokens.parsed.forms[form] for form in forms[order[usual]].tolist())
        own, capitals = tokens.word_hashes[words], np.fromiter(map(_capitals, spellings), np.int64)

        common = np.fromiter(map(word_hash, common_words), np.uint64)
        is_word = tokens.has_letter[first[order[usual]]]
        is_rare = is_word & ~np.isin(own, common) & (len(common) > 0)
        of_all, of_rare = (np.sum(capitals[k] > 0) / (k.sum() + 1) for k in (is_word, is_rare))
        others = np.setdiff1d(common, own)
        table = np.r_[own, others], np.pad(capitals, (0, len(others)))
        return cls(*table, of_all > FEW_CAPITALS, of_rare >= MANY_NAMES)

    def restored(self, tokens: Tokens) -> Tokens:
        """Respell the sentences whose case tells nothing. No token moves or changes its length."""
        is_lower = (tokens.sentences.total(tokens.has_capital) == 0)[tokens.sentence]
        is_phrase = (tokens.sentences.total(tokens.has_letter) > 1)[tokens.sentence]
        chosen = (
            is_lower | (tokens.is_shouted & is_phrase) | ~self.has_capitals
        ) & tokens.has_letter
        if not chosen.any():
            return tokens
        parsed = tokens.parsed
        forms, first, member = np.unique(
            parsed.form[chosen], return_index=True, return_inverse=True
        )
        known = HashTable(self.words).find(tokens.word_hashes[tokens.word[chosen][first]])
        respelled = [
            _with_capitals(form, int(self.capitals[word])) if word >= 0 else self._new_word(form)
            for form, word in zip((parsed.forms[n] for n in forms), known.tolist(), strict=True)
        ]
        form = parsed.form.copy()
        form[chosen] = len(parsed.forms) + member
        return Tokens(replace(parsed, forms=parsed.forms + respelled, form=form))

    def _new_word(self, form: str) -> str:
        if not self.has_capitals:
            return _with_capitals(form, 0)
        is_name = form.isupper() or self.new_words_are_names
        return _with_capitals(form, 1) if is_name and len(form) > LONGEST_ACRONYM else form


def _capitals(form: str) -> int:
    return sum(letter.isupper() << place for place, letter in enumerate(form[:LONGEST]))


def _with_capitals(form: str, capitals: int) -> str:
    """
    >>> _with_capitals("JAVASCRIPT", _capitals("JavaScript")), _with_capitals("ß", 1)
    ('JavaScript', 'ß')
    """
    spelled = "".join(c.upper() if capitals >> n & 1 else c.lower() for n, c in enumerate(form))
    return spelled if len(spelled) == len(form) else form
