"""What the commands do in a project of attributes."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from bootie.actions import inputs, search
from bootie.actions.evaluate_attributes import evaluate
from bootie.actions.hits import phrase_hits
from bootie.attributes.articles import LEAST_PERCENT
from bootie.attributes.model import LEAST_SCORE
from bootie.attributes.workspace import ArticleWorkspace
from bootie.corpus.documents import Document, read_documents
from bootie.corpus.formats import Reading
from bootie.corpus.matching import PhraseIndex
from bootie.corpus.text import words_of
from bootie.corpus.workers import Workers
from bootie.entries import Kind
from bootie.errors import BootieError, takes_no_seeds
from bootie.patterns.notation import is_pattern
from bootie.results import Evaluation, Filled, Iteration, Search, Stop
from bootie.steering.queue import Asked
from bootie.store import attributes, connection, log

NOTHING_NEW = "nothing is left to learn until the articles change"


class AttributeJob:
    def __init__(self, db: Database) -> None:
        self.db, self.workspace = db, ArticleWorkspace(db)

    def iterate(self, method: str, quota: int, growing: bool) -> Iteration | Stop:
        """Train and fill in. Filled values teach nothing, so one iteration does it all."""
        if attributes.state(self.db) == "trained":
            log.save_stop_reason(self.db, NOTHING_NEW)
            return Stop(NOTHING_NEW, [])
        model, number = self.workspace.train(), log.last_iteration(self.db) + 1
        settings = connection.settings(self.db)
        settings |= {"least_percent": LEAST_PERCENT, "least_score": LEAST_SCORE}
        iteration_id = log.save_iteration(self.db, number, method, settings, [], [])
        attributes.save_extractors(self.db, iteration_id, model.examples, model.to_bytes())
        attributes.save_filled(self.db, iteration_id, self.workspace.fill(model))
        return Iteration(number, [], [], [], [])

    def questions(self) -> list[Asked]:
        return []

    def search(self, text: str, limit: int, in_sample: bool) -> Search:
        if is_pattern(text):
            raise BootieError(f'"{text}" is a pattern, and this task has none.\nGive a phrase.')
        self.workspace.refresh()
        spans = PhraseIndex([words_of(text)]).find(self.workspace.tokens)
        hits = phrase_hits(self.workspace.tokens, spans, limit)
        return search.summed_up(self.db, text, [hits], limit)

    def why_not(self, kind: Kind, text: str, method: str) -> list[str]:
        raise takes_no_seeds()

    def tag(
        self, documents: Iterable[Document], untrained: bool, workers: Workers
    ) -> Iterator[Filled]:
        return self.workspace.tagged(self.workspace.model(), documents, workers)

    def evaluate(
        self, gold: Any, reading: Reading, rename: Mapping[str, str], untrained: bool
    ) -> Evaluation:
        files = inputs.corpus_files(gold, taker='"bootie evaluate"')
        documents = [each for path in files for each in read_documents(path, reading, Path())]
        return evaluate(self.workspace, documents, rename)
