"""Giving a class to an article that has no infobox: by its lists and categories, or its text."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from bootie.attributes.articles import Article
from bootie.attributes.features import COLUMNS, Pages, column, present
from bootie.corpus.matching import PhraseIndex
from bootie.corpus.text import term_key, words_of
from bootie.corpus.tokenise import plain_tokens

# An article says what its subject is at the start, so these stretches of sentences count apart.
OPENINGS = (1, 10)
MOST_WORDS = 20_000
# The share of a group's vote that a class needs, with one vote in each group held back.
LEAST_SHARE = 0.5


class Groups:
    """The list pages and categories, and the classes of their members."""

    def __init__(
        self, articles: Sequence[Article], lists: Iterable[Article], classes: Collection[str]
    ) -> None:
        self._classes = {name: set(map(_stem, words_of(name))) for name in classes if name}
        self._lists = [(page.title, set(map(term_key, page.members)), page.text) for page in lists]
        self._members: dict[str, Counter[str]] = defaultdict(Counter)
        for article, groups in zip(articles, self._groups(articles), strict=True):
            if article.known_class in classes:
                for group in groups:
                    self._members[group][article.known_class or ""] += 1

    def classes(self, articles: Sequence[Article]) -> list[str | None]:
        return [self._elected(groups) for groups in self._groups(articles)]

    def _elected(self, groups: list[str]) -> str | None:
        """A group votes for the class that most of its members have, or else that its name has."""
        votes: dict[str, float] = defaultdict(float)
        for group in groups:
            members = self._members.get(group) or self._named_in(group)
            for name, number in members.items():
                if (share := number / (members.total() + 1)) >= LEAST_SHARE:
                    votes[name] += share
        best = [name for name in votes if votes[name] == max(votes.values())]
        return best[0] if len(best) == 1 else None

    def _named_in(self, group: str) -> Counter[str]:
        words = set(map(_stem, group.split()))
        return Counter(name for name, wanted in self._classes.items() if wanted <= words)

    def _groups(self, articles: Sequence[Article]) -> list[list[str]]:
        names = [{term_key(name) for name in (a.title, *a.redirects) if name} for a in articles]
        lists: dict[str, list[str]] = defaultdict(list)
        index = PhraseIndex(tuple(key.split()) for keys in names for key in keys if self._lists)
        for title, members, text in self._lists:
            for member in members or _titles_in(text, index):
                lists[member].append(title)
        listed = ([title for key in keys for title in lists.get(key, ())] for keys in names)
        return [
            sorted(
                {term_key(group).removeprefix("category : ") for group in (*a.categories, *more)}
            )
            for a, more in zip(articles, listed, strict=True)
        ]


class TextClassifier(NamedTuple):
    """A linear classifier of the words that an article opens with."""

    columns: np.ndarray
    rarity: np.ndarray
    weights: np.ndarray  # Columns by classes, and then the intercepts.

    def predict(self, pages: Pages) -> np.ndarray:
        """Estimate each article's chance of each class. An odd one gets the classes' shares."""
        X = _weighted(_openings(pages)[:, self.columns], self.rarity)
        return X @ self.weights[:-1] + self.weights[-1]


def train_text_classifier(pages: Pages, classes: np.ndarray) -> TextClassifier:
    X = _openings(pages)
    columns, counts = np.unique(X.indices, return_counts=True)
    kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_WORDS])
    rarity = np.log((1 + len(classes)) / counts[kept]).astype(np.float32)
    X, wanted = _weighted(X[:, columns[kept]], rarity), np.eye(classes.max() + 1)[classes]
    model = Ridge(alpha=0.3).fit(X, wanted)
    weights = np.vstack([model.coef_.reshape(-1, len(kept)).T, model.intercept_])
    return TextClassifier(columns[kept], rarity, weights.astype(np.float32))


def _openings(pages: Pages) -> sparse.csr_array:
    article, shape = pages.tokens.parsed.document, (len(pages.articles), COLUMNS)
    place = pages.tokens.sentence - pages.sentences.start[article]
    first, *others = (
        present(article[place < size], column(size, pages.word[place < size]), shape)
        for size in OPENINGS
    )
    return sum(others, first)


def _weighted(X: sparse.csr_array, rarity: np.ndarray) -> sparse.csr_array:
    return normalize(sparse.csr_array(X * rarity))


def _titles_in(text: str, index: PhraseIndex) -> set[str]:
    tokens = plain_tokens([(0, text)])
    spans = index.find(tokens)
    return set(
        map(term_key, map(tokens.text, *spans.where(spans.best_apart(spans.length)), strict=True))
    )


def _stem(word: str) -> str:
    """
    >>> _stem("counties") == _stem("county"), _stem("lighthouses") == _stem("lighthouse")
    (True, True)
    """
    return word.removesuffix("s").removesuffix("e").replace("y", "i")
