"""One turn of the loop: promote the keywords of the present labels, and label the items again."""

from collections import Counter

from bootie.entries import PROMOTED
from bootie.errors import no_seeds
from bootie.labelling.keywords import PROMOTE_FROM, KeywordJudge
from bootie.labelling.workspace import ItemWorkspace
from bootie.learn.base import UNLABELLED
from bootie.results import Iteration, Stop
from bootie.store import connection, labellings, log, reports


def run_iteration(
    workspace: ItemWorkspace, method: str, quota: int, *, growing: bool
) -> Iteration | Stop:
    """Run the next iteration inside the caller's transaction, unless it would change nothing."""
    db, items, labels = workspace.db, workspace.items, workspace.labels
    if not labels:
        raise no_seeds()
    if growing:
        promoted = Counter(e.label for e in workspace.keywords if e.status == PROMOTED)
        quota = max([quota, *promoted.values()])
    label_of, _ = workspace.labelled(method)
    workspace.embeddings.save()
    judge = KeywordJudge(workspace, label_of)
    found, withdrawn = list(judge.promotions(quota)), list(judge.withdrawals())
    places = list(
        zip(items.document.tolist(), items.start.tolist(), items.end.tolist(), strict=True)
    )
    before = labellings.latest(db)
    now = {place: labels[n] for place, n in zip(places, label_of, strict=True) if n != UNLABELLED}
    is_same_method = (reports.last_iteration(db) or {}).get("method") == method
    if (
        is_same_method
        and not (found or withdrawn)
        and now == {place: label for place, (label, _) in before.items()}
    ):
        stop = Stop("no other keyword has enough evidence, and no label has changed", [])
        log.save_stop_reason(db, stop.reason)
        return stop

    number = log.last_iteration(db) + 1
    settings = connection.settings(db) | {"per_iteration": quota, "promote_from": PROMOTE_FROM}
    iteration_id = log.save_iteration(db, number, method, settings, found + withdrawn, [])
    workspace.refresh()
    # Labelled again with the new keywords, so that what is stored is what `tag` would say.
    rows = []
    for place, index, score in zip(places, *workspace.labelled(method), strict=True):
        if index != UNLABELLED:
            earlier, since = before.get(place, (None, number))
            label = labels[index]
            rows.append((*place, label, round(score, 4), since if label == earlier else number))
    labellings.save(db, iteration_id, rows)
    return Iteration(
        number,
        [finding.scored for finding in found],
        [],
        [finding.scored for finding in withdrawn],
        sorted(set(labels) - {finding.entry.label for finding in found}),
        relabelled=sum(row[-1] == number for row in rows),
    )
