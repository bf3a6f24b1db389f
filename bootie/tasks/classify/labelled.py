"""A project of topics or senses, in memory."""

from functools import cached_property

import numpy as np

from bootie.entries import GIVEN, HELD, Entry, held_labels
from bootie.errors import BootieError
from bootie.loop.loaded import Loaded
from bootie.readers.documents import Document
from bootie.store import connection, texts
from bootie.tasks.classify.features import Reach, Space
from bootie.tasks.classify.items import Items, keywords_in, views_in
from bootie.tasks.classify.learners import Examples, fitted, taught_labels, with_background
from bootie.tasks.classify.model import Model, Reader, allowed_labels
from bootie.text.hashes import phrase_hash
from bootie.text.words import words_of

# A seed keyword has one vote. Promoted ones share the classifier's mistakes, so have less.
PROMOTED_VOTE = 0.25
# In a larger corpus of topics the encoder would take most of the time, for a point of accuracy.
MOST_ENCODED_TOKENS = 1_000_000


class LoadedItems(Loaded):
    examples: Examples  # Those of the latest model.
    _fit: tuple[tuple[str, list[Entry]], Model] | None = None

    def _forget(self) -> None:
        for name in ("documents", "items", "teaches", "space", "reader", "_reach"):
            self.__dict__.pop(name, None)
        self._fit = None

    @cached_property
    def documents(self) -> dict[int, Document]:
        return {number: Document(*rest) for number, *rest in texts.by_content(self.db)}

    @cached_property
    def reader(self) -> Reader:
        names = sorted({name for each in self.documents.values() for name in views_in(each)})
        is_worth_encoding = bool(self.words) or len(self.tokens) <= MOST_ENCODED_TOKENS
        uses_encoder, tokens = bool(self.embed) and is_worth_encoding, self.tokens
        stop_words = [tokens.words[word] for word in np.unique(tokens.word[tokens.is_stop_word])]
        return Reader(self.words, names * (len(names) > 1), uses_encoder, stop_words)

    @cached_property
    def items(self) -> Items:
        return self.reader.items(self.tokens, self.documents)

    @cached_property
    def teaches(self) -> np.ndarray:
        """Mark the items that are not the same place in the same text as an earlier one."""
        contents = [self.documents[number].text for number in self.items.document.tolist()]
        first: dict[tuple[str, int], int] = {}
        places = enumerate(zip(contents, self.items.start.tolist(), strict=True))
        return np.array([first.setdefault(place, item) == item for item, place in places], bool)

    @cached_property
    def space(self) -> Space:
        if not len(self.items):
            raise BootieError('There is nothing to label.\nAdd text with "bootie add --corpus".')
        return Space(self.items, self.reader.meanings(self.items, self.embeddings), self.teaches)

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self.items, self.reader.stop_words)

    @cached_property
    def words(self) -> list[str]:
        """The word whose senses are wanted, in its forms, or none for topics."""
        return connection.settings(self.db).get("words", [])

    @property
    def labels(self) -> list[str]:
        return held_labels(self.entries)

    @property
    def classes(self) -> list[str]:
        """What the learners tell apart."""
        return with_background(self.labels)

    @property
    def keywords(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "term" and entry.status in HELD]

    def model(self, method: str) -> Model:
        """Fit a method to the present seeds and keywords. Nothing else goes into it."""
        basis = method, [e for e in self.entries if e.status in HELD or e.kind == "document"]
        if self._fit is None or self._fit[0] != basis:
            weights = self._weights()
            examples = self._examples(weights)
            is_example = examples.votes.any(axis=1) | (examples.allowed.sum(axis=1) == 1)
            reached, words = (None, None) if self.words else self._reach.of(is_example)
            # Against a lone label, what it cannot reach is the best of backgrounds.
            learns_from_all = reached is None or examples.has_background
            distinct = examples.where(self.teaches & (learns_from_all or reached))
            if len(taught := taught_labels(method, distinct)) < 2:
                names = [self.classes[number] for number in taught if self.classes[number]]
                which = f'Only "{names[0]}"' if names else "No label"
                raise BootieError(
                    f"{which} has examples of its own, and two must.\n"
                    'Add keywords or documents for the rest, if only as "other", with "bootie add".'
                )
            guess = fitted(method, distinct)
            model = Model(
                self.reader, self.classes, self.keywords, weights, self._decisions, guess, words
            )
            self._is_known = model.knows(self.items, examples.rows) if reached is None else reached
            self._fit, self.examples = (basis, model), examples
        return self._fit[1]

    def labelled(self, method: str) -> tuple[np.ndarray, list[float]]:
        """Return the number of each of the project's items' labels, or -1, and its score."""
        model, own = self.model(method), self.examples
        found = model.probabilities(own.rows, own.votes, own.allowed, self._is_known)
        return model.best(found), found.max(axis=1).tolist()

    @property
    def _decisions(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == "document"]

    def _weights(self) -> np.ndarray:
        labels, keywords = self.classes, self.keywords
        weights = np.zeros((len(keywords), len(labels)))
        for row, entry in enumerate(keywords):
            weights[row, labels.index(entry.label)] = 1 if entry.status in GIVEN else PROMOTED_VOTE
        return weights

    def _examples(self, weights: np.ndarray) -> Examples:
        labels, keywords = self.classes, self.keywords
        allowed = allowed_labels(labels, self._decisions, self.items, self.documents)
        votes = keywords_in(self.tokens, self.items, keywords) @ weights
        columns: dict[int, list[int]] = {label: [] for label in range(len(labels))}
        for entry in keywords:
            columns[labels.index(entry.label)] += self.space.columns(
                phrase_hash(words_of(entry.key))
            )
        rows, views, is_alone = self.space.own, self.space.views, len(self.labels) == 1
        return Examples(rows, views, allowed, votes * allowed, columns, is_alone)
