"""The parse, rewritten so that one meaning has one shape.

"Acme hired Ada", "Ada was hired by Acme", "Ada, whom Acme hired" and "Acme hired an engineer, Ada,
and Grace" all link "hired" to its subject Acme and its object Ada.
"""

from typing import NamedTuple, Self

import numpy as np

from bootie.patterns import notation, pair_notation
from bootie.patterns.contexts import (
    APPOSITION,
    CONJUNCT,
    MOST_CONJUNCTS,
    NOTHING,
    OBLIQUE,
    RELATIONS,
    dependents,
    head_tokens,
)
from bootie.patterns.pair_notation import MOST_STEPS
from bootie.text.english import RELATIVE_PRONOUNS
from bootie.text.parsed import Pos
from bootie.text.spans import Spans, previous
from bootie.text.tokens import Tokens

# A link's role is one of these, or the number of a preposition's word, counted on from them.
SUBJECT, OBJECT, OWNER, MODIFIER, CLAUSE, IS = range(len(pair_notation.LINKS))
PREPOSITIONS = len(pair_notation.LINKS)

SUBJECTS = RELATIONS[notation.SUBJECT] | RELATIONS[notation.PASSIVE_SUBJECT]
CLAUSES = {"xcomp", "advcl", "ccomp", "pcomp", "acomp"}
_ROLES = {
    SUBJECT: RELATIONS[notation.SUBJECT],
    OBJECT: RELATIONS[notation.OBJECT] | RELATIONS[notation.PASSIVE_SUBJECT] | {"oprd"},
    OWNER: RELATIONS[notation.OWNER],
    MODIFIER: RELATIONS[notation.MODIFIER] | {"nmod", "nummod"},
    CLAUSE: CLAUSES,
    IS: APPOSITION,
}
AT_ONCE = 50_000


class Links(NamedTuple):
    """Each array has an entry for each link. The ends are tokens."""

    above: np.ndarray
    below: np.ndarray
    role: np.ndarray
    stated_by: np.ndarray  # The word that, if it is in doubt, puts the link in doubt.

    @classmethod
    def joined(cls, *groups: Links) -> Self:
        return cls(*map(np.concatenate, zip(*groups, strict=True)))

    def where(self, chosen: np.ndarray) -> Links:
        return Links(*(values[chosen] for values in self))


def matching(keys: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List every pair of places at which two arrays have the same value.

    >>> [places.tolist() for places in matching(np.array([5, 7]), np.array([7, 6, 7]))]
    [[1, 1], [0, 2]]
    """
    order = np.argsort(others, kind="stable")
    found = Spans(*(np.searchsorted(others[order], keys, side) for side in ("left", "right")))
    key, place = found.positions()
    return key, order[place]


class Grammar:
    def __init__(self, tokens: Tokens, names: Spans) -> None:
        """Each of the `names`, which must not overlap, becomes one word."""
        self.tokens, self._names = tokens, names
        self._at = np.arange(len(tokens), dtype=np.int32)
        #: The token that stands for each: itself, or the head of its name.
        self.node = self._at.copy()
        name, inside = names.positions()
        self.node[inside] = head_tokens(tokens, names)[name]
        self._governor = self.node[self._at + tokens.parsed.head]
        self._is_node = (self.node == self._at) & (self._governor != self._at) & tokens.opens_word
        self._first = self._at
        for _ in range(MOST_CONJUNCTS):
            self._first = np.where(
                self._are(CONJUNCT)[self._first], self._governor[self._first], self._first
            )

    def links(self) -> Links:
        links = self._with_titles(Links.joined(self._direct(), self._by_preposition()))
        links = self._with_antecedents(links)
        links = Links.joined(links, self._shared_subjects(links))
        links = self._with_copulas(links)
        links = Links.joined(links, self._through_apposition(links))
        return links.where((links.above != links.below) & self.tokens.is_alphanumeric[links.above])

    def _are(self, relations: set[str]) -> np.ndarray:
        return self.tokens.relation_in(relations) & self._is_node

    def _have(self, relations: set[str]) -> np.ndarray:
        return dependents(self.tokens, self._governor, relations) != NOTHING

    def _direct(self) -> Links:
        """A conjunct has the role of the first in its list."""
        role = np.full(len(self._at), NOTHING, np.int32)
        for number, relations in _ROLES.items():
            role[self._are(relations)] = number
        role[self._have({"case"}) & self._are(OBLIQUE)] = NOTHING
        below = self._at[(role[self._first] != NOTHING) & self._is_node]
        above = self._governor[self._first[below]]
        return Links(above, below, role[self._first[below]], above)

    def _by_preposition(self) -> Links:
        tokens, governor, first = self.tokens, self._governor, self._first
        case = dependents(tokens, governor, {"case"})[first]
        is_under, is_marked = self._are({"pobj"})[first], self._are(OBLIQUE)[first]
        below = self._at[(is_under | is_marked & (case != NOTHING)) & self._is_node]
        word = np.where(is_under, governor[first], case)[below]
        above = np.where(is_under[below], governor[first[word]], governor[first[below]])
        is_agent = self._are({"agent"})[first[word]] | self._are({"obl:agent"})[first[below]]
        role = np.where(is_agent, SUBJECT, PREPOSITIONS + tokens.word[word]).astype(np.int32)
        return Links(above, below, role, above).where(tokens.form_is(str.isalpha)[word])

    def _with_titles(self, links: Links) -> Links:
        """Read "Acme spokesman Ada Lovelace" as "Ada Lovelace, Acme's spokesman"."""
        tokens, start = self.tokens, self._names.start
        is_noun = tokens.pos_in(Pos.NOUN, Pos.PROPN) & ~self._names.cover(len(tokens))
        start = start[previous(is_noun)[start] & ~tokens.opens_sentence[start]]
        title = np.full(len(tokens), NOTHING, np.int32)
        title[self.node[start]] = start - 1
        own = title[links.above]
        is_title = (links.below == own) & (links.role == MODIFIER)
        has_title = np.isin(links.above, links.above[is_title])
        above = np.where(has_title & (links.below < own), own, links.above)
        return links._replace(above=above, role=np.where(is_title, IS, links.role))

    def _with_antecedents(self, links: Links) -> Links:
        """Put the noun in the place that it has in a clause about it."""
        governor, first = self._governor, self._first
        is_relative = self._are({"relcl", "acl", "acl:relcl"})[first] & self._is_node
        verb = np.where(is_relative[links.above], links.above, governor[links.above])
        is_pronoun = self.tokens.word_in(RELATIVE_PRONOUNS)[links.below] & is_relative[verb]
        links = links._replace(below=np.where(is_pronoun, governor[first[verb]], links.below))
        rest = self._at[is_relative & (first == self._at) & ~np.isin(self._at, verb[is_pronoun])]
        is_object = self._have(SUBJECTS) | self._is_passive(has_no_subject=True)
        role = np.where(is_object[rest], OBJECT, SUBJECT).astype(np.int32)
        return Links.joined(links, Links(rest, governor[rest], role, rest))

    def _shared_subjects(self, links: Links) -> Links:
        """Lend a verb's subject to the verbs after "and" or "to" that have none."""
        tokens, is_passive = self.tokens, self._is_passive(has_no_subject=False)
        borrows = tokens.pos_in(Pos.VERB, Pos.AUX) & ~self._have(SUBJECTS)
        verbs = self._at[borrows & self._are(CONJUNCT | {"xcomp", "advcl"})]
        is_conjunct = self._are(CONJUNCT)[verbs]
        lender = np.where(is_conjunct, self._first[verbs], self._governor[verbs])
        subjects = links.where(links.role == np.where(is_passive[links.above], OBJECT, SUBJECT))
        stays_passive = is_passive[lender] & ~self._have({"dobj", "obj", "aux"})[verbs]
        is_object = np.where(
            is_conjunct,
            is_passive[verbs] | stays_passive,
            self._is_passive(has_no_subject=True)[verbs],
        )
        verb, subject = matching(lender, subjects.above)
        role = np.where(is_object[verb], OBJECT, SUBJECT).astype(np.int32)
        return Links(verbs[verb], subjects.below[subject], role, verbs[verb])

    def _is_passive(self, *, has_no_subject: bool) -> np.ndarray:
        """A verb with no subject of its own needs no "was" to be passive: "Ada, hired in May"."""
        marked = self._have({"auxpass", "aux:pass", "agent", *RELATIONS[notation.PASSIVE_SUBJECT]})
        if not has_no_subject:
            return marked
        is_active = self._have({"aux", "dobj", "obj"})
        return marked | ~is_active & ~self.tokens.form_is(lambda form: form.endswith("ing"))

    def _with_copulas(self, links: Links) -> Links:
        """Read "Ada is a director" as "Ada, a director"."""
        nouns = self._at[self._are({"attr"})[self._first] & self._is_node]
        subjects = links.where(links.role == SUBJECT)
        noun, subject = matching(self._governor[self._first[nouns]], subjects.above)
        role = np.full(len(noun), IS, np.int32)
        return Links.joined(
            links, Links(subjects.below[subject], nouns[noun], role, subjects.above[subject])
        )

    def _through_apposition(self, links: Links) -> Links:
        """Give "Ada" the role of "director" in "hired a director, Ada"."""
        apposed = links.where((links.role == IS) & self._are(APPOSITION)[self._first[links.below]])
        links = links.where(links.role != IS)
        link, other = matching(links.below, apposed.above)
        return links.where(link)._replace(below=apposed.below[other])


class Paths(NamedTuple):
    """Each array has a row for each path. Short paths are padded with NOTHING."""

    start: np.ndarray
    end: np.ndarray
    steps: np.ndarray  # Twice a link's role, and one more if it is climbed.
    words: np.ndarray  # The tokens between the steps.
    in_doubt: np.ndarray

    def where(self, chosen: np.ndarray) -> Paths:
        return Paths(*(values[chosen] for values in self))


def shortest_paths(
    links: Links, is_end: np.ndarray, is_barrier: np.ndarray, in_doubt: np.ndarray
) -> Paths:
    """Join the tokens that are ends, without passing through a barrier."""
    start, end = np.r_[links.above, links.below], np.r_[links.below, links.above]
    step = np.r_[2 * links.role, 2 * links.role + (links.role != IS)]
    doubted = np.tile(in_doubt[links.stated_by], 2)
    order = np.argsort(start, kind="stable")
    single = Paths(start, end, step[:, None], np.empty((len(end), 0), np.int32), doubted).where(
        order
    )

    found = [_padded(single.where(np.empty(0, int)))]
    firsts = np.flatnonzero(is_end[single.start])
    for chunk in range(0, len(firsts), AT_ONCE):
        paths = single.where(firsts[chunk : chunk + AT_ONCE])
        for length in range(MOST_STEPS):
            if length:
                paths = _extended(paths.where(~is_barrier[paths.end]), single)
            found.append(_padded(paths.where(is_end[paths.end])))
    paths = Paths(*map(np.concatenate, zip(*found, strict=True)))
    order = np.argsort((paths.steps != NOTHING).sum(axis=1), kind="stable")
    ends = (paths.start.astype(np.int64) << 32 | paths.end)[order]
    return paths.where(order[np.unique(ends, return_index=True)[1]])


def _extended(paths: Paths, single: Paths) -> Paths:
    low, high = np.searchsorted(
        single.start, [paths.end.min(initial=2**31 - 1), paths.end.max(initial=0) + 1]
    )
    path, step = matching(paths.end, single.start[low:high])
    paths, steps = paths.where(path), single.where(step + low)
    longer = Paths(
        paths.start,
        steps.end,
        np.hstack([paths.steps, steps.steps]),
        np.column_stack([paths.words, paths.end]),
        paths.in_doubt | steps.in_doubt,
    )
    return longer.where((longer.end != longer.start) & (longer.end != longer.words.T).all(axis=0))


def _padded(paths: Paths) -> Paths:
    more = ((0, 0), (0, MOST_STEPS - paths.steps.shape[1]))
    steps, words = (np.pad(v, more, constant_values=NOTHING) for v in (paths.steps, paths.words))
    return paths._replace(steps=steps, words=words)
