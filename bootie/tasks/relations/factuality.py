"""Finding what a text denies, asks or only supposes. The cues are English."""

from functools import cached_property

import numpy as np

from bootie.text.english import CONDITIONS, HEDGES, MODALS, NEAR_MISSES, NEGATIONS, NON_FACTIVE
from bootie.text.parsed import Pos
from bootie.text.spans import Spans, following, previous
from bootie.text.tokens import Tokens

CUES = frozenset((*NEGATIONS, *MODALS, *HEDGES, *CONDITIONS, *NON_FACTIVE))
MOST_NESTING = 4


class Factuality:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        # Unlike "in May", "No. 10", "not only" and "not far".
        is_plain = ~tokens.has_capital | tokens.opens_sentence | previous(~tokens.is_alphanumeric)
        is_idiom = following(tokens.word_in([".", "only", "just", "far"]))
        is_idiom |= tokens.has_capital & tokens.word_in(["may"]) & ~tokens.opens_sentence
        self._denies = tokens.word_in((*NEGATIONS, *MODALS, *HEDGES)) & is_plain & ~is_idiom
        self._denies |= tokens.word_in(NEAR_MISSES) & following(tokens.pos_in(Pos.VERB))
        inverts = tokens.word_in(["had", "were"]) & tokens.opens_sentence  # "Had Acme hired Ada…"
        self._supposes = tokens.word_in(CONDITIONS) | inverts
        self._suspends = tokens.word_in((*NON_FACTIVE, *CONDITIONS)) & is_plain
        # "Acme hired Ada, not Alan" denies only Alan.
        contrasts = tokens.word_in(["not"]) & previous(tokens.word_in([",", "and", "but"]))
        contrasts &= ~following(tokens.pos_in(Pos.VERB, Pos.AUX, Pos.ADV)) & self._denies
        self._denies &= ~contrasts
        contrasts |= previous(tokens.word_in(["rather", "instead"])) & tokens.word_in(
            ["than", "of"]
        )
        #: The first tokens of what such a contrast leaves out.
        self.left_out = previous(contrasts | previous(contrasts) & tokens.is_stop_word)
        #: The tokens of sentences that are questions.
        self.asked = (tokens.sentences.total(tokens.word_in("?？")) > 0)[tokens.sentence]

    @cached_property
    def words(self) -> np.ndarray:
        """Mark the words, mostly verbs, that the parse shows to be in doubt."""
        tokens = self.tokens
        governor = np.arange(len(tokens)) + tokens.parsed.head

        def governors(chosen: np.ndarray) -> np.ndarray:
            return np.bincount(governor[chosen], minlength=len(tokens)) > 0

        # "didn't" is "did" and "n't" to the parser, but "didn" and "'t" here.
        cue = self._denies | following(tokens.word_in(["'t"]))
        doubted = governors(cue | self._supposes & ~tokens.pos_in(Pos.VERB))
        doubted |= governors(doubted & tokens.relation_in({"aux", "auxpass", "advmod"}))
        # "Neither Ada nor Grace was hired", and both halves of "if … then".
        is_argument = tokens.relation_in({"nsubj", "nsubjpass", "dobj", "obj", "attr"})
        is_condition = governors(self._supposes) & tokens.relation_in({"advcl"})
        doubted |= governors(governors(self._denies) & is_argument | is_condition)

        suspends = self._suspends | governors(self._suspends & tokens.relation_in({"acomp"}))
        has_that = governors(tokens.relation_in({"mark"}))
        is_content = tokens.relation_in({"xcomp", "ccomp", "pcomp", "acomp", "prep"})
        is_content |= tokens.relation_in({"acl", "relcl"}) & (has_that | suspends[governor])
        is_alone = ~governors(tokens.relation_in({"nsubj", "nsubjpass", "aux", "auxpass"}))
        shares = (
            tokens.relation_in({"conj"}) & is_alone & ~governors(tokens.word_in(["but"]))[governor]
        )
        for _ in range(MOST_NESTING):
            doubted |= is_content & (doubted | suspends)[governor] | shares & doubted[governor]
        return doubted

    def near(self, spans: Spans) -> np.ndarray:
        """Without a parse to go by, mark the stretches with a cue in them or in their clause."""
        tokens = self.tokens
        opens_clause = tokens.opens_sentence | previous(tokens.word_in(",;:"))
        clause = np.flatnonzero(opens_clause)[opens_clause.cumsum()[spans.start] - 1]
        cues = self._denies | self._suspends & following(tokens.word_in(["that", "to"]))
        in_clause = Spans(clause, spans.end).total(cues)
        return in_clause + tokens.sentences_around(spans).total(self._supposes) > 0
