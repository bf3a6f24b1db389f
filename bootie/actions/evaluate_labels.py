"""Scoring topics or senses against labelled documents."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from bootie.actions.evaluate import ERRORS_LISTED, measures
from bootie.actions.match_gold import no_shared_label, own_labels
from bootie.corpus.documents import Document
from bootie.errors import BootieError, count
from bootie.results import Evaluation, Labelled

logger = logging.getLogger(__name__)


def evaluate(
    tag: Callable[[Iterable[Document]], Iterator[Labelled]],
    known: list[str],
    gold: list[tuple[Document, str]],
    rename: Mapping[str, str],
) -> Evaluation:
    """Score each document's label. Having none is a miss, so the overall recall is the accuracy."""
    if not gold:
        raise BootieError('The gold has no documents.\nGive records with "text" and "label".')
    names = own_labels(sorted({label for _, label in gold}), known, rename)
    scored = [(document, names[label]) for document, label in gold if names[label] in known]
    if not scored:
        raise no_shared_label(names.values(), known)
    if len(known) == 1:  # A lone label is told apart from all the rest.
        scored = [(document, names[label]) for document, label in gold]
    if others := len(gold) - len(scored):
        logger.warning(
            f"Not scored, as the project lacks their labels: {count(others, 'document')}."
        )
    found = tag(document for document, _ in scored)
    pairs = Counter((label, each.label) for (_, label), each in zip(scored, found, strict=True))

    def scores(name: str, labels: Sequence[str]) -> dict[str, Any]:
        right = sum(pairs[label, label] for label in labels)
        wanted, given = (
            sum(n for pair, n in pairs.items() if pair[side] in labels) for side in (0, 1)
        )
        return {"label": name} | measures(right, given - right, wanted - right)

    confusions = sorted(
        (-n, true, said or "")
        for (true, said), n in pairs.items()
        if true != said and (said or true in known)
    )
    misses = [{"label": true, "tagged": said, "count": -n} for n, true, said in confusions]
    by_label = [scores(label, [label]) for label in known]
    return Evaluation(by_label, scores("all", known), misses[:ERRORS_LISTED], [], [])
