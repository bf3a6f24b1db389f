"""The default method's features: a statement's wording, its arguments, and their meaning."""

from functools import cached_property

import numpy as np
from scipy import sparse

from bootie.learn.lift import lift
from bootie.learn.similarity import unit
from bootie.learn.views import NamedFeatures
from bootie.loop.lexicon import Lexicon, best_first
from bootie.tasks.relations.arguments import Sort
from bootie.tasks.relations.features import Rows, Views
from bootie.tasks.relations.types import Examples, Types, by_side
from bootie.text.hashes import HashTable

SAMPLE, COMMON_WORDS, MOST_MEMBERS = 1000, 200, 500
# A few seeds share a topic as well as a type. Their nearest part of the sample shares less.
BROAD_SHARE = 0.15
# The encoder finds more synonyms for a word in a sentence than for a word alone.
IN_USE = "someone {} something"


class Lifts:
    """How much each feature of one set goes with each class's examples."""

    def __init__(self, views: Views, name: str, examples: np.ndarray) -> None:
        self._views, self._name = views, name
        background = np.repeat(getattr(views.shares, name), len(examples), axis=0)
        self._lift = lift(getattr(views.features, name), examples, background)

    def of(self, rows: Rows) -> np.ndarray:
        """Classes by rows: the mean lift of a row's features. An example is left out of its own."""
        sums = self._lift.by_item
        if rows is not self._views:
            sums = self._lift.by_feature @ getattr(rows.features, self._name).T
        return (sums / (getattr(rows.totals, self._name) + 1)).astype(np.float32)


class Wording:
    def __init__(self, views: Views, lexicon: Lexicon, examples: Examples) -> None:
        self._views, self._lexicon = views, lexicon
        self._lifts = [
            Lifts(views, name, examples.members) for name in ("patterns", "path", "surface")
        ]
        self._against = [
            Lifts(views, name, examples.rejected)
            for name in ("path", "surface")
            if examples.rejected.any()
        ]
        totals = examples.members.sum(axis=1) + 1e-6
        self._listed = (examples.members @ views.corpus.statements.is_listed / totals)[:, None]

    def features(self, rows: Rows) -> NamedFeatures:
        corpus, statements, is_own = rows.corpus, rows.corpus.statements, rows is self._views
        patterns, path, surface = (lifts.of(rows) for lifts in self._lifts)
        fit = np.maximum(path, surface)
        rival = np.max(
            [self._lexicon.best_rival(fit), *(each.of(rows) for each in self._against)], 0
        )
        sentences = np.bincount(corpus.item, corpus.teaches)[corpus.item] if is_own else 1
        return {
            "a member's pattern": np.tanh(patterns),
            "a member's pattern, with words": np.clip(3 * patterns, 0, 1)
            * (rows.key_words.sum(axis=1) > 0),
            "fits the relation": np.tanh(fit),
            "its words fit": np.tanh(np.maximum(surface, 0)),
            "fits a rival better": np.maximum(rival - fit, 0),
            "an argument has a better partner": sum(
                greatest_in_group(fit, side) - fit for side in (statements.head, statements.tail)
            ),
            # Unless the members are so too: "Ada and William married".
            "only in one list": statements.is_listed * np.maximum(1 - 3 * self._listed, 0),
            "repeated": np.log(np.maximum(sentences, np.ones(statements.size, np.float32))),
        }


class Traits:
    def __init__(self, views: Views, examples: Examples, types: Types) -> None:
        self._views, self._types, arguments = views, types, views.corpus.arguments
        self._spelling = Lifts(views, "spelling", examples.slots)
        self._company = Lifts(views, "company", examples.slots).of(views)
        terms, self._term = np.unique(arguments.terms, return_inverse=True)
        # The last column answers for a term that the corpus does not have.
        self._terms, size = HashTable(terms), len(terms) + 1
        self._uses = np.bincount(self._term, minlength=size)
        self._totals = np.array([np.bincount(self._term, row, size) for row in self._company])
        sorts = np.array([np.bincount(arguments.sort, row, len(Sort)) for row in examples.slots])
        self._sorts = np.log((sorts + 0.05) / (sorts.max(axis=1, keepdims=True) + 0.05))

    def features(self, rows: Rows) -> NamedFeatures:
        arguments, statements, is_own = (
            rows.corpus.arguments,
            rows.corpus.statements,
            rows is self._views,
        )
        term = self._term if is_own else self._terms.find(arguments.terms)
        # Only a term's other mentions: this one's company would count its wording twice.
        others = self._totals[:, term] - (self._company if is_own else 0)
        company, spelling = others / (self._uses[term] + (not is_own)), self._spelling.of(rows)
        either = self._sorts[:, [Sort.NAME, Sort.COMMON]].max(axis=1, keepdims=True)
        may_be_either = ~arguments.case_tells & (arguments.sort <= Sort.COMMON)
        both = spelling + company
        features = {
            "fit their slots": np.tanh(both),
            "fit other slots better": both.max(axis=0) - both,
            "of the seeds' sorts": np.where(may_be_either, either, self._sorts[:, arguments.sort]),
            "have their slots' labels": np.array(
                [np.isin(arguments.terms, t) for t in self._types.members]
            ),
        }
        sides = statements.head, statements.tail
        return {
            name: by_side(values.astype(np.float32), *sides) for name, values in features.items()
        }


def greatest_in_group(scores: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Replace each score by the greatest in its row and group, or by 0."""
    greatest = np.zeros((len(scores), group.max(initial=0) + 1), scores.dtype)
    for best, row in zip(greatest, scores, strict=True):
        scored = np.flatnonzero(row > 0)
        np.maximum.at(best, group[scored], row[scored])
    return greatest.take(group, axis=1)


class Vectors:
    """Vectors for terms and words, less what all of them have in common in this corpus."""

    def __init__(self, views: Views) -> None:
        self._views = views
        draw = (views.corpus.arguments.terms[views.distinct] % np.uint64(1_000_003)).astype(float)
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
        words = _embedded(rows, [IN_USE.format(rows.corpus.tokens.words[n]) for n in used.tolist()])
        return unit(counts[:, used] @ unit(words - self._word_centre))

    @cached_property
    def _word_centre(self) -> np.ndarray:
        uses, tokens = self._views.key_words.sum(axis=0), self._views.corpus.tokens
        uses = np.bincount(tokens.word[tokens.has_letter], minlength=len(uses)) * 1e-3 + uses
        words = [IN_USE.format(tokens.words[n]) for n in best_first(uses, uses > 0, COMMON_WORDS)]
        return _embedded(self._views, words).mean(axis=0)

    def _raw(self, rows: Rows, chosen: np.ndarray) -> np.ndarray:
        arguments = rows.corpus.arguments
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

    def features(self, rows: Rows, chosen: np.ndarray) -> dict[str, NamedFeatures]:
        statements = rows.corpus.statements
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
        pairs = rows.corpus.hashes[rows.corpus.item[chosen], None]
        for own, trust, theirs in self._members:
            is_comparable = rows.frames[chosen, None] == views.frames[own]
            if rows is views:
                is_comparable &= pairs != views.corpus.hashes[views.corpus.item[own]]
            found.append((words @ theirs.T * trust * is_comparable).max(axis=1, initial=0))
        return np.array(found, np.float32)


def _weightiest(weights: np.ndarray) -> np.ndarray:
    return best_first(weights, weights > 0, MOST_MEMBERS)


def _embedded(rows: Rows, texts: list[str]) -> np.ndarray:
    assert rows.embed is not None
    return unit(rows.embed(texts))
