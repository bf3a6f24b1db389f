"""What the commands do in a project of topics or senses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz, process
from sqlite_utils import Database

from bootie.actions import inputs, search
from bootie.actions.evaluate_labels import evaluate
from bootie.actions.jobs import last_method
from bootie.corpus.documents import Document, Reading
from bootie.corpus.text import term_key
from bootie.corpus.workers import Workers, note_local
from bootie.entries import Entry, Kind
from bootie.errors import BootieError, count, no_seeds, quoted
from bootie.labelling import iterate, tag
from bootie.labelling.keywords import KeywordJudge
from bootie.labelling.workspace import ItemWorkspace, Model, mentions_of
from bootie.loop.embeddings import Embeddings
from bootie.results import Evaluation, Iteration, Labelled, Search, Stop
from bootie.seeds import identify
from bootie.steering.item_questions import document_questions, keyword_questions
from bootie.steering.queue import Asked, mixed
from bootie.store import connection


class ItemJob:
    def __init__(self, db: Database) -> None:
        self.db, self._workspace = db, ItemWorkspace(db)
        # Kept for the next evaluation, but never saved: gold is no part of the project.
        self._gold_vectors = Embeddings(db)

    @property
    def workspace(self) -> ItemWorkspace:
        self._workspace.refresh()
        return self._workspace

    def save_mentions(self) -> None:
        self._workspace.save_mentions()

    def iterate(self, method: str, quota: int, growing: bool) -> Iteration | Stop:
        return iterate.run_iteration(self.workspace, method, quota, growing=growing)

    def check(self, entries: Sequence[Entry], *, needs_one: bool) -> None:
        workspace = self.workspace
        if patterns := [entry for entry in entries if entry.kind in ("pattern", "pair")]:
            raise _no_patterns(patterns[0].text)
        if connection.coupling(self.db).declarations:
            raise BootieError("Topics and senses always exclude each other.\nRemove labels.toml.")
        if needs_one and not len(workspace.items):
            raise BootieError(f"{quoted(workspace.words)} is not in the corpus.\nCorrect --word.")
        keys = [entry.key for entry in entries if entry.kind == "term"]
        found = {keys[index] for index in mentions_of(workspace.tokens, keys)[1].tolist()}
        missing = [entry for entry in entries if entry.kind == "term" and entry.key not in found]
        search.report_missing(
            missing, self._near, is_fatal=needs_one and len(missing) == len(entries)
        )

    def questions(self) -> list[Asked]:
        workspace, method = self.workspace, last_method(self.db)
        if len(workspace.labels) < 2:
            return []
        return mixed([keyword_questions(workspace, method), document_questions(workspace, method)])

    def search(self, text: str, limit: int) -> Search:
        if identify(text)[0] != "term":
            raise _no_patterns(text)
        spans, _ = mentions_of(self.workspace.tokens, [term_key(text)])
        return search.in_context(
            self._workspace, spans, limit, [] if spans.size else self._near(text)
        )

    def why_not(self, kind: Kind, text: str, method: str) -> list[str]:
        found, workspace = self.search(text, 0), self.workspace
        if not found.total:
            near = [f"Near spellings: {quoted(found.near_spellings)}."]
            return ["It matches nothing in the corpus.", *(near if found.near_spellings else [])]
        occurs = f"It occurs {count(found.total, 'time')}."
        if not workspace.labels:
            return [occurs, "The project has no seeds yet."]
        judge = KeywordJudge(workspace, workspace.labelled(method)[0])
        return [occurs, *judge.why_not(term_key(text))]

    def tag(
        self, documents: Iterable[Document], untrained: bool, workers: Workers
    ) -> Iterator[Labelled]:
        note_local(workers, "Tagging topics and senses")
        return tag.tagged(self.workspace, self._model(), documents)

    def evaluate(
        self, gold: Any, reading: Reading, rename: Mapping[str, str], untrained: bool
    ) -> Evaluation:
        files = inputs.corpus_files(gold, taker='"bootie evaluate"')
        documents = list(inputs.read_labelled(files, reading, Path()))
        return evaluate(self.workspace, self._model(), documents, rename, self._gold_vectors)

    def _model(self) -> Model:
        if not self.workspace.labels:
            raise no_seeds()
        return self._workspace.model(last_method(self.db))

    def _near(self, text: str) -> list[str]:
        words, least = self._workspace.tokens.words, search.LEAST_LIKENESS
        found = process.extract(text.lower(), words, scorer=fuzz.ratio, score_cutoff=least, limit=3)
        return [word for word, _, _ in found]


def _no_patterns(text: str) -> BootieError:
    return BootieError(f'"{text}" is a pattern or a pair, and this task has none.\nGive a keyword.')
