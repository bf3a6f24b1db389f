"""The stretches of text that could be terms: names, noun phrases, and their parts.

What a capital means is judged from how the same corpus writes the word elsewhere.
"""

from dataclasses import dataclass

import numpy as np

from bootie.text.english import HONORIFICS, PARTICLES
from bootie.text.hashes import among, extend_hashes
from bootie.text.parsed import Pos
from bootie.text.spans import Spans, following, previous
from bootie.text.tokens import Tokens

MOST_WORDS = 6
MOST_TOKENS = 16
# A word that comes before "of" in this many different names is part of them.
SEVERAL_NAMES = 3
# An adjective that stands alone this often describes ("severe") and does not classify ("renal").
DESCRIBING_SHARE = 0.05
# A label is taken to hold only names, or no names, if this share of its examples agree.
ONE_KIND = 0.8


@dataclass(frozen=True)
class Candidates:
    """Distinct spans in reading order. They overlap where the right boundary is in doubt."""

    spans: Spans
    is_whole: np.ndarray  # The likeliest boundaries: a full name, or a noun and its classifiers.
    is_name: np.ndarray  # Capitalised throughout.
    cuts_name: np.ndarray  # Only a part of the name that stands here.


def find_candidates(tokens: Tokens, names: Names) -> Candidates:
    phrases = Phrases(tokens, names)
    with_of, is_one_name, first_half = names.with_of()
    is_half = np.zeros(names.spans.size, bool)
    is_half[first_half[is_one_name]] = is_half[first_half[is_one_name] + 1] = True

    all_names = Spans.joined(names.spans, with_of)
    whole_names = Spans.joined(names.spans.where(~is_half), with_of.where(is_one_name))
    plain_word = tokens.has_letter & ~names.is_name
    whole = Spans.joined(whole_names, phrases.cores.where(phrases.cores.total(plain_word) > 0))

    # Names stay in one piece within a longer phrase.
    in_name = names.is_name & previous(names.is_name) & ~names.opens_name
    opens = phrases.opens_compound & ~in_name
    name_word = tokens.after_space & tokens.has_capital
    spans = Spans.joined(
        whole,
        all_names,
        _numbered(tokens, Spans.joined(names.spans, phrases.cores)),
        _eponyms(tokens, names, phrases.cores),
        _parts(names.spans, name_word, following(tokens.after_space) & tokens.has_capital),
        _parts(phrases.runs, opens, phrases.can_end & ~following(in_name)),
    )
    spans = spans.where(np.unique(spans.code, return_index=True)[1])
    spans = spans.where(_is_plausible(tokens, spans))

    is_name = (spans.total(~names.is_name) == 0) | among(spans.code, with_of.code)
    is_whole = among(spans.code, whole.code)
    inside_name = spans.total(~whole_names.cover(len(tokens))) == 0
    return Candidates(spans, is_whole, is_name, cuts_name=inside_name & ~is_whole)


def _numbered(tokens: Tokens, spans: Spans) -> Spans:
    """Extend spans over a number that follows them: "Apollo 11", "interleukin 2"."""
    is_integer = tokens.form_is(str.isdecimal) & tokens.after_space & ~tokens.opens_sentence
    ends_there = following(tokens.after_space | tokens.word_in(",.;)"))
    spans = spans.where(following(is_integer & ends_there)[spans.end - 1])
    return Spans(spans.start, spans.end + 1)


def _eponyms(tokens: Tokens, names: Names, cores: Spans) -> Spans:
    """Join a name to the noun that it owns: "Crohn's disease"."""
    owned = cores.where((cores.length == 1) & previous(tokens.word_in(["'s"]))[cores.start])
    _, name, noun = np.intersect1d(names.spans.end + 1, owned.start, return_indices=True)
    return Spans(names.spans.start[name], owned.end[noun])


def _parts(runs: Spans, can_start: np.ndarray, can_end: np.ndarray) -> Spans:
    """List the stretches of each run that start and end at its own edges or where allowed."""
    can_start, can_end = can_start.copy(), can_end.copy()
    can_start[runs.start] = can_end[runs.end - 1] = True
    run, start = runs.positions()
    start, limit = start[can_start[start]], runs.end[run[can_start[start]]]
    parts = []
    for length in range(1, MOST_TOKENS + 1):
        fits = start + length <= limit
        start, limit = start[fits], limit[fits]
        parts.append(Spans(start, start + length).where(can_end[start + length - 1]))
    return Spans.joined(*parts)


def _is_plausible(tokens: Tokens, spans: Spans) -> np.ndarray:
    is_short = (spans.total(tokens.after_space) <= MOST_WORDS) & (spans.length <= MOST_TOKENS)
    is_substantial = tokens.form_is(lambda form: len(form) > 1 or not form.isascii())
    is_acronym = tokens.form_is(str.isupper) & tokens.is_content
    says_something = is_substantial & tokens.has_letter & (~tokens.is_stop_word | is_acronym)
    is_initials = spans.total(tokens.has_capital) > 1
    return is_short & ((spans.total(says_something) > 0) | is_initials)


class Names:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.in_lower_case = tokens.frequency(tokens.has_letter & ~tokens.has_capital)
        self.capital_tells = self._capital_tells()
        self.in_capitals = tokens.frequency(self.capital_tells & tokens.has_capital)

        name_word = self._name_words()
        self.is_title = self._titles(name_word)
        runs = self._runs(name_word & ~self.is_title)
        self.opens_name = tokens.opens_sentence | self._after_adjective(runs)
        self.spans = Spans.runs(runs.cover(len(tokens)), self.opens_name)
        self.is_name = self.spans.cover(len(tokens))

    def with_of(self) -> tuple[Spans, np.ndarray, np.ndarray]:
        """Join neighbouring names across "of".

        Returns the joined spans, whether each is likely to be one name ("Bank of England" but
        not "Ada Lovelace of England"), and the index of each one's first half.
        """
        tokens, (start, end) = self.tokens, self.spans
        gap_start, gap_end = end[:-1], start[1:]
        is_of = tokens.word_in(["of"])[gap_start]
        has_article = (gap_end - gap_start == 2) & tokens.word_in(["the"])[gap_end - 1]
        same_sentence = tokens.sentence[start[:-1]] == tokens.sentence[gap_end]
        first = np.flatnonzero(is_of & ((gap_end - gap_start == 1) | has_article) & same_sentence)
        last_word = end[first] - 1
        is_common_noun = (self.in_lower_case[last_word] > 0) & self.capital_tells[last_word]
        joined = Spans(start[first], end[first + 1])
        distinct = np.unique(tokens.hashes(joined), return_index=True)[1]
        uses = np.bincount(tokens.word[last_word[distinct]], minlength=len(tokens.words))
        return joined, is_common_noun | (uses[tokens.word[last_word]] >= SEVERAL_NAMES), first

    def _capital_tells(self) -> np.ndarray:
        """Mark the places where a word would be in lower case unless it were a name."""
        tokens = self.tokens
        sentences = tokens.sentences
        letters_before = tokens.has_letter.cumsum(dtype=np.int32) - tokens.has_letter
        opens = letters_before == letters_before[sentences.start][tokens.sentence]
        opens |= previous(tokens.word_in('":') & (tokens.after_space | tokens.word_in(":")))

        plain = sentences.total(tokens.is_content & ~tokens.has_capital)
        capitals = sentences.total(tokens.has_capital)
        usually_plain = self.in_lower_case > tokens.frequency(tokens.has_capital & ~opens)
        raised = sentences.total(tokens.has_capital & usually_plain & ~opens)
        is_title_case = (plain == 0) & (raised >= 2) & (3 * raised >= capitals)
        return ~opens & ~tokens.is_shouted & ~is_title_case[tokens.sentence]

    def _name_words(self) -> np.ndarray:
        tokens = self.tokens
        capital = tokens.has_capital & ~(tokens.pos_in(Pos.PRON) & tokens.word_in("i"))
        certain = capital & self.capital_tells
        unseen = (self.in_capitals == 0) & (self.in_lower_case == 0)
        looks_proper = tokens.pos_in(Pos.PROPN, Pos.UNKNOWN) & ~tokens.is_stop_word
        usually_name = (self.in_capitals > self.in_lower_case) & ~tokens.is_stop_word
        name = certain | capital & (usually_name | unseen & looks_proper)

        # "New" is a name before "York", if the two have been seen together as one.
        word = tokens.word_hashes[tokens.word]
        pair = extend_hashes(word, following(word))
        adjacent = np.flatnonzero(capital & following(capital & ~tokens.opens_sentence))
        seen = adjacent[certain[adjacent] & certain[adjacent + 1]]
        paired = adjacent[among(pair[adjacent], pair[seen])]
        name[paired] = name[paired + 1] = True

        # An opening word before a name, as in "Mark Lee said" but not "Spokesman Lee said".
        before_name = following(certain & ~tokens.opens_sentence)
        describes = tokens.frequency(before_name & ~tokens.has_capital)
        belongs = tokens.frequency(before_name & certain)
        tagged_proper = tokens.pos_in(Pos.PROPN) & ~tokens.is_stop_word
        name |= capital & before_name & tagged_proper & (belongs >= describes)
        return name | tokens.form_is(_is_initial) & following(tokens.word_in(".")) & following(
            following(certain)
        )

    def _titles(self, name_word: np.ndarray) -> np.ndarray:
        """Mark words like "President": common nouns that are followed by many full names."""
        tokens = self.tokens
        runs = self._runs(name_word)
        run, place = runs.positions()
        end = runs.end[run]
        leads = (place + 1 < end) & name_word[place] & following(tokens.after_space)[place]
        place, rest = place[leads], Spans(place[leads] + 1, end[leads])
        is_rare_word = self.in_lower_case * 4 <= self.in_capitals
        is_full_name = (rest.total(tokens.after_space) >= 2) & is_rare_word[rest.start]
        is_full_name &= is_rare_word[rest.end - 1]

        word = tokens.word[place]
        pairs = extend_hashes(tokens.word_hashes[word], tokens.hashes(rest))
        distinct = np.unique(pairs, return_index=True)[1]
        size = len(tokens.words)
        sequels = np.bincount(word[distinct], minlength=size)
        full_names = np.bincount(word[distinct], is_full_name[distinct], minlength=size)
        precedes_names = ((full_names >= 2) & (3 * full_names >= sequels))[tokens.word]
        is_noun = tokens.frequency(~tokens.has_capital & tokens.pos_in(Pos.NOUN, Pos.UNKNOWN)) > 0

        title = np.zeros(len(tokens), bool)
        title[place] = (
            precedes_names & is_noun & following(self.in_capitals >= self.in_lower_case)
        )[place]
        for _ in range(2):  # "Deputy Prime" before "Minister".
            title |= name_word & following(title & ~tokens.opens_sentence) & ~is_rare_word
        return title | tokens.word_in(HONORIFICS) & tokens.form_is(str.istitle)

    def _after_adjective(self, runs: Spans) -> np.ndarray:
        """Mark where a new name begins in "American Ada Lovelace", unlike "American Airlines"."""
        tokens = self.tokens
        alone = tokens.frequency(runs.where(runs.length == 1).cover(len(tokens)))
        is_adjective = 2 * tokens.frequency(tokens.pos_in(Pos.ADJ)) > self.in_capitals
        stands_alone = is_adjective & (3 * alone > self.in_capitals) & following(tokens.after_space)
        runs = runs.where((runs.length > 1) & stands_alone[runs.start])
        rest = Spans(runs.start + 1, runs.end)
        is_common = tokens.has_letter & (self.in_lower_case > self.in_capitals)
        begins = np.zeros(len(tokens), bool)
        begins[rest.start] = (rest.total(tokens.after_space) > 1) & (rest.total(is_common) == 0)
        return begins

    def _runs(self, name_word: np.ndarray) -> Spans:
        """Join name words, and the small things that stand between or after them."""
        tokens = self.tokens
        attached = ~tokens.after_space
        # The full stop of an initial or abbreviation, unless it also ends the sentence.
        stop = tokens.word_in(".") & attached & previous(name_word)
        abbreviates = ~tokens.opens_word | previous(tokens.form_is(_is_initial))
        member = name_word | stop & abbreviates & ~following(tokens.opens_sentence)

        particle = tokens.word_in(PARTICLES)
        hyphen = tokens.word_in("-'") & attached & following(attached)
        member |= particle & following(hyphen) & following(following(name_word))
        member |= tokens.is_alphanumeric & ~tokens.has_letter & previous(hyphen & previous(member))
        link = particle | hyphen | tokens.word_in("&")
        links = Spans.runs(link & ~member, tokens.opens_sentence)
        inside = previous(member)[links.start] & following(member)[links.end - 1]
        member |= links.where(inside).cover(len(tokens))

        # "Seo-yeon Park", but not "London-based Acme".
        given_name = previous(hyphen & previous(member)) & following(name_word)
        given_name &= ~tokens.pos_in(Pos.VERB, Pos.ADP) & (
            self.in_lower_case <= tokens.frequency(given_name)
        )
        member |= given_name | following(given_name)
        runs = Spans.runs(member, tokens.opens_sentence)
        return runs.where(runs.total(name_word) > 0)


def _is_initial(form: str) -> bool:
    return len(form) == 1 and form.isupper()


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
