"""All that is learned from the known values: training it, using it and storing it."""

import io
import json
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from bootie.learn.crf import Weights
from bootie.progress import stage
from bootie.results import Filled
from bootie.tasks.attributes.articles import FROM_GROUPS, FROM_TEXT, GIVEN, Article, Schema
from bootie.tasks.attributes.classes import Groups, TextClassifier, train_text_classifier
from bootie.tasks.attributes.extractor import Extractor, SentenceClassifier, train_extractor
from bootie.tasks.attributes.features import Pages, Tags
from bootie.tasks.attributes.values import match_values
from bootie.text.parsed import Parsed
from bootie.text.spans import Spans

LEAST_EXAMPLES = 2
LEAST_SCORE = 0.2
SELDOM = 0.1  # A share of an attribute's values.


class Model(NamedTuple):
    schemas: dict[str, list[str]]
    examples: dict[str, int]  # By attribute, the known values that were found in their articles.
    tags: Tags
    classifier: TextClassifier
    extractors: dict[str, Extractor]

    def fill(self, pages: Pages, groups: Groups) -> list[Filled]:
        """Look for the attributes of each article's class, other than those that it has."""
        articles, (filled, chances) = pages.articles, self._classified(pages, groups)
        is_read = (pages.sentences.length > 0) & ~np.array([each.is_list for each in articles])
        for name, extractor in self.extractors.items():
            has_it = np.array([name in schema for schema in self.schemas.values()])
            # Where the class is a guess, so is whether the article has such an attribute at all.
            applies = (chances @ has_it).clip(0, 1) * has_it[chances.argmax(axis=1)] * is_read
            hopeful = np.flatnonzero(applies >= LEAST_SCORE).tolist()
            if wanting := [number for number in hopeful if name not in articles[number].attributes]:
                spans, scores = extractor.extract(pages, np.array(wanting))
                _note(filled, name, pages, spans, scores * applies[wanting])
        return filled

    def _classified(self, pages: Pages, groups: Groups) -> tuple[list[Filled], np.ndarray]:
        """Give each article a class and no values yet. Also return its chance of each class."""
        names, chances, filled = list(self.schemas), self.classifier.predict(pages), []
        by_groups = groups.classes(pages.articles)
        for article, by_group, row in zip(pages.articles, by_groups, chances, strict=True):
            by_text = names[row.argmax()]
            choices = {GIVEN: article.known_class, FROM_GROUPS: by_group, FROM_TEXT: by_text}
            source, name = next(choice for choice in choices.items() if choice[1] in self.schemas)
            if source != FROM_TEXT:
                row[:] = [other == name for other in names]
            filled.append(Filled(article.id, article.text, {}, {}, name or None, source, []))
        return filled, chances

    def to_bytes(self) -> bytes:
        values = [self.schemas, self.examples, list(self.extractors)]
        arrays = [
            np.frombuffer(json.dumps(values).encode(), np.uint8),
            *self.tags,
            *self.classifier,
        ]
        for extractor in self.extractors.values():
            arrays += [*extractor.classifier, extractor.columns, *extractor.weights]
        file = io.BytesIO()
        np.savez_compressed(file, *arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        with np.load(io.BytesIO(blob), allow_pickle=False) as file:
            arrays = iter([file[f"arr_{number}"] for number in range(len(file))])

        def take(kind: Any) -> Any:
            return kind(*(next(arrays) for _ in kind._fields))

        by_class, examples, names = json.loads(next(arrays).tobytes())
        tags, classifier = take(Tags), take(TextClassifier)
        extractors = {
            name: Extractor(take(SentenceClassifier), next(arrays), take(Weights)) for name in names
        }
        return cls(by_class, examples, tags, classifier, extractors)


def train(
    articles: Sequence[Article], parsed: Parsed, tags: Tags, schemas: dict[str, Schema]
) -> Model:
    """Learn from articles that all have attributes.

    Classes share an attribute's extractor, so that a small class gains from a large one.
    """
    pages = Pages(articles, parsed, tags)
    by_class = {name: list(schema.attributes) for name, schema in schemas.items()}
    names = sorted({name for schema in by_class.values() for name in schema})
    matches = match_values(pages, set(names))
    examples = {name: found.stated.size for name, found in matches.items()}
    stated = Spans.joined(*(found.stated for found in matches.values()))
    attribute = np.repeat(np.arange(len(examples)), list(examples.values()))
    extractors = {}
    for name in stage("Training", names, len(names)):
        if examples.get(name, 0) >= LEAST_EXAMPLES:
            has = np.array([name in article.attributes for article in articles])
            could = np.array([name in by_class[article.infobox or ""] for article in articles])
            having, lacking = (np.flatnonzero(each) for each in (has, could & ~has))
            taken = _taken(stated, attribute, matches[name].stated)
            extractors[name] = train_extractor(pages, matches[name], having, lacking, taken)
    classes = np.searchsorted(list(by_class), [article.infobox or "" for article in articles])
    return Model(by_class, examples, tags, train_text_classifier(pages, classes), extractors)


def _taken(stated: Spans, attribute: np.ndarray, own: Spans) -> Spans:
    """Pick out the values of attributes that seldom overlap this one, as a year does its date."""
    tokens = own.positions()[1]
    overlaps = np.searchsorted(tokens, stated.end) > np.searchsorted(tokens, stated.start)
    is_apart = np.bincount(attribute, overlaps) <= SELDOM * np.bincount(attribute)
    return stated.where(is_apart[attribute])


def _note(filled: list[Filled], name: str, pages: Pages, spans: Spans, scores: np.ndarray) -> None:
    places = pages.tokens.whereabouts(spans)
    for (number, start, end, first, last), score in zip(
        places.tolist(), scores.tolist(), strict=True
    ):
        if score >= LEAST_SCORE:
            article = filled[number]
            article.attributes[name] = " ".join(article.text[start:end].split())
            evidence = {"score": round(score, 3), "sentence": article.text[first:last]}
            article.evidence[name] = evidence | {"start": start, "end": end}
