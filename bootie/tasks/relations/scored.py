"""Every likely statement of each relation, with its probability, from the user's word alone."""

from collections.abc import Sequence

import numpy as np

from bootie.loop.lexicon import Lexicon, Status, best_first
from bootie.models.states import States
from bootie.progress import stage
from bootie.tagging.rules import Read
from bootie.tasks.relations.candidates import Candidates, Filling
from bootie.tasks.relations.corpus import PairCorpus
from bootie.tasks.relations.guidance import Guidance
from bootie.tasks.relations.hypotheses import Infer
from bootie.tasks.relations.judge import Judge
from bootie.tasks.relations.profile import Profile, same_pattern
from bootie.tasks.relations.slots import Examples, Slots, sifted
from bootie.tasks.relations.statements import BETWEEN, PATH
from bootie.tasks.relations.wording import Bags, Lifts
from bootie.tasks.terms.corpus import TermCorpus
from bootie.text.spans import Spans

# With fewer terms than this in a slot, what is worded as the seeds are gives examples too.
ENOUGH_SEEDS = 4
# For each relation, the encoder reads so many statements that are worded like its examples.
MOST_ALIKE = 60
# The entailment model reads so many open candidates, and so many more for each promoted pair.
SHORTLIST, PER_PROMOTED = 100, 2
MOST_PER_PAIR = 3
# It also reads one of each of so many common wordings, and those that imply the relation go first.
MOST_WORDINGS, PARAPHRASE_BOOST = 60, 4
# Without an encoder, the least chance of an argument. In the corpus it halves at so many tokens.
FLOOR, NEW_TEXT_FLOOR, FEW_TOKENS = 0.5, 0.2, 1000


class ScoredPairs:
    def __init__(
        self,
        terms: TermCorpus,
        plain: PairCorpus,
        guidance: Sequence[Guidance],
        labelled: Sequence[Sequence[str]],
        states: States | None,
        infer: Infer | None,
    ) -> None:
        """`plain` has the arguments that rules find, and `labelled` each slot's label's seeds."""
        guidance = [each.with_symmetry(plain) for each in guidance]
        has_pattern, alike = _likeness(plain, guidance)
        examples = [
            own
            for each, marks in zip(guidance, has_pattern, strict=True)
            for own in _slot_examples(plain, each, marks, states)
        ]
        for own, seeds in zip(examples, labelled, strict=True):
            own.terms.extend(seeds)
        self.slots = Slots(terms, examples, states, alike)
        text = Read(terms.tokens, terms.names, terms.candidates)
        corpus = self.corpus = PairCorpus(text, plain.given, self.slots.fillers.spans)
        self._sorts = self.slots.usual_sorts(corpus.arguments)
        floors = None if states else self.floors(is_new_text=False)
        filling = Filling(corpus, self.slots.fillers.of(corpus.arguments, floors))
        bags = Bags.of(corpus.statements)
        self.judges, self._order = [], []
        for number, each in enumerate(stage("Learning the relations", guidance, len(guidance))):
            candidates = Candidates(filling, number, each.stated(corpus))
            weights = each.weights(corpus, filling.both(number))
            profile = Profile.learned(each, weights, candidates, bags, infer)
            self.judges.append(Judge(profile, candidates, bags, infer))
            self._order.append(self._reading_order(self.judges[-1]))

    def floors(self, *, is_new_text: bool) -> np.ndarray:
        """Give the least chances to use without an encoder, when an unseen name may be anything."""
        floor = FLOOR * FEW_TOKENS / (FEW_TOKENS + len(self.corpus.tokens))
        return np.float32(max(floor, NEW_TEXT_FLOOR * is_new_text)) * self._sorts

    def scores(
        self, lexicon: Lexicon, quota: int, is_strict: bool = False, also: int = -1
    ) -> np.ndarray:
        """Relations by statements. Only the best candidates are scored, and the item `also`."""
        scores = np.zeros((len(self.judges), self.corpus.statements.size), np.float32)
        for label, (judge, order) in enumerate(zip(self.judges, self._order, strict=True)):
            if is_strict:
                order = order[judge.is_extracted[order]]
            item = self.corpus.item[judge.rows[order]]
            promoted = lexicon.items[label] == Status.PROMOTED
            depth = SHORTLIST + PER_PROMOTED * (promoted.sum() + quota)
            is_open = lexicon.open[label, item] & (judge.is_hopeful[order] | is_strict)
            is_chosen = is_open & (is_open.cumsum() <= depth) | promoted[item] | (item == also)
            scores[label, judge.rows] = judge.scores(order[is_chosen], is_strict=is_strict)
        return scores * self.corpus.teaches

    def _reading_order(self, judge: Judge) -> np.ndarray:
        """Order the candidates by their promise, with only the best few of each pair."""
        statements, rows = self.corpus.statements, judge.rows
        promise = judge.promise * self.corpus.teaches[rows]
        order = best_first(100 * promise, promise > 0, len(rows))
        shape = np.where(statements.has_path[rows[order]], PATH, BETWEEN)
        _, first, wording, counts = np.unique_all(statements.patterns[rows[order], shape])
        mass = np.bincount(wording, judge.candidates.prior[order], len(first))
        common = best_first(mass, (counts > 1) & judge.is_hopeful[order[first]], MOST_WORDINGS)
        judge.read(order[first[common]])
        boost = np.ones(len(first))
        boost[common] += PARAPHRASE_BOOST * judge.implied[order[first[common]]]
        odds = boost[wording] * promise[order] / (1.001 - promise[order])
        order = order[np.argsort(-odds.round(5), kind="stable")]

        item = self.corpus.item[rows[order]]
        by_item = np.argsort(item, kind="stable")
        rank = np.arange(len(item)) - np.searchsorted(item[by_item], item[by_item])
        return order[np.sort(by_item[rank < MOST_PER_PAIR])]


def _slot_examples(
    plain: PairCorpus, guidance: Guidance, has_pattern: np.ndarray, states: States | None
) -> list[Examples]:
    """`has_pattern` marks the statements that are worded as the relation's examples are."""
    extracted = (guidance.extracted(plain) | has_pattern) & plain.teaches
    stated = guidance.stated(plain)
    extracted &= ~guidance.rejected(plain) & ~stated
    slots = []
    for place, side in enumerate(plain.statements.sides):
        seeds = sorted({pair[place] for pair in guidance.pairs})
        wants_more = len(seeds) < ENOUGH_SEEDS
        terms, odd = sifted(plain.arguments, side[extracted & wants_more], side[stated], states)
        slots.append(Examples(seeds + terms, odd))
    if guidance.is_symmetric:
        return [own._replace(terms=slots[0].terms + slots[1].terms) for own in slots]
    return slots


def _likeness(plain: PairCorpus, guidance: Sequence[Guidance]) -> tuple[np.ndarray, Spans]:
    """Mark the statements that have each relation's examples' patterns, and find the most alike."""
    weights, statements = np.array([own.weights(plain, 1) for own in guidance]), plain.statements
    by_bag = [Lifts.learned(bag, weights, plain.teaches)[1] for bag in Bags.of(statements)]
    likeness = (sum(by_bag) + weights) * np.exp(-statements.looseness)
    best = [best_first(row, plain.teaches & (row > 0), MOST_ALIKE) for row in likeness]
    return same_pattern(by_bag[0]) >= 0.5, statements.extent.where(np.concatenate(best))
