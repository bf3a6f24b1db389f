"""The encoder's view: whether the arguments are of the right types, and the words a paraphrase."""

from functools import cached_property

import numpy as np
from scipy import sparse

from bootie.learn.similarity import unit
from bootie.loop.agreement.cues import Cues
from bootie.loop.method import Lexicon, best_first
from bootie.relations.examples import Examples, by_side
from bootie.relations.views import Rows, Views

SAMPLE, COMMON_WORDS, MOST_MEMBERS = 1000, 200, 500
# A few seeds share a topic as well as a type. Their nearest part of the sample shares less.
BROAD_SHARE = 0.15
# The encoder finds more synonyms for a word in a sentence than for a word alone.
IN_USE = "someone {} something"


class Vectors:
    """Vectors for terms and words, less what all of them have in common in this corpus."""

    def __init__(self, views: Views) -> None:
        self._views = views
        draw = (views.task.arguments.terms[views.distinct] % np.uint64(1_000_003)).astype(float)
        raw = self._raw(views, views.distinct[best_first(draw, draw >= 0, SAMPLE)])
        # In a small corpus the sample's mean may be one type's own, so less is taken away.
        self._centre = raw.sum(axis=0) / (len(raw) + 50)
        self.sample = unit(raw - self._centre)

    def of_arguments(self, rows: Rows, chosen: np.ndarray) -> np.ndarray:
        return unit(self._raw(rows, chosen) - self._centre)

    def of_words(self, rows: Rows, counts: sparse.csr_array) -> np.ndarray:
        """Sum the vectors of each row's words."""
        used = np.unique(counts.indices)
        if not len(used):
            return np.zeros((counts.shape[0], len(self._centre)), np.float32)
        words = _embedded(rows, [IN_USE.format(rows.task.tokens.words[n]) for n in used.tolist()])
        return unit(counts[:, used] @ unit(words - self._word_centre))

    @cached_property
    def _word_centre(self) -> np.ndarray:
        uses, tokens = self._views.key_words.sum(axis=0), self._views.task.tokens
        uses = np.bincount(tokens.word[tokens.has_letter], minlength=len(uses)) * 1e-3 + uses
        words = [IN_USE.format(tokens.words[n]) for n in best_first(uses, uses > 0, COMMON_WORDS)]
        return _embedded(self._views, words).mean(axis=0)

    def _raw(self, rows: Rows, chosen: np.ndarray) -> np.ndarray:
        arguments = rows.task.arguments
        _, first, place = np.unique(arguments.terms[chosen], return_index=True, return_inverse=True)
        texts = [arguments.text(each).lower() for each in arguments.meant[chosen[first]]]
        # Something is always embedded, so that even no vectors have a width.
        return _embedded(rows, [*texts, "name"])[place]


class Meaning:
    def __init__(
        self, views: Views, vectors: Vectors, lexicon: Lexicon, examples: Examples
    ) -> None:
        self._views, self._vectors, self._lexicon = views, vectors, lexicon

        def centres(weights: np.ndarray, of_words: bool) -> np.ndarray:
            own = np.unique([n for row in weights for n in _weightiest(row)]).astype(int)
            if of_words:
                return unit(weights[:, own] @ vectors.of_words(views, views.key_words[own]))
            return unit(weights[:, own] @ vectors.of_arguments(views, own))

        self._slot_seeds, self._slots = (
            centres(w, False) for w in (examples.slot_seeds, examples.slots)
        )
        ranked = np.argsort(-(self._slot_seeds + self._slots) @ vectors.sample.T, kind="stable")
        nearest = ranked[:, : 1 + int(BROAD_SHARE * len(vectors.sample))]
        self._broad = unit(vectors.sample[nearest].sum(axis=1))
        self._seed_words, self._words = (
            centres(w, True) for w in (examples.seeds, examples.members)
        )
        self._members = [
            (
                own := _weightiest(row),
                np.minimum(row[own], 1) ** 0.25,
                vectors.of_words(views, views.key_words[own]),
            )
            for row in examples.members
        ]

    def cues(self, rows: Rows, chosen: np.ndarray) -> dict[str, Cues]:
        statements = rows.task.statements
        used, side = np.unique(
            np.r_[statements.head[chosen], statements.tail[chosen]], return_inverse=True
        )
        head, tail = np.split(side, 2)
        terms = self._vectors.of_arguments(rows, used).T
        broad = self._broad @ terms
        words = self._vectors.of_words(rows, rows.key_words[chosen])
        like = self._words @ words.T
        return {
            "types": {
                "like the seeds'": by_side(np.minimum(self._slot_seeds @ terms, 0.4), head, tail),
                "of their broad types": by_side(broad, head, tail),
                "of other slots' types": by_side(broad.max(axis=0) - broad, head, tail),
            },
            "meaning": {
                "like the seeds' words": self._seed_words @ words.T,
                "more like a rival's words": np.maximum(self._lexicon.best_rival(like) - like, 0),
                "paraphrases a member": self._paraphrases(rows, chosen, words),
            },
        }

    def _paraphrases(self, rows: Rows, chosen: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Find the nearest words among other pairs' statements with ends in the same roles."""
        views, found = self._views, []
        pairs = rows.task.hashes[rows.task.item[chosen], None]
        for own, trust, theirs in self._members:
            is_comparable = rows.frames[chosen, None] == views.frames[own]
            if rows is views:
                is_comparable &= pairs != views.task.hashes[views.task.item[own]]
            found.append((words @ theirs.T * trust * is_comparable).max(axis=1, initial=0))
        return np.array(found, np.float32)


def _weightiest(weights: np.ndarray) -> np.ndarray:
    return best_first(weights, weights > 0, MOST_MEMBERS)


def _embedded(rows: Rows, texts: list[str]) -> np.ndarray:
    assert rows.embed is not None
    return unit(rows.embed(texts))
