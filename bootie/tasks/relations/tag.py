"""Finding relations in text that the project has not seen, and scoring them against gold."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from bootie.entries import ARROW, REJECTED
from bootie.errors import BootieError
from bootie.loop.lexicon import holds
from bootie.models.embeddings import Embeddings
from bootie.parallel.workers import Workers
from bootie.readers.gold import Gold, GoldRelation, no_shared_label
from bootie.results import Evaluation, Related, Relation, Span
from bootie.tagging.evaluate import Errors, scored_by_label
from bootie.tagging.rules import Read, RuleTagger, parsed_texts
from bootie.tagging.stored import PARSED_AT_ONCE, by_batch
from bootie.tagging.tagger import Tagger
from bootie.tasks.relations.agreement import permitted
from bootie.tasks.relations.corpus import PairCorpus, sides_of
from bootie.tasks.relations.features import Rows
from bootie.tasks.relations.lexicon import LoadedPairs


class Found(NamedTuple):
    text: int  # Its place in the batch.
    head: Span
    tail: Span
    relation: Relation  # Whose `head` and `tail` do not yet index any spans.


class RelationTagger:
    """It judges a statement as the loop does, but learns nothing from the new text."""

    def __init__(self, relations: LoadedPairs, method_name: str) -> None:
        self._views = relations.views
        # The new text's vectors never enter the project.
        self._embeddings = Embeddings(relations.terms.embeddings.settings, relations.db)
        self._lexicon, self._types = relations.lexicon(), relations.types()
        rejected = [e for e in relations.entries if (e.kind, e.status) == ("pair", REJECTED)]
        self._rejected = [
            [sides_of(e.text) for e in rejected if e.label == label] for label in relations.labels
        ]
        self._method = relations.method(method_name)
        self._judge = self._method.fit(self._lexicon, self._types, 0)

    def find(self, texts: list[str], read: Read) -> Iterator[Found]:
        views, lexicon, own = self._views, self._lexicon, self._views.corpus
        corpus = PairCorpus(
            *read, own.given_pairs, own.given_patterns, own.rejected_patterns, like=own
        )
        if not corpus.size:
            return
        self._embeddings.forget_if_many()
        rows = Rows(corpus, views.embed and self._embeddings, like=views)
        scores = permitted(rows, views, lexicon, self._types, self._judge(rows))
        for row, rejected in zip(scores, self._rejected, strict=True):
            row[np.isin(corpus.item, corpus.items_for(rejected))] = 0
        wins = (scores >= self._method.promote_from) & (scores > lexicon.best_rival(scores))
        for statement, label in np.argwhere(wins.T).tolist():
            yield self._found(
                texts, corpus, statement, label, round(float(scores[label, statement]), 3)
            )

    def overrules(self, argument: Span, other: Span) -> bool:
        """A slot's label is surer than a rival that only the words beside a span suggest."""
        is_typed = argument.label in self._types.labels
        return is_typed and self._lexicon.coupling.excludes(argument.label, other.label)

    def _found(
        self, texts: list[str], corpus: PairCorpus, statement: int, label: int, score: float
    ) -> Found:
        arguments, name = corpus.arguments, self._lexicon.labels[label]
        sides = np.array([corpus.statements.head[statement], corpus.statements.tail[statement]])
        text = int(corpus.tokens.parsed.document[arguments.spans.start[sides[0]]])
        places = np.column_stack(corpus.tokens.characters(arguments.spans.where(sides))).tolist()
        head, tail = (
            Span(
                start,
                end,
                slot or f"{name} {side}",
                texts[text][start:end],
                score,
                f"the {side} of {name}",
            )
            for (start, end), slot, side in zip(
                places, self._types.labels[2 * label : 2 * label + 2], ("head", "tail"), strict=True
            )
        )
        head_text, tail_text = map(arguments.text, arguments.meant[sides])
        reason = self._reason(corpus, statement, label)
        return Found(
            text,
            head,
            tail,
            Relation(0, 0, name, head_text, tail_text, score, reason),
        )

    def _reason(self, corpus: PairCorpus, statement: int, label: int) -> str:
        table = corpus.patterns
        patterns = [
            table.pattern(n) for n in sorted(table.of(statement), key=table.shape.__getitem__)
        ]
        is_held = np.append(holds(self._lexicon.patterns[label]), False)
        for pattern, column in zip(
            patterns, self._views.corpus.patterns.columns_for(patterns), strict=True
        ):
            if is_held[column]:
                return f'the pattern "{pattern}"'
        return f'"{patterns[0]}" is like the known wording'


def tagged_with_relations(
    relations: RelationTagger,
    terms: Tagger | None,
    model: str,
    documents: Iterable[tuple[str, str]],
    workers: Workers,
) -> Iterator[Related]:
    parse = partial(parsed_texts, model)
    for batch, parsed in by_batch(parse, documents, PARSED_AT_ONCE, workers, model):
        texts, read = [text for _, text in batch], Read.of(parsed)
        found: list[list[Found]] = [[] for _ in batch]
        for each in relations.find(texts, read):
            found[each.text].append(each)
        spans: list[list[Span]] = [[] for _ in batch]
        if terms:
            taggings = (
                terms.tag_read(texts, read) if isinstance(terms, RuleTagger) else terms.tag(texts)
            )
            spans = [tagging.spans for tagging in taggings]
        for document, own, stated in zip(batch, spans, found, strict=True):
            yield _related(document, own, stated, relations)


def evaluate_relations(
    gold: list[Gold], taggings: Iterable[Related], labels: list[str]
) -> Evaluation:
    """Count a relation as right if its label and both its spans' offsets are a gold one's."""
    if not (names := {relation.label for each in gold for relation in each.relations}):
        raise BootieError(
            'The gold has no relations.\nGive JSON Lines with "text", "spans" and "relations".'
        )
    if not (scored := sorted(names & set(labels))):
        raise no_shared_label(names, labels)
    right: Counter[str] = Counter()
    misses: Errors = Counter()
    false_alarms: Errors = Counter()
    for document, (_, text, spans, relations) in zip(gold, taggings, strict=True):
        wanted = set(document.relations)
        found = {GoldRelation(spans[r.head][:2], spans[r.tail][:2], r.label) for r in relations}
        right.update(label for *_, label in wanted & found)
        for errors, own, other in ((misses, wanted, found), (false_alarms, found, wanted)):
            for head, tail, label in own - other:
                instead = sorted(name for *ends, name in other if ends == [head, tail])
                words = ARROW.join(" ".join(text[slice(*side)].split()) for side in (head, tail))
                errors[words, label, ", ".join(instead)] += label in scored
    return scored_by_label(scored, right, +misses, +false_alarms)


def _related(
    document: tuple[str, str], spans: list[Span], found: list[Found], tagger: RelationTagger
) -> Related:
    """Add a span for each argument that has none, and let the relations index them."""
    by_place = {span[:2]: span for span in spans}
    for argument in (side for each in found for side in (each.head, each.tail)):
        if tagger.overrules(argument, by_place.setdefault(argument[:2], argument)):
            by_place[argument[:2]] = argument
    number = {place: index for index, place in enumerate(sorted(by_place))}
    relations = [
        f.relation._replace(head=number[f.head[:2]], tail=number[f.tail[:2]]) for f in found
    ]
    return Related(*document, [by_place[place] for place in number], relations)
