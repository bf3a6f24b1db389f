"""Scoring extracted values against articles whose attributes are known."""

import logging
from collections import Counter
from collections.abc import Mapping
from typing import Any

from bootie.actions.evaluate import ERRORS_LISTED, measures
from bootie.actions.match_gold import no_shared_label, own_labels
from bootie.attributes.articles import article_from
from bootie.attributes.values import same
from bootie.attributes.workspace import ArticleWorkspace
from bootie.corpus.documents import Document
from bootie.errors import BootieError, quoted
from bootie.results import Evaluation

logger = logging.getLogger(__name__)


def evaluate(
    workspace: ArticleWorkspace, documents: list[Document], rename: Mapping[str, str]
) -> Evaluation:
    """Score each attribute on the articles that have it, since in the others it is unknown."""
    gold = [article_from(document).attributes for document in documents]
    if not any(gold):
        raise BootieError('The gold has no attributes.\nGive records with "text" and "attributes".')
    model = workspace.model()
    names = own_labels(sorted({name for each in gold for name in each}), model.extractors, rename)
    if not (scored := sorted(set(names.values()) & set(model.extractors))):
        raise no_shared_label(names.values(), model.extractors)
    if others := sorted(set(names.values()) - set(scored)):
        logger.warning(f"Not scored, as the project has not learned them: {quoted(others, 10)}.")

    counts: Counter[tuple[str, str]] = Counter()
    misses = []
    for given, found in zip(gold, workspace.tagged(model, documents), strict=True):
        wanted = {names[name]: value for name, value in given.items() if names[name] in scored}
        counts.update((name, "unjudged") for name in found.attributes if name not in wanted)
        for name, value in wanted.items():
            said = found.attributes.get(name, "")
            verdict = "right" if same(value, said) else "wrong" if said else "blank"
            counts[name, verdict] += 1
            if verdict != "right":
                misses.append({"label": name, "document": found.id, "gold": value, "tagged": said})

    def scores(label: str, members: list[str]) -> dict[str, Any]:
        right, wrong, blank, unjudged = (
            sum(counts[name, verdict] for name in members)
            for verdict in ("right", "wrong", "blank", "unjudged")
        )
        return {"label": label} | measures(right, wrong, wrong + blank) | {"unjudged": unjudged}

    missed = Counter(miss["label"] for miss in misses)
    misses.sort(key=lambda miss: (-missed[miss["label"]], miss["label"], miss["document"]))
    by_name = [scores(name, [name]) for name in scored]
    return Evaluation(by_name, scores("all", scored), misses[:ERRORS_LISTED], [], [])
