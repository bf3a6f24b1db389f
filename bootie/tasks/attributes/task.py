"""What the commands do in a project of attributes."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from sqlite_utils import Database

from bootie.errors import BootieError, quoted
from bootie.index import search
from bootie.index.search import phrase_hits
from bootie.loop.iteration import Quota, Step
from bootie.loop.loaded import Loaded
from bootie.parallel.workers import Workers, here_or_cluster, in_batches, in_workers
from bootie.patterns.notation import is_pattern
from bootie.readers.documents import Document, corpus_files, read_documents
from bootie.readers.formats import Reading
from bootie.readers.gold import no_shared_label, own_labels
from bootie.results import Evaluation, Filled, Search, Stop
from bootie.store import attributes, connection, texts
from bootie.tagging.evaluate import ERRORS_LISTED, measures
from bootie.tasks.attributes.articles import (
    LEAST_PERCENT,
    Article,
    article_from,
    schemas,
    stored_fields,
)
from bootie.tasks.attributes.classes import Groups, Linker
from bootie.tasks.attributes.features import Pages, learn_tags
from bootie.tasks.attributes.model import LEAST_EXAMPLES, LEAST_SCORE, Model, train
from bootie.tasks.attributes.values import same
from bootie.tasks.base import Task, TaskSpec
from bootie.text.matching import PhraseIndex
from bootie.text.parsed import Parsed
from bootie.text.sentences import likely_sentences
from bootie.text.words import words_of

NOTHING_NEW = "nothing is left to learn until the articles change"
AT_ONCE = 5_000_000  # Characters.

logger = logging.getLogger(__name__)


class AttributesTask(Task):
    def __init__(self, spec: TaskSpec, db: Database) -> None:
        super().__init__(spec, db)
        self.loaded = LoadedArticles(db)

    def step(self, method: str, quota: Quota) -> Step:
        """Train and fill in. Filled values teach nothing, so one iteration does it all."""
        if attributes.state(self.db) == "trained":
            return Step(stop=Stop(NOTHING_NEW, []))
        model = self.loaded.train()

        def fill(iteration_id: int, number: int) -> None:
            attributes.save_extractors(self.db, iteration_id, model.examples, model.to_bytes())
            attributes.save_filled(self.db, iteration_id, self.loaded.fill(model))

        settings = {"least_percent": LEAST_PERCENT, "least_score": LEAST_SCORE}
        return Step(settings=settings, finish=fill)

    def search(self, text: str, limit: int, in_sample: bool) -> Search:
        if is_pattern(text):
            raise BootieError(f'"{text}" is a pattern, and this task has none.\nGive a phrase.')
        self.loaded.refresh()
        spans = PhraseIndex([words_of(text)]).find(self.loaded.tokens)
        hits = phrase_hits(self.loaded.tokens, spans, limit)
        return search.summed_up(self.db, text, [hits], limit)

    def tag(
        self, documents: Iterable[Document], untrained: bool, workers: Workers
    ) -> Iterator[Filled]:
        return self.loaded.tagged(self.loaded.model(), documents, workers)

    def evaluate(
        self, gold: Any, reading: Reading, rename: Mapping[str, str], untrained: bool
    ) -> Evaluation:
        files = corpus_files(gold, taker='"bootie evaluate"')
        documents = [each for path in files for each in read_documents(path, reading, Path())]
        return evaluate_values(self.loaded, documents, rename)


class LoadedArticles(Loaded):
    def _forget(self) -> None:
        """Nothing is kept, as an article's fields can change while its text does not."""

    def train(self) -> Model:
        # A few accepted values do not make an infobox, so they have no say in the schemas.
        found = schemas(stored_fields(self.db))
        known = {
            number: each
            for number, each in self._articles().items()
            if each.attributes and each.known_class in found
        }
        if not known:
            raise BootieError(
                "No article has attributes, so there is nothing to learn from.\n"
                'Add some that do, as in {"text": "…", "attributes": {"founded": "1871"}}.'
            )
        articles = list(known.values())
        tags = learn_tags((each.text for each in articles), connection.settings(self.db)["model"])
        model = train(articles, self._parsed(list(known)), tags, found)
        if not model.extractors:
            raise BootieError(
                f"No attribute is in over {LEAST_PERCENT}% of a class's articles and has its value "
                f"in the text of {LEAST_EXAMPLES} or more.\n"
                'Add more articles whose text states their "attributes".'
            )
        return model

    def model(self) -> Model:
        """Return what the latest iteration learned."""
        if blob := attributes.read_extractors(self.db):
            return Model.from_bytes(blob)
        logger.warning(
            'No extractors are stored, so some are trained now. "bootie iterate" would keep them.'
        )
        return self.train()

    def fill(self, model: Model) -> Iterator[tuple[int, Filled]]:
        """Fill in the stored articles, and yield each with its document's number."""
        groups = self._groups(model, stored_fields(self.db))
        stored = (pair for pair in self._articles().items() if not pair[1].is_list)
        for batch in in_batches(stored, lambda pair: len(pair[1].text), AT_ONCE):
            numbers, articles = zip(*batch, strict=True)
            pages = Pages(articles, self._parsed(numbers), model.tags)
            yield from zip(numbers, model.fill(pages, groups), strict=True)

    def tagged(
        self, model: Model, documents: Iterable[Document], workers: Workers = None
    ) -> Iterator[Filled]:
        """Read the store now, and give new articles' attributes and links as they are wanted."""
        stored = stored_fields(self.db)
        tag = partial(_tag_batch, model, self._groups(model, stored), Linker(stored))
        # A record's own values must have no part in what is predicted for it.
        new = (article_from(document)._replace(attributes={}) for document in documents)
        batches = in_batches(new, lambda article: len(article.text) + 500, AT_ONCE)
        return chain.from_iterable(in_workers(tag, batches, here_or_cluster(workers)))

    def _articles(self) -> dict[int, Article]:
        """Return the articles by number, in an order that depends on their content alone."""
        found = {number: Document(*rest) for number, *rest in texts.by_content(self.db)}
        order = sorted(found, key=lambda number: (found[number].digest, found[number].meta))
        articles = {number: article_from(found[number]) for number in order}
        # A value that the user has accepted is as good as one that the article came with.
        for number, name, value, infobox in attributes.accepted(self.db):
            own = articles[number]
            articles[number] = own._replace(
                infobox=own.infobox if own.known_class is not None else infobox,
                attributes={name: value} | own.attributes,
            )
        return articles

    def _parsed(self, numbers: Sequence[int]) -> Parsed:
        """Return some documents' tokens in the order given, and numbered by it."""
        self.refresh()
        parsed = self.tokens.parsed
        place = np.full(parsed.document.max() + 1, -1, np.int32)
        place[list(numbers)] = np.arange(len(numbers))
        document = place[parsed.document]
        kept = np.flatnonzero(document >= 0)
        return replace(parsed, document=document).where(kept[document[kept].argsort(kind="stable")])

    def _groups(self, model: Model, stored: list[Article]) -> Groups:
        lists = (each for each in stored if each.is_list)
        numbers = (texts.find_document(self.db, page.id) or 0 for page in lists)
        pages = [article_from(Document(*texts.record(self.db, number))) for number in numbers]
        return Groups(stored, pages, model.schemas)


def _tag_batch(
    model: Model, groups: Groups, linker: Linker, articles: list[Article]
) -> list[Filled]:
    pages = Pages(articles, likely_sentences(enumerate(each.text for each in articles)), model.tags)
    found = zip(model.fill(pages, groups), linker.links(articles, pages.tokens), strict=True)
    return [filled._replace(links=links) for filled, links in found]


def evaluate_values(
    loaded: LoadedArticles, documents: list[Document], rename: Mapping[str, str]
) -> Evaluation:
    """Score each attribute on the articles that have it, since in the others it is unknown."""
    gold = [article_from(document).attributes for document in documents]
    if not any(gold):
        raise BootieError('The gold has no attributes.\nGive records with "text" and "attributes".')
    model = loaded.model()
    names = own_labels(sorted({name for each in gold for name in each}), model.extractors, rename)
    if not (scored := sorted(set(names.values()) & set(model.extractors))):
        raise no_shared_label(names.values(), model.extractors)
    if others := sorted(set(names.values()) - set(scored)):
        logger.warning(f"Not scored, as the project has not learned them: {quoted(others, 10)}.")

    counts: Counter[tuple[str, str]] = Counter()
    misses = []
    for given, found in zip(gold, loaded.tagged(model, documents), strict=True):
        wanted = {names[name]: value for name, value in given.items() if names[name] in scored}
        counts.update((name, "unjudged") for name in found.attributes if name not in wanted)
        for name, value in wanted.items():
            said = found.attributes.get(name, "")
            verdict = "right" if same(value, said) else "wrong" if said else "blank"
            counts[name, verdict] += 1
            if verdict != "right":
                misses.append({"label": name, "document": found.id, "gold": value, "tagged": said})

    def scores(label: str, members: list[str]) -> dict[str, Any]:
        right, wrong, blank, unjudged = (
            sum(counts[name, verdict] for name in members)
            for verdict in ("right", "wrong", "blank", "unjudged")
        )
        return {"label": label} | measures(right, wrong, wrong + blank) | {"unjudged": unjudged}

    missed = Counter(miss["label"] for miss in misses)
    misses.sort(key=lambda miss: (-missed[miss["label"]], miss["label"], miss["document"]))
    by_name = [scores(name, [name]) for name in scored]
    return Evaluation(by_name, scores("all", scored), misses[:ERRORS_LISTED], [], [])
