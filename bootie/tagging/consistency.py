"""One sense per discourse: what the rest of a document says about each of its words."""

import numpy as np

from bootie.corpus.spans import following, previous
from bootie.corpus.text import abbreviates
from bootie.corpus.tokens import Tokens

# However the others vote, this much of a vote goes to every label, so that they can be overruled.
DISSENT, DISSENT_PER_VOTE = 0.3, 0.05


def from_other_mentions(tokens: Tokens, probabilities: np.ndarray) -> np.ndarray:
    """Score each label for each capitalised word, by how the same word is tagged elsewhere.

    `probabilities` and the result have a row for each token and a column for each label.
    """
    capitalised = np.flatnonzero(tokens.has_capital)
    word, own = tokens.word_in_document[capitalised], probabilities[capitalised]
    votes = np.column_stack([np.bincount(word, column)[word] for column in own.T]) - own
    scores = np.zeros_like(probabilities)
    dissent = DISSENT + DISSENT_PER_VOTE * votes.sum(axis=1, keepdims=True)
    scores[capitalised] = np.log(votes + dissent)
    return scores


def from_long_forms(tokens: Tokens, probabilities: np.ndarray) -> np.ndarray:
    """Score "ARF" as the last word of "acute renal failure (ARF)" in the same document."""
    in_brackets = previous(tokens.word_in("(")) & following(tokens.word_in(");,"))
    long_form_end = np.full(len(tokens), -1)
    for short in np.flatnonzero(in_brackets & tokens.has_capital).tolist():
        letters = tokens.text(short, short + 1)
        first = max(short - 2 - 2 * len(letters), tokens.sentences.start[tokens.sentence[short]])
        starts = (start for start in range(first, short - 1) if tokens.after_space[start])
        if any(abbreviates(letters, tokens.text(start, short - 1)) for start in starts):
            long_form_end[tokens.word_in_document[short]] = short - 2
    meant = long_form_end[tokens.word_in_document]
    is_defined = (meant >= 0) & tokens.has_capital
    return np.log(probabilities[meant] + DISSENT_PER_VOTE) * is_defined[:, None]
