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
from bootie.store import index, log, reports, taggers, texts
from bootie.tagging.evaluate import evaluate
from bootie.tagging.stored import current_tagger, tagged, to_bytes
from bootie.tagging.tagger import Tagger
from bootie.tasks.base import Task, TaskSpec
from bootie.tasks.relations.corpus import pair_corpus, stated
from bootie.tasks.relations.evaluate import evaluate_relations
from bootie.tasks.relations.lexicon import LoadedPairs, pair_step
from bootie.tasks.relations.questions import pair_questions, why_not_pair
from bootie.tasks.relations.tag import RelationTagger, tagged_with_relations
from bootie.tasks.relations.train import stored_relations, train_relations
from bootie.tasks.terms.lexicon import LoadedTerms, term_step
from bootie.tasks.terms.mentions import TermSearch, hits_in
from bootie.tasks.terms.methods import FOR_RELATIONS, is_default
from bootie.tasks.terms.questions import term_questions, why_not
from bootie.text.parsed import Parsed

logger = logging.getLogger(__name__)


class TermsTask(Task):
    def __init__(self, spec: TaskSpec, db: Database) -> None:
        super().__init__(spec, db)
        self._loaded = LoadedTerms(db)
        self._relations = LoadedPairs(self._loaded)
        self._note = cache(logger.warning)  # Once, and not in each iteration.
        self._fitted: tuple[object, RelationTagger] | None = None  # With what it was fitted to.

    @property
    def loaded(self) -> LoadedTerms:
        self._loaded.refresh()
        return self._loaded

    @property
    def relations(self) -> LoadedPairs:
        self._loaded.refresh()
        return self._relations.refreshed()

    def method_for(self, name: str) -> str:
        relations, is_for_pairs = reports.relations(self.db), name in FOR_RELATIONS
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
            steps.append(pair_step(relations, method, quota))
        if not steps:
            raise no_seeds()
        return joined(steps)

    def save(self, mentions: SampleMentions) -> None:
        relations, loaded, statements = self.relations, self._loaded, []
        loaded.save_vectors()
        mentions.write_terms(loaded.tokens, *loaded.corpus.held_mentions(loaded.held))
        if relations.labels:
            evidence = reports.pair_evidence(self.db)
            pairs = pair_corpus(loaded.corpus, relations.entries)
            statements = stated(pairs, loaded.tokens, relations.entries, evidence)
        mentions.write_statements(statements)

    def train(
        self,
        gold: Any,
        saved: list[Any],
        reading: Reading,
        rename: Mapping[str, str],
        **options: Any,
    ) -> Callable[[], Training]:
        from bootie.tasks.terms.train import choose_language_model, train

        db, labels, given = self.db, reports.labels(self.db), [*saved, *gold]
        documents = gold_documents(given, reading, labels, rename) if given or rename else []
        relations, loaded = self.relations, self._loaded
        basis, version = taggers.basis(db), texts.text_version(db)
        fast = options["fast"] or options["language_model"] is not None or loaded.embed is None
        model = choose_language_model(loaded, options["language_model"]) if fast else None
        trained = of_relations = None
        if held_labels(loaded.entries) or documents or not relations.labels:
            trained = train(loaded, documents, fast, model, options["entropy_weight"])
        if relations.labels:
            of_relations = train_relations(relations, self.spec.last_method(db), fast, model)
        tokens = len(relations.scored.slots.lesson.text) if of_relations else 0
        summary = trained.summary if trained else Training(tokens, {}, 0, 0, fast)

        def store() -> Training:
            is_current = texts.text_version(db) == version
            taggers.clear(db)
            if trained:
                taggers.save(db, basis, trained.settings, to_bytes(trained.tagger))
                taggers.save_senses(db, trained.other_senses * is_current)
            if of_relations:
                taggers.save(db, basis, {}, of_relations.to_bytes(), taggers.RELATIONS)
            kept = ((digest_of(each.text), each.to_json()) for each in documents[len(saved) :])
            taggers.keep_gold(db, kept, bool(saved))
            if is_current:
                loaded.save_vectors()
            return summary._replace(relations=relations.labels)

        return store

    def questions(self) -> list[Asked]:
        relations, loaded, found = self.relations, self._loaded, []
        if held_labels(loaded.entries) and len(loaded.tokens):
            found.append(term_questions(loaded, self._term_lexicon(DEFAULT_METHOD)))
        if relations.labels and len(loaded.tokens):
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
        terms, relations = self.taggers(untrained)
        if relations:
            return tagged_with_relations(relations, terms, texts, workers)
        assert terms is not None
        found = tagged(terms, texts, workers)
        return (Tagged(id_, text, tagging.spans) for id_, text, tagging in found)

    def evaluate(
        self, gold: Any, reading: Reading, rename: Mapping[str, str], untrained: bool
    ) -> Evaluation:
        """Score the spans, the relations, or both: whichever the project and the gold share."""
        labels, relations = reports.labels(self.db), reports.relations(self.db)
        documents = gold_documents(gold, reading, labels, rename, bool(relations))
        has_terms, of_relations = self._tags_terms(untrained), None
        if relations and (any(each.relations for each in documents) or not has_terms):
            texts = (("", each.text) for each in documents)
            found = tagged_with_relations(self._relation_tagger(untrained), None, texts, None)
            of_relations = evaluate_relations(documents, found, relations)
            if not has_terms or not set(labels) & set(labels_of(documents)):
                return of_relations
        of_spans = evaluate(self.db, current_tagger(self.db, untrained), documents)
        return of_spans._replace(relations=of_relations)

    def taggers(self, untrained: bool) -> tuple[Tagger | None, RelationTagger | None]:
        """Return the tagger for terms, the one for relations, or both."""
        if not held_labels([e for e in log.entries(self.db) if is_relational(*e[:2])]):
            return current_tagger(self.db, untrained), None
        terms = current_tagger(self.db, untrained) if self._tags_terms(untrained) else None
        return terms, self._relation_tagger(untrained)

    def _term_lexicon(self, method: str) -> Lexicon:
        lexicon = self._loaded.lexicon(method)
        if not self._relations.labels:
            return lexicon
        return replace(
            lexicon, by_pairs=self._relations.vouching(lexicon.labels, self._loaded.items(method))
        )

    def _tags_terms(self, untrained: bool) -> bool:
        has_labels = len(reports.labels(self.db)) > len(reports.relations(self.db))
        return has_labels or not (untrained or taggers.read(self.db) is None)

    def _relation_tagger(self, untrained: bool) -> RelationTagger:
        if not untrained and (stored := stored_relations(self.db)):
            return stored
        if not untrained:
            self._note(
                'No tagger for relations is stored, so one is fitted. "bootie train" keeps it.'
            )
        relations, method = self.relations, self.spec.last_method(self.db)
        basis = self._loaded.tokens, taggers.basis(self.db), method
        if self._fitted is None or self._fitted[0] != basis:
            self._fitted = basis, train_relations(relations, method)
        return self._fitted[1]


def note_if_no_parser(db: Database, sought: Entry) -> None:
    if sought.kind != "pattern" or is_expression(sought):
        return
    read = parse_pair_pattern if is_relational(*sought[:2]) else parse_pattern
    if isinstance(read(sought.text), DependencyPattern | PathPattern):
        first = texts.read_parses(db, texts.parse_ids(db)[:1])
        if not any(any(Parsed.from_bytes(blob).relations) for _, blob in first):
            logger.warning(f'"{sought.text}" needs a parser, and this project\'s --model has none.')
