"""What to ask the user about terms, and why a term or pattern has not been promoted."""

from collections.abc import Callable
from functools import partial

import numpy as np

from bootie.entries import DEFAULT_METHOD, Kind
from bootie.errors import count
from bootie.loop.lexicon import Lexicon, Proposal, best_first, known
from bootie.loop.questions import (
    NEXT_UP,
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
from bootie.tasks.terms.agreement import Agreement
from bootie.tasks.terms.corpus import TermCorpus, matches, near_spellings
from bootie.tasks.terms.lexicon import LoadedTerms

POOL, QUESTIONS_PER_LABEL = 400, 150


def term_questions(loaded: LoadedTerms, lexicon: Lexicon) -> tuple[list[Asked], list[Asked]]:
    """Return the questions about terms and about patterns, ranked by the default method."""
    corpus, method = loaded.corpus, loaded.method(DEFAULT_METHOD)
    assert isinstance(method, Agreement)
    scores = method.scorer.score(corpus, lexicon, NEXT_UP)

    def examples(_: int, item: int) -> list[Mention]:
        own = corpus.occurrences_of(item)
        return spread_examples(loaded, corpus.spans.where(own[corpus.teaches[own]]))

    def extractions(pattern: int) -> list[Mention]:
        own = corpus.patterns.spans_of(pattern)
        is_new = ~known(lexicon.items)[corpus.item[own]]
        return spread_examples(loaded, corpus.spans.where(np.sort(own[is_new])))

    worth = np.array(
        [
            _representative(row, partial(method.scorer.likeness, corpus))
            for row in doubt(lexicon, scores.probability)
        ]
    )
    terms = about_items(
        lexicon, scores.probability, worth, lambda item: identify(corpus.text(item)), examples
    )
    return list(terms), list(about_patterns(corpus, lexicon, corpus.patterns.text, extractions))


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
    corpus, lexicon = loaded.corpus, loaded.lexicon()
    spans = matches(corpus, text)
    if not spans.size:
        return no_match(near_spellings(corpus, text))
    if kind == "pattern":
        items = {corpus.find(corpus.tokens.text(*span)) for span in zip(*spans, strict=True)}
        return pattern_verdict(lexicon, [item for item in items if item is not None], "term")
    found = f"It occurs {count(spans.size, 'time')}."
    item = corpus.find(text)
    if item is None or not lexicon.available[item]:
        return [found, "It is never a candidate: it is no noun phrase, or only part of a term."]
    if not lexicon.labels:
        return [found, "The project has no label of terms yet."]
    proposal = loaded.method(method).propose(corpus, lexicon, 1)
    return [found, *_for_item(corpus, lexicon, proposal, item, method)]


def _for_item(
    corpus: TermCorpus, lexicon: Lexicon, proposal: Proposal, item: int, method: str
) -> list[str]:
    def verdict(label: int, row: np.ndarray) -> str:
        if obstacle := proposal.obstacle(label, item):
            return f"but {obstacle}"
        if proposal.promote_from and row[item] < proposal.promote_from:
            return f"and promotes from {proposal.promote_from}"
        return f"with {count(int((row > row[item]).sum()), 'candidate')} ahead of it"

    lines = [
        f"For {label}, {method} now scores it {row[item]:.2f}, {verdict(number, row)}."
        for number, (label, row) in enumerate(zip(lexicon.labels, proposal.scores, strict=True))
        if not np.isnan(row[item])
    ]
    if lines:
        return lines
    if not corpus.is_sound[item]:
        return ["Its boundaries are in doubt: it seldom stands as a whole phrase."]
    if not any(corpus.resembles(members)[item] for members in lexicon.members):
        return [
            f"It is {'a' if corpus.is_name[item] else 'no'} capitalised name, unlike the seeds."
        ]
    return ["None of the best patterns extracts it."]
