"""What to ask the user about terms, and why a term or pattern has not been promoted."""

from collections.abc import Callable

import numpy as np

from bootie.entries import Kind, held_labels
from bootie.errors import count
from bootie.loop.lexicon import Lexicon, Proposal, best_first, known
from bootie.loop.questions import (
    Asked,
    about_items,
    about_patterns,
    doubt,
    no_match,
    pattern_verdict,
    spread_examples,
)
from bootie.results import Mention
from bootie.seeds import identify
from bootie.tasks.terms.agreement import probabilities
from bootie.tasks.terms.corpus import TermCorpus, matches, near_spellings
from bootie.tasks.terms.lexicon import LoadedTerms
from bootie.tasks.terms.methods import is_default
from bootie.tasks.terms.scored import LEAST_PROBABILITY, ScoredTerms

POOL, QUESTIONS_PER_LABEL = 400, 150
UNLIKE = (
    f"None of its mentions is like the seeds: it scores under {LEAST_PROBABILITY} for every label."
)


def term_questions(loaded: LoadedTerms, lexicon: Lexicon) -> tuple[list[Asked], list[Asked]]:
    """Return the questions about terms and about patterns, ranked by the default method."""
    terms, corpus = loaded.scored(), loaded.corpus
    probability = probabilities(terms, lexicon)

    def examples(_: int, item: int) -> list[Mention]:
        return spread_examples(loaded, terms.originals.to_corpus(terms.occurrences(item)))

    def extractions(pattern: int) -> list[Mention]:
        own = corpus.patterns.spans_of(pattern)
        is_new = ~known(lexicon.items)[corpus.item[own]]
        return spread_examples(loaded, corpus.spans.where(np.sort(own[is_new])))

    def compare(items: np.ndarray) -> np.ndarray:
        vectors = terms.vectors(items)
        return (vectors @ vectors.T).clip(0)

    worth = np.array([_representative(row, compare) for row in doubt(lexicon, probability)])
    asked = about_items(lexicon, probability, worth, lambda n: identify(terms.text(n)), examples)
    return list(asked), list(about_patterns(terms, lexicon, corpus.patterns.text, extractions))


def _representative(doubts: np.ndarray, compare: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Value each term by the doubt that its answer would settle and no better question does.

    Mistakes come in families, such as cities among teams, and one answer speaks for a family.
    """
    worth, pool = np.zeros(len(doubts)), best_first(doubts, doubts > 0, POOL)
    if not len(pool):
        return worth
    # The root, as a whole family can be wrong and yet sure of itself.
    alike, own, covered = compare(pool), np.sqrt(doubts[pool]), np.zeros(len(pool))
    # A label with more doubt gets more questions, but not all of them.
    weights = own / np.sqrt(own.sum())
    for _ in range(min(len(pool), QUESTIONS_PER_LABEL)):
        gains = np.maximum(alike - covered, 0) @ weights
        best = gains.argmax()
        worth[pool[best]], covered = (
            max(gains[best], worth[pool[best]]),
            np.maximum(covered, alike[best]),
        )
    return worth


def why_not(loaded: LoadedTerms, kind: Kind, text: str, method: str) -> list[str]:
    spans = matches(loaded.corpus, text)
    if not spans.size:
        return no_match(near_spellings(loaded.corpus, text))
    occurs = f"It occurs {count(spans.size, 'time')}."
    if not held_labels(loaded.entries):
        return [occurs, "The project has no label of terms yet."]
    corpus, lexicon = loaded.items(method), loaded.lexicon(method)
    if kind == "pattern":
        items = {corpus.find(corpus.tokens.text(*span)) for span in zip(*spans, strict=True)}
        return pattern_verdict(lexicon, [item for item in items if item is not None], "term")
    if (item := corpus.find(text)) is not None and not lexicon.available[item]:
        return [occurs, "It is never a candidate: it is only part of a longer term."]
    if item is None:
        return [
            occurs,
            UNLIKE if is_default(method) else "It is never a candidate: it is no noun phrase.",
        ]
    proposal = loaded.method(method).propose(corpus, lexicon, 1)
    return [occurs, *_for_item(corpus, lexicon, proposal, item, method)]


def _for_item(
    corpus: TermCorpus | ScoredTerms, lexicon: Lexicon, proposal: Proposal, item: int, method: str
) -> list[str]:
    def verdict(label: int, row: np.ndarray) -> str:
        if obstacle := proposal.obstacle(label, item):
            return f"but {obstacle}"
        if proposal.promote_from is not None and row[item] < proposal.promote_from[label]:
            return f"and promotes from {proposal.promote_from[label]:.2f}"
        return f"with {count(int((row > row[item]).sum()), 'candidate')} ahead of it"

    lines = [
        f"For {label}, {method} now scores it {row[item]:.2f}, {verdict(number, row)}."
        for number, (label, row) in enumerate(zip(lexicon.labels, proposal.scores, strict=True))
        if not np.isnan(row[item])
    ]
    if lines:
        return lines
    if isinstance(corpus, ScoredTerms):
        return [UNLIKE]
    if not corpus.is_sound[item]:
        return ["Its boundaries are in doubt: it seldom stands as a whole phrase."]
    if not any(corpus.resembles(members)[item] for members in lexicon.members):
        return [
            f"It is {'a' if corpus.is_name[item] else 'no'} capitalised name, unlike the seeds."
        ]
    return ["None of the best patterns extracts it."]
