"""Giving a class to an article that has no infobox, and linking its phrases to other articles."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from bootie.tasks.attributes.articles import Article
from bootie.tasks.attributes.features import COLUMNS, Pages, column, present
from bootie.text.hashes import phrase_hash
from bootie.text.matching import PhraseIndex
from bootie.text.sentences import plain_tokens
from bootie.text.tokens import Tokens
from bootie.text.words import term_key, words_of

# An article says what its subject is at the start, so these stretches of sentences count apart.
OPENINGS = (1, 10)
MOST_WORDS = 20_000
# The share of a group's vote that a class needs, with one vote in each group held back.
LEAST_SHARE = 0.5
# As in "Mercury (planet)" and "Perth, Scotland".
_QUALIFIED = re.compile(r"(.+?)(?: \((.+)\)|, (.+))")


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


class Name(NamedTuple):
    """What an article is called. With `context`, only in a text that has those words too."""

    text: str
    context: tuple[str, ...]
    article: Article


class Linker:
    def __init__(self, articles: Iterable[Article]) -> None:
        names = [name for article in articles for name in _names(article) if words_of(name.text)]
        self._index = PhraseIndex(words_of(name.text) for name in names)
        self._names: dict[int, list[Name]] = defaultdict(list)
        for name in names:
            self._names[phrase_hash(words_of(name.text))].append(name)

    def links(self, articles: Sequence[Article], tokens: Tokens) -> list[list[dict[str, Any]]]:
        """Link the first mention of each other article. Of names that overlap, the longest wins."""
        spans = self._index.find(tokens)
        spans = spans.where(spans.best_apart(spans.length))
        bounds = np.searchsorted(tokens.parsed.document, np.arange(len(articles) + 1))
        places = np.column_stack([tokens.parsed.document[spans.start], *tokens.characters(spans)])
        words: dict[int, set[str]] = {}
        found: list[dict[str, dict[str, Any]]] = [{} for _ in articles]
        for (number, start, end), key in zip(
            places.tolist(), tokens.hashes(spans).tolist(), strict=True
        ):
            if number not in words:
                used = np.unique(tokens.word[bounds[number] : bounds[number + 1]])
                words = {number: {tokens.words[word] for word in used.tolist()}}
            article, text = articles[number], articles[number].text[start:end]
            target = _meant(self._names[key], text, words[number])
            if target and term_key(target.title) != term_key(article.title):
                link = {"start": start, "end": end, "text": text}
                link |= {"title": target.title, "document": target.id}
                found[number].setdefault(target.id, link)
        return [list(links.values()) for links in found]


def _names(article: Article) -> Iterator[Name]:
    if article.title and not article.is_list:
        yield from (Name(text, (), article) for text in (article.title, *article.redirects))
        if match := _QUALIFIED.fullmatch(article.title):
            yield Name(match[1], words_of(match[2] or match[3]), article)


def _meant(names: list[Name], text: str, words: set[str]) -> Article | None:
    """Choose the article that a phrase names, unless that is in doubt."""
    fitting = [
        name
        for name in names
        if words.issuperset(name.context) and not (text.islower() and _is_proper(name.text))
    ]
    fitting = [name for name in fitting if name.context] or fitting
    return fitting[0].article if len({name.article.id for name in fitting}) == 1 else None


def _is_proper(title: str) -> bool:
    """Say whether a title needs its capitals: "Reading" and "The Who" do, "Tide mill" does not."""
    return not title.islower() and (" " not in title or not title[1:].islower())
