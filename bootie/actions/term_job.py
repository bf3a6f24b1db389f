"""What the commands do in a project of terms and relations. Each other task has its own job."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from sqlite_utils import Database

from bootie.actions import search, tag, tag_relations
from bootie.actions.decide import named
from bootie.actions.evaluate import evaluate
from bootie.actions.hits import hits_in
from bootie.actions.index import Indexer
from bootie.actions.jobs import last_method
from bootie.actions.match_gold import gold_documents, labels_of
from bootie.actions.why_not import why_not, why_not_pair
from bootie.corpus.documents import Document
from bootie.corpus.formats import Reading
from bootie.corpus.workers import Workers
from bootie.entries import SEED, Entry, Kind, held_labels, is_relational
from bootie.loop.iterate import growing_quota, record, term_turn
from bootie.loop.method import Lexicon
from bootie.loop.methods import DEFAULT_METHOD, SNOWBALLS
from bootie.loop.workspace import Workspace
from bootie.relations.iterate import pair_turn
from bootie.relations.tag import RelationTagger
from bootie.relations.workspace import Relations
from bootie.results import Evaluation, Iteration, Related, Search, Stop, Tagged
from bootie.steering.queue import Asked, mixed
from bootie.steering.term_questions import pair_questions, term_questions
from bootie.store import connection, index, reports, tagger
from bootie.tagging.tagger import Tagger

logger = logging.getLogger(__name__)


class TermJob:
    def __init__(self, db: Database) -> None:
        self.db, self._workspace = db, Workspace(db)
        self._relations = Relations(self._workspace)
        self._note = cache(logger.warning)  # Once, and not in each iteration.

    @property
    def workspace(self) -> Workspace:
        self._workspace.refresh()
        return self._workspace

    @property
    def relations(self) -> Relations:
        self._workspace.refresh()
        return self._relations.refreshed()

    def forget_mentions(self) -> None:
        self._workspace.forget_mentions()

    def iterate(self, method: str, quota: int, growing: bool) -> Iteration | Stop:
        relations, workspace, turns = self.relations, self._workspace, []

        def most(lexicon: Lexicon) -> int:
            return growing_quota(lexicon, quota) if growing else quota

        is_for_pairs = method in SNOWBALLS
        has_use = relations.labels if is_for_pairs else held_labels(workspace.entries)
        if method != DEFAULT_METHOD and not has_use:
            wanted = "relations" if is_for_pairs else "labels of terms"
            self._note(f"{method} is for {wanted}, and there are none, so {DEFAULT_METHOD} runs.")
            method = DEFAULT_METHOD
        if held_labels(workspace.entries):
            lexicon = self._term_lexicon()
            turns.append(term_turn(workspace, lexicon, method, most(lexicon)))
        if relations.labels:
            lexicon = relations.lexicon()
            turns.append(pair_turn(relations, lexicon, method, most(lexicon)))
        workspace.embeddings.save()
        result = record(self.db, method, turns)
        workspace.save_mentions()
        relations.save_mentions()
        return result

    def questions(self) -> list[Asked]:
        relations, workspace, found = self.relations, self._workspace, []
        if held_labels(workspace.entries) and workspace.task.size:
            found.append(term_questions(workspace, self._term_lexicon()))
        if relations.labels and relations.task.size:
            found.append(pair_questions(relations))
        return mixed([items for items, _ in found], [patterns for _, patterns in found])

    def search(self, text: str, limit: int, in_sample: bool) -> Search:
        sought, workspace = Entry(*named(self.db, text), "", SEED), self._workspace
        search.note_if_no_parser(self.db, sought)
        if index.left_out(self.db) and not in_sample:
            found = Indexer(self.db).search(sought, limit)
        else:
            workspace.refresh(exactly=is_relational(*sought[:2]))
            tokens, entries = workspace.tokens, workspace.relational
            found = iter([hits_in(workspace.task, tokens, entries, sought, limit)])
        return search.summed_up(self.db, sought.text, found, limit)

    def why_not(self, kind: Kind, text: str, method: str) -> list[str]:
        sought = Entry(kind, text, text, "", SEED)
        search.note_if_no_parser(self.db, sought)
        if is_relational(kind, text):
            lines = why_not_pair(self.relations, sought, method)
        else:
            lines = why_not(self.workspace, kind, text, method)
        if index.left_out(self.db):
            lines.append("That is in the sample, which is all that is learned from.")
        return lines

    def tag(
        self, documents: Iterable[Document], untrained: bool, workers: Workers
    ) -> Iterator[Tagged] | Iterator[Related]:
        texts = (each[:2] for each in documents)
        if reports.relations(self.db) and self.relations.labels:
            terms = tag.current_tagger(self.db, untrained) if self._tags_terms(untrained) else None
            return self._related(texts, terms, workers)
        found = tag.tagged(tag.current_tagger(self.db, untrained), texts, workers)
        return (Tagged(id_, text, tagging.spans) for id_, text, tagging in found)

    def evaluate(
        self, gold: Any, reading: Reading, rename: Mapping[str, str], untrained: bool
    ) -> Evaluation:
        """Score the spans, the relations, or both: whichever the project and the gold share."""
        labels, relations = reports.labels(self.db), reports.relations(self.db)
        documents = gold_documents(gold, reading, labels, rename, bool(relations))
        has_terms, of_relations = self._tags_terms(untrained), None
        if relations and (any(each.relations for each in documents) or not has_terms):
            found = self._related((("", each.text) for each in documents), None, None)
            of_relations = tag_relations.evaluate(documents, found, relations)
            if not has_terms or not set(labels) & set(labels_of(documents)):
                return of_relations
        of_spans = evaluate(self.db, tag.current_tagger(self.db, untrained), documents)
        return of_spans._replace(relations=of_relations)

    def _term_lexicon(self) -> Lexicon:
        lexicon = self._workspace.lexicon()
        if not self._relations.labels:
            return lexicon
        return replace(lexicon, by_pairs=self._relations.vouching(lexicon.labels))

    def _tags_terms(self, untrained: bool) -> bool:
        has_labels = len(reports.labels(self.db)) > len(reports.relations(self.db))
        return has_labels or not (untrained or tagger.state(self.db) == "untrained")

    def _related(
        self, texts: Iterable[tuple[str, str]], terms: Tagger | None, workers: Workers
    ) -> Iterator[Related]:
        relations = RelationTagger(self.relations, last_method(self.db))
        model = connection.settings(self.db)["model"]
        return tag_relations.tagged(relations, terms, model, texts, workers)
