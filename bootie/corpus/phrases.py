"""Finding common-noun phrases, without the determiners and stray adjectives before them."""

import numpy as np

from bootie.corpus.names import Names
from bootie.corpus.parsed import Pos
from bootie.corpus.spans import Spans, following, previous
from bootie.corpus.tokens import Tokens

# An adjective that stands alone this often describes ("severe") and does not classify ("renal").
DESCRIBING_SHARE = 0.05


class Phrases:
    def __init__(self, tokens: Tokens, names: Names) -> None:
        self.tokens = tokens
        # A compound is what is written as one word: "5-HT", "beta-blocker", "Crohn's".
        inner = self._inner_tokens()
        self.opens_compound = ~inner
        compounds = Spans.runs(np.ones(len(tokens), bool), self.opens_compound)
        compound = self.opens_compound.cumsum(dtype=np.int32) - 1

        is_code = tokens.has_letter & tokens.form_is(lambda form: not form.isalpha())
        # The tagger stumbles on technical words, so a word that is mostly a noun always is one.
        is_noun = tokens.pos_in(Pos.NOUN, Pos.PROPN)
        is_noun |= tokens.has_letter & (tokens.frequency(is_noun) > 2 * tokens.frequency(~is_noun))
        is_content = tokens.is_content | is_noun | is_code | names.is_name
        is_content = (compounds.total(is_content) > 0)[compound]
        is_word = (compounds.total(tokens.has_letter & ~tokens.is_stop_word) > 0)[compound]
        member = is_content & (is_word | names.is_name) & ~names.is_title
        is_adjective = (tokens.pos_in(Pos.ADJ) & ~is_noun)[compounds.end - 1][
            compound
        ] & ~names.is_name
        self.can_end = member & ~is_adjective & following(self.opens_compound)
        self.can_end[-1:] = (member & ~is_adjective)[-1:]

        # "coach Ada Lovelace" is two phrases, but "vitamin D" is one.
        opens_name = names.is_name & (~previous(names.is_name) | names.opens_name) & ~inner
        is_titled = tokens.form_is(lambda form: len(form) > 1 and form.istitle() and form.isalpha())
        # Where the writer uses no capitals, only the tagger can tell that a name begins.
        proper = tokens.pos_in(Pos.PROPN) & tokens.form_is(str.isalpha) & tokens.after_space
        after_noun = previous(tokens.pos_in(Pos.NOUN)) & proper & following(proper)
        is_caseless = (tokens.sentences.total(tokens.has_capital) == 0)[tokens.sentence]
        breaks = tokens.opens_sentence | opens_name & is_titled | after_noun & is_caseless
        self.runs = self._trimmed(Spans.runs(member, breaks), self.can_end)

        adjective = tokens.pos_in(Pos.ADJ)
        in_list = following(tokens.word_in([",", "-", "and", "or"]))
        is_predicate = previous(tokens.pos_in(Pos.AUX, Pos.VERB) & tokens.is_stop_word)
        stands_alone = adjective & ~following(member) & (is_predicate | ~in_list)
        alone_share = tokens.frequency(stands_alone) / np.maximum(tokens.frequency(adjective), 1)
        describes = is_adjective & (alone_share >= DESCRIBING_SHARE)
        describes &= (compounds.length == 1)[compound]
        self.cores = self._trimmed(Spans.runs(member & ~describes, breaks), self.can_end)

    def _inner_tokens(self) -> np.ndarray:
        tokens = self.tokens
        attached = ~tokens.after_space & ~tokens.opens_sentence
        alphanumeric = tokens.is_alphanumeric
        between = attached & previous(alphanumeric) & following(attached & alphanumeric)
        # In "lithium-induced" the term is "lithium".
        is_suffix = tokens.pos_in(Pos.VERB, Pos.ADJ) & tokens.form_is(lambda form: len(form) > 3)
        joins = between & tokens.word_in("-&'") & ~following(is_suffix & ~tokens.has_capital)
        one_word = attached & alphanumeric & previous(alphanumeric) & ~tokens.opens_word
        return joins | previous(joins) | one_word

    @staticmethod
    def _trimmed(runs: Spans, can_end: np.ndarray) -> Spans:
        """Cut each run back to its last noun."""
        last_noun = np.maximum.accumulate(np.where(can_end, np.arange(len(can_end)), -1))
        trimmed = Spans(runs.start, last_noun[runs.end - 1] + 1)
        return trimmed.where(trimmed.length > 0)
