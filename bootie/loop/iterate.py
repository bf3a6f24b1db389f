"""One turn of the loop: ask the method, keep what may be kept, and record it."""

from collections.abc import Iterator

import numpy as np

from bootie.corpus.text import term_key
from bootie.entries import PROMOTED, WITHDRAWN, Entry, Kind
from bootie.errors import BootieError
from bootie.loop.evidence import Evidence
from bootie.loop.method import Choice, Lexicon, Proposal, best_first, holds, known
from bootie.loop.methods import load_method
from bootie.loop.workspace import Workspace
from bootie.results import Iteration, Scored, Stop
from bootie.store import connection, log
from bootie.store.log import Finding
from bootie.tasks.terms import TermTask

NEAREST_MISSES = 3


def run_iteration(workspace: Workspace, method_name: str, quota: int) -> Iteration | Stop:
    """Run the next iteration inside the caller's transaction.

    One that would promote no term is not recorded, so asking again changes nothing.
    """
    method = load_method(method_name)
    task, lexicon = workspace.task, workspace.lexicon()
    if not lexicon.labels:
        raise BootieError(
            'The project has no seeds.\nAdd some, as in "bootie add --seeds people.txt".'
        )
    proposal = method.propose(task, lexicon, quota)
    items, has_mention = _with_mentions(task, lexicon, proposal.items)
    if not items:
        stop = _stop(task, lexicon, proposal)
        log.save_stop_reason(workspace.db, stop.reason)
        return stop

    evidence = Evidence(workspace, lexicon)
    terms = [
        _promotion("term", task.text(choice.index_), choice, lexicon, evidence.for_term(choice))
        for choice in items
    ]
    patterns = [
        _promotion(
            "pattern",
            task.patterns.text(choice.index_),
            choice,
            lexicon,
            evidence.for_pattern(choice),
        )
        for choice in proposal.patterns
        if not holds(lexicon.patterns[choice.label, choice.index_])
    ]
    withdrawn = list(_vanished(workspace, has_mention))
    settings = connection.settings(workspace.db) | method.settings | {"per_iteration": quota}
    log.save_iteration(
        workspace.db, lexicon.iteration, method_name, settings, patterns + terms + withdrawn
    )
    workspace.save_mentions()
    return Iteration(lexicon.iteration, _scored(terms), _scored(patterns), _scored(withdrawn))


def _with_mentions(
    task: TermTask, lexicon: Lexicon, choices: list[Choice]
) -> tuple[list[Choice], np.ndarray]:
    """Drop the choices that only occur inside other terms, and say which items still stand free."""
    held = known(lexicon.items)
    held[[choice.index_ for choice in choices]] = True
    has_mention = task.count(task.mentions(held)) > 0
    return [choice for choice in choices if has_mention[choice.index_]], has_mention


def _vanished(workspace: Workspace, has_mention: np.ndarray) -> Iterator[Finding]:
    for entry in workspace.entries:
        if entry.kind == "term" and entry.status == PROMOTED:
            item = workspace.index_of(entry)
            if item is None or not has_mention[item]:
                cause = "no longer occurs" if item is None else "only occurs inside longer terms"
                yield Finding(entry._replace(status=WITHDRAWN), 0.0, {"cause": f"it {cause}"})


def _promotion(
    kind: Kind, text: str, choice: Choice, lexicon: Lexicon, support: list[log.Support]
) -> Finding:
    key = term_key(text) if kind == "term" else text
    entry = Entry(kind, key, text, lexicon.labels[choice.label], PROMOTED)
    return Finding(entry, round(float(choice.score), 4), choice.detail, support)


def _stop(task: TermTask, lexicon: Lexicon, proposal: Proposal) -> Stop:
    misses = [
        Scored(task.text(item), label, round(float(scores[item]), 4))
        for label, scores in zip(lexicon.labels, proposal.scores, strict=True)
        for item in best_first(scores, ~np.isnan(scores), NEAREST_MISSES)
    ]
    if misses:
        return Stop("no remaining term scores well enough", misses)
    return Stop("the patterns around the known terms extract nothing new", [])


def _scored(findings: list[Finding]) -> list[Scored]:
    return [Scored(found.entry.text, found.entry.label, found.score) for found in findings]
