"""Finding names: runs of capitals, less the capitals that only start a sentence or a title.

What a capital means is judged from how the same corpus writes the word elsewhere.
"""

import numpy as np

from bootie.corpus.hashes import among, extend_hashes
from bootie.corpus.parsed import Pos
from bootie.corpus.spans import Spans, following, previous
from bootie.corpus.tokens import Tokens

# These never stand in lower case, so the corpus cannot show that they are no part of a name.
HONORIFICS = ("mr", "mrs", "ms", "dr", "prof", "sir", "mme")
PARTICLES = (
    *("van", "von", "de", "der", "den", "da", "di", "del", "della", "dos", "du"),
    *("la", "le", "al", "el", "bin", "ibn"),
)
# A word that comes before "of" in this many different names is part of them.
SEVERAL_NAMES = 3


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
