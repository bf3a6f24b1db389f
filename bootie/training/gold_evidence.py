"""Gold spans as evidence for the CRF."""

import logging

import numpy as np

from bootie.corpus.gold import Gold
from bootie.corpus.spans import Spans
from bootie.coupling import Coupling
from bootie.errors import count
from bootie.tagging.scheme import Scheme
from bootie.training.text import TrainingText

logger = logging.getLogger(__name__)


def gold_evidence(
    text: TrainingText, gold: list[Gold], labels: list[str], coupling: Coupling
) -> tuple[np.ndarray, Spans, np.ndarray]:
    """Say which tags fit each token, and return the spans that were used and their labels."""
    scheme, size = Scheme(len(labels)), len(text.tokens)
    listed = [(number, *span) for number, document in enumerate(gold) for span in document.spans]
    spans, fits = text.from_gold([span[:3] for span in listed])
    used = np.flatnonzero(fits)
    used = used[spans.where(used).best_apart(spans.length[used])]
    if overlapping := int(fits.sum()) - len(used):
        logger.warning(f"Left out {count(overlapping, 'gold span')} that longer ones overlap.")
    numbers = np.array([labels.index(listed[index][3]) for index in used])

    # The gold is silent about the labels that it never uses, unless they lie within its own.
    named = {span[3] for span in listed}
    covered = named.union(*map(coupling.within, named))
    may_be_outside = np.array([True, *(label not in covered for label in labels)])
    evidence = np.ones((size, scheme.size), bool)
    evidence[text.is_gold] = may_be_outside[scheme.label]
    unknown = [(number, *place) for number, each in enumerate(gold) for place in each.unknown]
    evidence[Spans.joined(spans.where(~fits), text.from_gold(unknown)[0]).cover(size)] = True

    mentions = spans.where(used)
    evidence[mentions.cover(size)] = False
    for number, label in enumerate(labels):
        outer = (
            [number]
            if label in named
            else [labels.index(x) for x in coupling.above(label) if x in named]
        )
        chosen = mentions.where(np.isin(numbers, outer))
        evidence[scheme.tags(chosen, np.full(chosen.size, number))] = True
    return evidence, mentions, numbers
