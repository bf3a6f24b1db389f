"""All that is learned from the known values: training it, using it and storing it."""

import io
import json
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from bootie.attributes.articles import Article, schemas
from bootie.attributes.classes import Groups, TextClassifier, train_text_classifier
from bootie.attributes.extractor import Extractor, train_extractor
from bootie.attributes.features import Pages
from bootie.attributes.matching import Matches, match_values
from bootie.attributes.overview import FROM_GROUPS, FROM_TEXT, GIVEN
from bootie.attributes.sentences import SentenceClassifier
from bootie.attributes.tags import Tags
from bootie.corpus.parsed import Parsed
from bootie.corpus.spans import Spans
from bootie.learn.crf import Weights
from bootie.results import Filled

FORMAT = 1
LEAST_EXAMPLES = 2
LEAST_SCORE = 0.2


class Model(NamedTuple):
    schemas: dict[str, list[str]]
    examples: dict[str, int]  # By attribute, the known values that were found in their articles.
    tags: Tags
    classifier: TextClassifier
    extractors: dict[str, Extractor]

    def fill(self, pages: Pages, groups: Groups) -> list[Filled]:
        """Look for the attributes of each article's class, other than those that it has."""
        articles, names = pages.articles, list(self.schemas)
        filled = []
        guesses = zip(groups.classes(articles), self.classifier.predict(pages), strict=True)
        for article, (by_groups, by_text) in zip(articles, guesses, strict=True):
            choices = {
                GIVEN: article.known_class,
                FROM_GROUPS: by_groups,
                FROM_TEXT: names[by_text],
            }
            source = next(source for source, name in choices.items() if name in self.schemas)
            filled.append(
                Filled(article.id, article.text, {}, {}, choices[source] or None, source, [])
            )
        for name, extractor in self.extractors.items():
            wanting = [
                number
                for number, article in enumerate(articles)
                if name in self.schemas[filled[number].infobox or ""]
                and name not in article.attributes
                and not article.is_list
                and pages.sentences.start[number] < pages.sentences.end[number]
            ]
            if wanting:
                _note(filled, name, pages, *extractor.extract(pages, np.array(wanting)))
        return filled

    def to_bytes(self) -> bytes:
        values = [FORMAT, self.schemas, self.examples, list(self.extractors)]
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
    def from_bytes(cls, blob: bytes) -> Self | None:
        """Return None if it was made with other features."""
        with np.load(io.BytesIO(blob), allow_pickle=False) as file:
            arrays = iter([file[f"arr_{number}"] for number in range(len(file))])

        def take(kind: Any) -> Any:
            return kind(*(next(arrays) for _ in kind._fields))

        version, *values = json.loads(next(arrays).tobytes())
        if version != FORMAT:
            return None
        by_class, examples, names = values
        tags, classifier = take(Tags), take(TextClassifier)
        extractors = {
            name: Extractor(take(SentenceClassifier), next(arrays), take(Weights)) for name in names
        }
        return cls(by_class, examples, tags, classifier, extractors)


def train(articles: Sequence[Article], parsed: Parsed, tags: Tags) -> Model:
    """Learn from articles that all have attributes.

    Classes share an attribute's extractor, so that a small class gains from a large one.
    """
    pages = Pages(articles, parsed, tags)
    by_class = {name: list(schema.attributes) for name, schema in schemas(articles).items()}
    names = sorted({name for schema in by_class.values() for name in schema})
    matches = match_values(pages, set(names))
    examples = {name: found.stated.size for name, found in matches.items()}
    extractors = {}
    for name in names:
        if examples.get(name, 0) >= LEAST_EXAMPLES:
            has = np.array([name in article.attributes for article in articles])
            could = np.array([name in by_class[article.infobox or ""] for article in articles])
            having, lacking = (np.flatnonzero(each) for each in (has, could & ~has))
            taken = _taken(matches, name)
            extractors[name] = train_extractor(pages, matches[name], having, lacking, taken)
    classes = np.searchsorted(list(by_class), [article.infobox or "" for article in articles])
    return Model(by_class, examples, tags, train_text_classifier(pages, classes), extractors)


def _taken(matches: dict[str, Matches], name: str) -> Spans:
    """Gather the values of the other attributes, but not of any that shares words with this one."""
    own = matches[name].stated.positions()[1]
    others = (found.stated for other, found in matches.items() if other != name)
    return Spans.joined(*(spans for spans in others if not _often_within(spans, own)))


def _often_within(spans: Spans, tokens: np.ndarray) -> bool:
    shared = np.searchsorted(tokens, spans.end) > np.searchsorted(tokens, spans.start)
    return bool(shared.sum() > 0.1 * spans.size)


def _note(filled: list[Filled], name: str, pages: Pages, spans: Spans, scores: np.ndarray) -> None:
    tokens = pages.tokens
    places = np.column_stack(
        [
            tokens.parsed.document[spans.start],
            *tokens.characters(spans),
            *tokens.characters(tokens.sentences_around(spans)),
        ]
    )
    for (number, start, end, first, last), score in zip(
        places.tolist(), scores.tolist(), strict=True
    ):
        if score >= LEAST_SCORE:
            article = filled[number]
            article.attributes[name] = " ".join(article.text[start:end].split())
            evidence = {"score": round(score, 3), "sentence": article.text[first:last]}
            article.evidence[name] = evidence | {"start": start, "end": end}
