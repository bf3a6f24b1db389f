"""A project of attributes, in memory."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from bootie.attributes.articles import LEAST_PERCENT, Article, article_from, schemas
from bootie.attributes.classes import Groups
from bootie.attributes.cutting import cut
from bootie.attributes.features import Pages
from bootie.attributes.links import Linker
from bootie.attributes.model import LEAST_EXAMPLES, Model, train
from bootie.attributes.overview import stored_fields
from bootie.attributes.tags import learn_tags
from bootie.corpus.documents import Document
from bootie.corpus.parsed import Parsed
from bootie.corpus.workers import Workers, here_or_cluster, in_batches, in_workers
from bootie.errors import BootieError
from bootie.loop.loaded import Loaded
from bootie.results import Filled
from bootie.store import attributes, connection, texts

AT_ONCE = 5_000_000  # Characters.

logger = logging.getLogger(__name__)


class ArticleWorkspace(Loaded):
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
    pages = Pages(articles, cut(enumerate(each.text for each in articles)), model.tags)
    found = zip(model.fill(pages, groups), linker.links(articles, pages.tokens), strict=True)
    return [filled._replace(links=links) for filled, links in found]
