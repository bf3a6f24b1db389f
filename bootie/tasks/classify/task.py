"""What the commands do in a project of topics or senses."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from bootie.entries import PROMOTED, Kind
from bootie.errors import BootieError, count, no_patterns, no_seeds
from bootie.index import search
from bootie.index.mentions import SampleMentions
from bootie.index.search import near_words, phrase_hits
from bootie.learn.base import UNLABELLED
from bootie.loop.iteration import Quota, Step
from bootie.loop.questions import Asked, mixed, no_match
from bootie.models.embeddings import Embeddings
from bootie.parallel.workers import Scheduler, Workers, here_or_cluster, in_workers
from bootie.readers.documents import Document, corpus_files, read_labelled
from bootie.readers.formats import Reading
from bootie.readers.gold import no_shared_label, own_labels
from bootie.results import Evaluation, Labelled, Search, Stop
from bootie.seeds import identify
from bootie.store import connection, labellings, reports
from bootie.tagging.evaluate import ERRORS_LISTED, measures
from bootie.tasks.base import Task, TaskSpec
from bootie.tasks.classify.keywords import (
    PROMOTE_FROM,
    KeywordJudge,
    document_questions,
    keyword_questions,
)
from bootie.tasks.classify.labelled import LoadedItems
from bootie.tasks.classify.model import Model, batches_of, tag_batch
from bootie.text.matching import keyword_mentions
from bootie.text.words import term_key

logger = logging.getLogger(__name__)


class ClassifyTask(Task):
    def __init__(self, spec: TaskSpec, db: Database) -> None:
        super().__init__(spec, db)
        self._loaded = LoadedItems(db)
        # Kept for the next evaluation, but never saved: gold is no part of the project.
        self._gold_vectors = Embeddings(connection.settings(db), db)

    @property
    def loaded(self) -> LoadedItems:
        self._loaded.refresh()
        return self._loaded

    def step(self, method: str, quota: Quota) -> Step:
        """Promote the keywords of the present labels, and then label the items again."""
        loaded, before = self.loaded, labellings.latest(self.db)
        if not loaded.labels:
            raise no_seeds()
        promoted = Counter(entry.label for entry in loaded.keywords if entry.status == PROMOTED)
        most = quota.given(max(promoted.values(), default=0))
        judge = KeywordJudge(loaded, loaded.labelled(method)[0])
        keywords, withdrawn = list(judge.promotions(most)), list(judge.withdrawals())
        is_same_method = (reports.last_iteration(self.db) or {}).get("method") == method
        if is_same_method and not (keywords or withdrawn):
            labels = {place: label for place, label, _ in self._labels(method)}
            if labels == {place: label for place, (label, _) in before.items()}:
                reason = "no other keyword has enough evidence, and no label has changed"
                return Step(stop=Stop(reason, []))

        def relabel(iteration_id: int, number: int) -> int:
            """Use the new keywords, so that what is stored is what `tag` would say."""
            rows = []
            for place, label, score in self._labels(method):
                earlier, since = before.get(place, (None, number))
                rows.append((*place, label, round(score, 4), since if label == earlier else number))
            labellings.save(self.db, iteration_id, rows)
            return sum(row[-1] == number for row in rows)

        settings = {"per_iteration": most, "promote_from": PROMOTE_FROM}
        return Step(loaded.labels, keywords, withdrawn=withdrawn, settings=settings, finish=relabel)

    def save(self, mentions: SampleMentions) -> None:
        self._loaded.embeddings.save()
        mentions.write_keywords(self._loaded.tokens, self._loaded.keywords)

    def questions(self) -> list[Asked]:
        loaded, method = self.loaded, self.spec.last_method(self.db)
        if not loaded.labels:
            return []
        return mixed([keyword_questions(loaded, method), document_questions(loaded, method)])

    def search(self, text: str, limit: int, in_sample: bool = False) -> Search:
        if identify(text)[0] != "term":
            raise no_patterns(text)
        spans, _ = keyword_mentions(self.loaded.tokens, [text])
        near = [] if spans.size else near_words(self._loaded.tokens, text)
        hits = phrase_hits(self._loaded.tokens, spans, limit)._replace(near=near)
        return search.summed_up(self.db, text, [hits], limit)

    def why_not(self, kind: Kind, text: str) -> list[str]:
        found, loaded = self.search(text, 0), self.loaded
        if not found.total:
            return no_match(found.near_spellings)
        occurs = f"It occurs {count(found.total, 'time')}."
        if not loaded.labels:
            return [occurs, "The project has no seeds yet."]
        judge = KeywordJudge(loaded, loaded.labelled(self.spec.last_method(self.db))[0])
        return [occurs, *judge.why_not(term_key(text))]

    def tag(
        self, documents: Iterable[Document], untrained: bool, workers: Workers
    ) -> Iterator[Labelled]:
        # New texts' vectors are dropped after each batch. A cluster cannot look up the project's.
        db = None if isinstance(workers, Scheduler) else self.db
        embeddings = partial(Embeddings, connection.settings(self.db), db)
        return self._tagged(documents, embeddings, workers)

    def evaluate(
        self, gold: Any, reading: Reading, rename: Mapping[str, str], untrained: bool
    ) -> Evaluation:
        files = corpus_files(gold, taker='"bootie evaluate"')
        documents = list(read_labelled(files, reading, Path()))
        if (settings := connection.settings(self.db)) != self._gold_vectors.settings:
            self._gold_vectors = Embeddings(settings, self.db)
        tagged = partial(self._tagged, embeddings=lambda: self._gold_vectors)
        return evaluate_labels(tagged, list(filter(None, self._model().classes)), documents, rename)

    def _labels(self, method: str) -> Iterator[tuple[labellings.Place, str, float]]:
        loaded = self.loaded
        items, labels = loaded.items, loaded.labels
        places = zip(items.document.tolist(), items.start.tolist(), items.end.tolist(), strict=True)
        for place, label, score in zip(places, *loaded.labelled(method), strict=True):
            if label != UNLABELLED:
                yield place, labels[label], score

    def _tagged(
        self,
        documents: Iterable[Document],
        embeddings: Callable[[], Embeddings],
        workers: Workers = None,
    ) -> Iterator[Labelled]:
        function = partial(tag_batch, self._model(), self._loaded.space, embeddings)
        found = in_workers(function, batches_of(documents), here_or_cluster(workers))
        return chain.from_iterable(found)

    def _model(self) -> Model:
        if not self.loaded.labels:
            raise no_seeds()
        return self._loaded.model(self.spec.last_method(self.db))


def evaluate_labels(
    tag: Callable[[Iterable[Document]], Iterator[Labelled]],
    known: list[str],
    gold: list[tuple[Document, str]],
    rename: Mapping[str, str],
) -> Evaluation:
    """Score each document's label. Having none is a miss, so the overall recall is the accuracy."""
    if not gold:
        raise BootieError('The gold has no documents.\nGive records with "text" and "label".')
    names = own_labels(sorted({label for _, label in gold}), known, rename)
    scored = [(document, names[label]) for document, label in gold if names[label] in known]
    if not scored:
        raise no_shared_label(names.values(), known)
    if len(known) == 1:  # A lone label is told apart from all the rest.
        scored = [(document, names[label]) for document, label in gold]
    if others := len(gold) - len(scored):
        logger.warning(
            f"Not scored, as the project lacks their labels: {count(others, 'document')}."
        )
    found = tag(document for document, _ in scored)
    pairs = Counter((label, each.label) for (_, label), each in zip(scored, found, strict=True))

    def scores(name: str, labels: Sequence[str]) -> dict[str, Any]:
        right = sum(pairs[label, label] for label in labels)
        wanted, given = (
            sum(n for pair, n in pairs.items() if pair[side] in labels) for side in (0, 1)
        )
        return {"label": name} | measures(right, given - right, wanted - right)

    confusions = sorted(
        (-n, true, said or "")
        for (true, said), n in pairs.items()
        if true != said and (said or true in known)
    )
    misses = [{"label": true, "tagged": said, "count": -n} for n, true, said in confusions]
    by_label = [scores(label, [label]) for label in known]
    return Evaluation(by_label, scores("all", known), misses[:ERRORS_LISTED], [], [])
