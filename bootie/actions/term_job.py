"""What the commands do in a project of terms. `item_job` has the same for topics and senses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlite_utils import Database

from bootie.actions import search, tag
from bootie.actions.evaluate import evaluate
from bootie.actions.match_gold import gold_documents
from bootie.actions.why_not import why_not
from bootie.corpus.documents import Document, Reading
from bootie.entries import Entry, Kind
from bootie.loop.iterate import run_iteration
from bootie.loop.workspace import Workspace
from bootie.results import Evaluation, Iteration, Search, Stop, Tagged
from bootie.store import reports


class TermJob:
    def __init__(self, db: Database) -> None:
        self.db, self._workspace = db, Workspace(db)

    @property
    def workspace(self) -> Workspace:
        self._workspace.refresh()
        return self._workspace

    def iterate(self, method: str, quota: int, growing: bool) -> Iteration | Stop:
        return run_iteration(self.workspace, method, quota, growing=growing)

    def check(self, entries: Sequence[Entry], *, needs_one: bool) -> None:
        search.check_matches(self.workspace, entries, needs_one=needs_one)

    def search(self, text: str, limit: int) -> Search:
        return search.search(self.workspace, text, limit)

    def why_not(self, kind: Kind, text: str, method: str) -> list[str]:
        return why_not(self.workspace, kind, text, method)

    def tag(
        self, documents: Iterable[Document], untrained: bool, workers: int | None
    ) -> Iterator[Tagged]:
        tagger, texts = tag.current_tagger(self.db, untrained), (each[:2] for each in documents)
        found = tag.tagged(tagger, texts, workers)
        return (Tagged(id_, text, tagging.spans) for id_, text, tagging in found)

    def evaluate(
        self, gold: Any, reading: Reading, rename: Mapping[str, str], untrained: bool
    ) -> Evaluation:
        documents = gold_documents(gold, reading, reports.labels(self.db), rename)
        return evaluate(self.db, tag.current_tagger(self.db, untrained), documents)
