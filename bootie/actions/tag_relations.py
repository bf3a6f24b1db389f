"""Tagging and evaluating in a project that has relations."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from bootie.actions.evaluate import Errors, scored_by_label
from bootie.actions.match_gold import no_shared_label
from bootie.actions.tag import PARSED_AT_ONCE, by_batch
from bootie.corpus.gold import Gold, GoldRelation
from bootie.corpus.workers import Workers
from bootie.entries import ARROW
from bootie.errors import BootieError
from bootie.relations.tag import Found, RelationTagger
from bootie.results import Evaluation, Related, Span
from bootie.tagging.rules import Read, RuleTagger, parsed_texts
from bootie.tagging.tagger import Tagger


def tagged(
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


def evaluate(gold: list[Gold], taggings: Iterable[Related], labels: list[str]) -> Evaluation:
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
