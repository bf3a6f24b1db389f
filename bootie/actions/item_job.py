"""What the commands do in a project of topics or senses."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from bootie.actions import inputs, search
from bootie.actions.evaluate_labels import evaluate
from bootie.actions.hits import phrase_hits
from bootie.actions.jobs import last_method
from bootie.actions.why_not import no_match
from bootie.corpus.documents import Document
from bootie.corpus.formats import Reading
from bootie.corpus.matching import keyword_mentions
from bootie.corpus.text import term_key
from bootie.corpus.workers import Scheduler, Workers, here_or_cluster, in_workers
from bootie.entries import Kind
from bootie.errors import count, no_patterns, no_seeds
from bootie.labelling import iterate, tag
from bootie.labelling.keywords import KeywordJudge
from bootie.labelling.reader import Model
from bootie.labelling.workspace import ItemWorkspace
from bootie.loop.embeddings import Embeddings
from bootie.results import Evaluation, Iteration, Labelled, Search, Stop
from bootie.seeds import identify
from bootie.steering.item_questions import document_questions, keyword_questions
from bootie.steering.queue import Asked, mixed
from bootie.store import connection
from bootie.tasks.near import near_words


class ItemJob:
    def __init__(self, db: Database) -> None:
        self.db, self._workspace = db, ItemWorkspace(db)
        # Kept for the next evaluation, but never saved: gold is no part of the project.
        self._gold_vectors = Embeddings(connection.settings(db), db)

    @property
    def workspace(self) -> ItemWorkspace:
        self._workspace.refresh()
        return self._workspace

    def iterate(self, method: str, quota: int, growing: bool) -> Iteration | Stop:
        result = iterate.run_iteration(self.workspace, method, quota, growing=growing)
        self._workspace.save_mentions()
        return result

    def questions(self) -> list[Asked]:
        workspace, method = self.workspace, last_method(self.db)
        if not workspace.labels:
            return []
        return mixed([keyword_questions(workspace, method), document_questions(workspace, method)])

    def search(self, text: str, limit: int, in_sample: bool = False) -> Search:
        if identify(text)[0] != "term":
            raise no_patterns(text)
        spans, _ = keyword_mentions(self.workspace.tokens, [text])
        near = [] if spans.size else near_words(self._workspace.tokens, text)
        hits = phrase_hits(self._workspace.tokens, spans, limit)._replace(near=near)
        return search.summed_up(self.db, text, [hits], limit)

    def why_not(self, kind: Kind, text: str, method: str) -> list[str]:
        found, workspace = self.search(text, 0), self.workspace
        if not found.total:
            return no_match(found.near_spellings)
        occurs = f"It occurs {count(found.total, 'time')}."
        if not workspace.labels:
            return [occurs, "The project has no seeds yet."]
        judge = KeywordJudge(workspace, workspace.labelled(method)[0])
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
        files = inputs.corpus_files(gold, taker='"bootie evaluate"')
        documents = list(inputs.read_labelled(files, reading, Path()))
        if (settings := connection.settings(self.db)) != self._gold_vectors.settings:
            self._gold_vectors = Embeddings(settings, self.db)
        tagged = partial(self._tagged, embeddings=lambda: self._gold_vectors)
        return evaluate(tagged, list(filter(None, self._model().classes)), documents, rename)

    def _tagged(
        self,
        documents: Iterable[Document],
        embeddings: Callable[[], Embeddings],
        workers: Workers = None,
    ) -> Iterator[Labelled]:
        function = partial(tag.tag_batch, self._model(), self._workspace.space, embeddings)
        found = in_workers(function, tag.batches_of(documents), here_or_cluster(workers))
        return chain.from_iterable(found)

    def _model(self) -> Model:
        if not self.workspace.labels:
            raise no_seeds()
        return self._workspace.model(last_method(self.db))
