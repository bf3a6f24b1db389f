"""One turn of the loop: ask the method, keep what may be kept, and record it."""

from collections.abc import Iterator

import numpy as np

from bootie.entries import PROMOTED, WITHDRAWN
from bootie.errors import no_seeds
from bootie.loop.findings import Findings
from bootie.loop.method import Choice, Lexicon, Proposal, Standing, best_first, holds, known
from bootie.loop.workspace import Workspace
from bootie.results import Iteration, Scored, Stop
from bootie.store import connection, log
from bootie.store.log import Finding
from bootie.tasks.terms import TermTask

NEAREST_MISSES = 3
GROWTH = 0.25


def run_iteration(
    workspace: Workspace, method_name: str, quota: int, *, growing: bool
) -> Iteration | Stop:
    """Run the next iteration inside the caller's transaction.

    One that would change no term is not recorded, so asking again changes nothing.
    """
    method = workspace.method(method_name)
    task, lexicon = workspace.task, workspace.lexicon()
    if not lexicon.labels:
        raise no_seeds()
    if not task.size:
        return _stop(workspace, Stop("the corpus has no candidate", []))
    quota = growing_quota(lexicon, quota) if growing else quota
    proposal = method.propose(task, lexicon, quota)
    workspace.embeddings.save()
    items, has_mention = _with_mentions(task, lexicon, _inherited(lexicon, proposal.items))
    new_patterns = [c for c in proposal.patterns if not holds(lexicon.patterns[c.label, c.index_])]
    findings = Findings(workspace, lexicon, new_patterns)
    dropped = [c for c in _unprotected(lexicon, proposal, items) if has_mention[c.index_]]
    withdrawn = [findings.withdrawal("term", choice) for choice in dropped]
    withdrawn += _vanished(workspace, has_mention)
    if not items and not withdrawn:
        return _stop(workspace, _nothing_promoted(task, lexicon, proposal))

    terms = [findings.term(choice) for choice in items]
    patterns = [findings.pattern(choice) for choice in new_patterns]
    withdrawn += [findings.withdrawal("pattern", choice) for choice in proposal.withdrawn_patterns]
    doubted = [findings.withdrawal("term", choice) for choice in proposal.doubted_seeds]
    settings = connection.settings(workspace.db) | method.settings | {"per_iteration": quota}
    log.save_iteration(
        workspace.db,
        lexicon.iteration,
        method_name,
        settings,
        patterns + terms + withdrawn,
        doubted,
    )
    workspace.save_mentions()
    used_up = sorted(set(lexicon.labels) - {term.entry.label for term in terms})
    return Iteration(
        lexicon.iteration, _scored(terms), _scored(patterns), _scored(withdrawn), used_up
    )


def growing_quota(lexicon: Lexicon, least: int) -> int:
    """Let the batch grow with the lexicon, so that thousands of terms take tens of iterations."""
    return max(least, int(GROWTH * (lexicon.items == Standing.PROMOTED).sum(axis=1).max()))


def _inherited(lexicon: Lexicon, choices: list[Choice]) -> list[Choice]:
    """Give each label what the labels within it took, and settle any clash for the best score."""
    kept: dict[int, dict[int, Choice]] = {}
    for choice in sorted(choices, key=lambda choice: -round(float(choice.score), 4)):
        taken = kept.setdefault(choice.index_, {})
        if not lexicon.rivals[choice.label, list(taken)].any():
            for label in (choice.label, *np.flatnonzero(lexicon.contains[:, choice.label])):
                if not lexicon.members[label, choice.index_]:
                    taken.setdefault(label, choice._replace(label=label))
    return [choice for taken in kept.values() for choice in taken.values()]


def _unprotected(lexicon: Lexicon, proposal: Proposal, promoted: list[Choice]) -> list[Choice]:
    """Keep a term under a label for as long as a label within that one holds it."""
    staying = lexicon.members.copy()
    for choices, stays in ((proposal.withdrawn_items, False), (promoted, True)):
        for choice in choices:
            staying[choice.label, choice.index_] = stays
    return [
        choice
        for choice in proposal.withdrawn_items
        if not staying[lexicon.contains[choice.label], choice.index_].any()
    ]


def _with_mentions(
    task: TermTask, lexicon: Lexicon, choices: list[Choice]
) -> tuple[list[Choice], np.ndarray]:
    """Drop the choices that only occur inside other terms, and say which items still stand free."""
    held = known(lexicon.items)
    held[[choice.index_ for choice in choices]] = True
    has_mention = task.has_mention(held)
    return [choice for choice in choices if has_mention[choice.index_]], has_mention


def _vanished(workspace: Workspace, has_mention: np.ndarray) -> Iterator[Finding]:
    for entry in workspace.entries:
        if entry.kind == "term" and entry.status == PROMOTED:
            item = workspace.index_of(entry)
            if item is None or not has_mention[item]:
                cause = "no longer occurs" if item is None else "only occurs inside longer terms"
                yield Finding(entry._replace(status=WITHDRAWN), 0.0, {"cause": f"it {cause}"})


def _nothing_promoted(task: TermTask, lexicon: Lexicon, proposal: Proposal) -> Stop:
    misses = [
        Scored(task.text(item), label, round(float(scores[item]), 4))
        for label, scores in zip(lexicon.labels, proposal.scores, strict=True)
        for item in best_first(scores, ~np.isnan(scores), NEAREST_MISSES)
    ]
    if misses:
        return Stop("every label is used up, as no other term has enough evidence", misses)
    return Stop("the patterns around the known terms extract nothing new", [])


def _stop(workspace: Workspace, stop: Stop) -> Stop:
    log.save_stop_reason(workspace.db, stop.reason)
    return stop


def _scored(findings: list[Finding]) -> list[Scored]:
    return [found.scored for found in findings]
