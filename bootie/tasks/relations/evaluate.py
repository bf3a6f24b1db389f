"""Scoring the relations that were tagged against gold."""

from collections import Counter
from collections.abc import Iterable

from bootie.entries import ARROW
from bootie.errors import BootieError
from bootie.readers.gold import Gold, GoldRelation, no_shared_label
from bootie.results import Evaluation, Related
from bootie.tagging.evaluate import Errors, scored_by_label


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
