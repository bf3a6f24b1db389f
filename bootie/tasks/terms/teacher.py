"""Labelling some of the corpus for the tagger to learn from: part surely, and part left open."""

from typing import NamedTuple

import numpy as np

from bootie.entries import GIVEN, held_labels
from bootie.loop.lexicon import Lexicon, Status
from bootie.models.states import sampled
from bootie.tasks.terms.agreement import best_f1, probabilities
from bootie.tasks.terms.annotation import Annotation
from bootie.tasks.terms.lexicon import LoadedTerms
from bootie.tasks.terms.occurrences import LEAST_PROBABILITY, Occurrences
from bootie.tasks.terms.scored import UNREAD_TOKENS, ScoredTerms
from bootie.text.hashes import among
from bootie.text.parsed import Parsed
from bootie.text.spans import Spans

READ_TOKENS = 160_000  # To learn from, with an encoder.
# Tagging from half of the best F1 that can be had is what reaches it. These are shares of that F1.
MENTION_FROM, UNKNOWN_FROM = 0.45, 0.15
# The least probability of a term that its label holds, whichever method found it.
HELD_PROBABILITY = 0.4


class Lesson(NamedTuple):
    text: Parsed
    states: np.ndarray | None  # For each token, if the project has an encoder.
    annotation: Annotation


def lesson_from(loaded: LoadedTerms) -> Lesson:
    if not len(loaded.tokens) or not held_labels(loaded.entries):
        return _unlabelled(loaded)
    terms = loaded.score(READ_TOKENS)
    is_chosen, has_states = terms.teachable(), len(terms.views.read) > 0
    lexicon = loaded.lexicon_of(terms)
    given = [entry for entry in loaded.held if entry.status in GIVEN]
    possible = _occurrences(terms, lexicon, terms.matches(given), is_chosen)
    spans, chances = possible.spans.within(is_chosen), _mention_chances(possible, lexicon)

    shares = chances / np.array([best_f1(row) + 1e-6 for row in chances])[:, None]
    is_given = possible.is_given & ~(lexicon.contains @ possible.is_given)
    shares = np.maximum(shares, is_given * (MENTION_FROM + 1e-3))
    surety = shares.max(axis=0)
    sure = np.flatnonzero(surety > MENTION_FROM)
    sure = sure[spans.where(sure).best_apart(surety[sure] * spans.length[sure] ** 0.25)]
    is_unknown = spans.where(surety > UNKNOWN_FROM).cover(is_chosen.sum())
    found = Annotation(spans.where(sure), (shares[:, sure] / surety[sure]).T, is_unknown)
    text, states = terms.tokens.parsed.where(is_chosen), terms.views.states
    return Lesson(text, states if has_states else None, found)


def _occurrences(
    terms: ScoredTerms, lexicon: Lexicon, given: Spans, is_chosen: np.ndarray
) -> Occurrences:
    is_given, is_rejected = lexicon.items == Status.GIVEN, lexicon.items == Status.REJECTED
    by_string = np.maximum(probabilities(terms, lexicon), HELD_PROBABILITY * lexicon.members)
    is_rejected &= ~lexicon.best_rival(is_given)  # A rival's seed may still have our sense too.
    by_string *= ~(is_rejected | lexicon.contains.T @ is_rejected)
    kept = (by_string.max(axis=0) >= LEAST_PROBABILITY)[terms.item]
    kept &= terms.spans.total(~is_chosen) == 0
    # An item ignores case, and a seed such as "May" does not.
    kept &= ~is_given.any(axis=0)[terms.item] | among(terms.spans.code, given.code)
    return terms.possible_mentions(kept, by_string, is_given)


def _mention_chances(found: Occurrences, lexicon: Lexicon) -> np.ndarray:
    chances = found.chances(lexicon.rivals)
    # A label keeps only what none of the labels within it takes.
    chances *= 1 - np.array([chances[inner].max(axis=0, initial=0) for inner in lexicon.contains])
    return chances


def _unlabelled(loaded: LoadedTerms) -> Lesson:
    """With no seeds, the corpus is only unlabelled text for the gold."""
    tokens, has_states = loaded.tokens, loaded.embed is not None and len(loaded.tokens) > 0
    spans = sampled(tokens, READ_TOKENS if has_states else UNREAD_TOKENS)
    return Lesson(
        tokens.parsed.where(spans.cover(len(tokens))),
        loaded.states.read(tokens, spans) if has_states else None,
        Annotation(Spans.joined(), np.zeros((0, 1)), np.ones(spans.length.sum(), bool)),
    )
