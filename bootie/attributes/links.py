"""Finding the phrases of a text that name other articles."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bootie.attributes.articles import Article
from bootie.corpus.hashes import phrase_hash
from bootie.corpus.matching import PhraseIndex
from bootie.corpus.text import term_key, words_of
from bootie.corpus.tokens import Tokens

# As in "Mercury (planet)" and "Perth, Scotland".
_QUALIFIED = re.compile(r"(.+?)(?: \((.+)\)|, (.+))")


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
