"""What the commands do in a project of terms and relations."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from sqlite_utils import Database

from bootie.entries import (
    DEFAULT_METHOD,
    SEED,
    Entry,
    Kind,
    held_labels,
    is_expression,
    is_relational,
)
from bootie.errors import no_seeds
from bootie.index import search
from bootie.index.mentions import Indexer, SampleMentions
from bootie.loop.iteration import Quota, Step, joined
from bootie.loop.lexicon import Lexicon
from bootie.loop.questions import Asked, mixed
from bootie.parallel.workers import Workers
from bootie.patterns.notation import DependencyPattern, parse_pattern
from bootie.patterns.pair_notation import PathPattern, parse_pair_pattern
from bootie.readers.documents import Document, digest_of
from bootie.readers.formats import Reading
from bootie.readers.gold import gold_documents, labels_of
from bootie.results import Evaluation, Related, Search, Tagged, Training
from bootie.seeds import identify_in
from bootie.store import connection, index, log, reports, taggers, texts
from bootie.tagging.evaluate import evaluate
from bootie.tagging.stored import current_tagger, tagged, to_bytes
from bootie.tagging.tagger import Tagger
from bootie.tasks.base import Task, TaskSpec
from bootie.tasks.relations.corpus import stated
from bootie.tasks.relations.lexicon import LoadedPairs, pair_step
from bootie.tasks.relations.questions import pair_questions, why_not_pair
from bootie.tasks.relations.tag import RelationTagger, evaluate_relations, tagged_with_relations
from bootie.tasks.terms.lexicon import LoadedTerms, term_step
from bootie.tasks.terms.mentions import TermSearch, hits_in
from bootie.tasks.terms.methods import SNOWBALLS, is_default
from bootie.tasks.terms.questions import term_questions, why_not
from bootie.text.parsed import Parsed

logger = logging.getLogger(__name__)


class TermsTask(Task):
    def __init__(self, spec: TaskSpec, db: Database) -> None:
        super().__init__(spec, db)
        self._loaded = LoadedTerms(db)
        self._relations = LoadedPairs(self._loaded)
        self._note = cache(logger.warning)  # Once, and not in each iteration.

    @property
    def loaded(self) -> LoadedTerms:
        self._loaded.refresh()
        return self._loaded

    @property
    def relations(self) -> LoadedPairs:
        self._loaded.refresh()
        return self._relations.refreshed()

    def method_for(self, name: str) -> str:
        relations, is_for_pairs = reports.relations(self.db), name in SNOWBALLS
        has_use = relations if is_for_pairs else len(reports.labels(self.db)) > len(relations)
        if not is_default(name) and any(map(is_expression, log.entries(self.db))):
            self._note(f"{name} does not use regex seeds. Only {DEFAULT_METHOD} does.")
        if name == DEFAULT_METHOD or has_use:
            return name
        wanted = "relations" if is_for_pairs else "labels of terms"
        self._note(f"{name} is for {wanted}, and there are none, so {DEFAULT_METHOD} runs.")
        return DEFAULT_METHOD

    def step(self, method: str, quota: Quota) -> Step:
        """Terms and pairs each see only what the other held before, so neither goes first."""
        relations, loaded, steps = self.relations, self._loaded, []
        if held_labels(loaded.entries):
            steps.append(term_step(loaded, self._term_lexicon(method), method, quota))
        if relations.labels:
            steps.append(pair_step(relations, relations.lexicon(), method, quota))
        if not steps:
            raise no_seeds()
        return joined(steps)

    def save(self, mentions: SampleMentions) -> None:
        relations, loaded, statements = self.relations, self._loaded, []
        loaded.save_vectors()
        mentions.write_terms(loaded.tokens, *loaded.corpus.held_mentions(loaded.held))
        if relations.labels:
            evidence = reports.pair_evidence(self.db)
            statements = stated(relations.corpus, loaded.tokens, relations.entries, evidence)
        mentions.write_statements(statements)

    def train(
        self,
        gold: Any,
        saved: list[Any],
        reading: Reading,
        rename: Mapping[str, str],
        **options: Any,
    ) -> Callable[[], Training]:
        from bootie.tasks.terms.train import train

        db, labels, given = self.db, reports.labels(self.db), [*saved, *gold]
        documents = gold_documents(given, reading, labels, rename) if given or rename else []
        loaded, basis, version = self.loaded, taggers.basis(db), texts.text_version(db)
        trained = train(loaded, documents, **options)

        def store() -> Training:
            taggers.save(db, basis, trained.settings, to_bytes(trained.tagger))
            kept = ((digest_of(each.text), each.to_json()) for each in documents[len(saved) :])
            taggers.keep_gold(db, kept, bool(saved))
            is_current = texts.text_version(db) == version
            taggers.save_senses(db, trained.other_senses * is_current)
            if is_current:
                loaded.save_vectors()
            return trained.summary

        return store

    def questions(self) -> list[Asked]:
        relations, loaded, found = self.relations, self._loaded, []
        if held_labels(loaded.entries) and len(loaded.tokens):
            found.append(term_questions(loaded, self._term_lexicon(DEFAULT_METHOD)))
        if relations.labels and relations.corpus.size:
            found.append(pair_questions(relations))
        return mixed([items for items, _ in found], [patterns for _, patterns in found])

    def search(self, text: str, limit: int, in_sample: bool) -> Search:
        sought, loaded = Entry(*identify_in(self.db, text), "", SEED), self._loaded
        note_if_no_parser(self.db, sought)
        if index.left_out(self.db) and not in_sample:
            found = Indexer(self.db, TermSearch).search(sought, limit)
        else:
            loaded.refresh(exactly=is_relational(*sought[:2]))
            tokens, entries = loaded.tokens, loaded.relational
            found = iter([hits_in(loaded.corpus, tokens, entries, sought, limit)])
        return search.summed_up(self.db, sought.text, found, limit)

    def why_not(self, kind: Kind, text: str) -> list[str]:
        sought, method = Entry(kind, text, text, "", SEED), self.spec.last_method(self.db)
        note_if_no_parser(self.db, sought)
        if is_relational(kind, text):
            lines = why_not_pair(self.relations, sought, method)
        else:
            lines = why_not(self.loaded, kind, text, method)
        if index.left_out(self.db):
            lines.append("That is in the sample, which is all that is learned from.")
        return lines

    def tag(
        self, documents: Iterable[Document], untrained: bool, workers: Workers
    ) -> Iterator[Tagged] | Iterator[Related]:
        texts = (each[:2] for each in documents)
        if reports.relations(self.db) and self.relations.labels:
            terms = current_tagger(self.db, untrained) if self._tags_terms(untrained) else None
            return self._related(texts, terms, workers)
        found = tagged(current_tagger(self.db, untrained), texts, workers)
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
            of_relations = evaluate_relations(documents, found, relations)
            if not has_terms or not set(labels) & set(labels_of(documents)):
                return of_relations
        of_spans = evaluate(self.db, current_tagger(self.db, untrained), documents)
        return of_spans._replace(relations=of_relations)

    def _term_lexicon(self, method: str) -> Lexicon:
        lexicon = self._loaded.lexicon(method)
        if not self._relations.labels:
            return lexicon
        return replace(
            lexicon, by_pairs=self._relations.vouching(lexicon.labels, self._loaded.items(method))
        )

    def _tags_terms(self, untrained: bool) -> bool:
        has_labels = len(reports.labels(self.db)) > len(reports.relations(self.db))
        return has_labels or not (untrained or taggers.state(self.db) == "untrained")

    def _related(
        self, texts: Iterable[tuple[str, str]], terms: Tagger | None, workers: Workers
    ) -> Iterator[Related]:
        relations = RelationTagger(self.relations, self.spec.last_method(self.db))
        model = connection.settings(self.db)["model"]
        return tagged_with_relations(relations, terms, model, texts, workers)


def note_if_no_parser(db: Database, sought: Entry) -> None:
    if sought.kind != "pattern" or is_expression(sought):
        return
    read = parse_pair_pattern if is_relational(*sought[:2]) else parse_pattern
    if isinstance(read(sought.text), DependencyPattern | PathPattern):
        first = texts.read_parses(db, texts.parse_ids(db)[:1])
        if not any(any(Parsed.from_bytes(blob).relations) for _, blob in first):
            logger.warning(f'"{sought.text}" needs a parser, and this project\'s --model has none.')
