"""One turn of the loop: ask the method, keep what may be kept, and record it."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from sqlite_utils import Database

from bootie.entries import PROMOTED, WITHDRAWN
from bootie.errors import no_seeds
from bootie.loop.findings import TermFindings
from bootie.loop.method import Choice, Lexicon, Proposal, Standing, best_first, holds, known
from bootie.loop.workspace import Workspace
from bootie.results import Iteration, Miss, Scored, Stop
from bootie.store import connection, index, log
from bootie.store.log import Finding
from bootie.tasks.terms import TermTask

NEAREST_MISSES = 3
GROWTH = 0.25


class Turn(NamedTuple):
    """What one iteration found for the labels of terms, or for the relations."""

    labels: list[str]
    items: list[Finding]
    patterns: list[Finding]
    withdrawn: list[Finding]
    doubted: list[Finding]
    settings: dict[str, Any]
    stop: Stop | None  # If it would change no item.

    @classmethod
    def stopped(cls, labels: list[str], stop: Stop) -> Self:
        return cls(labels, [], [], [], [], {}, stop)


def record(db: Database, method: str, turns: list[Turn]) -> Iteration | Stop:
    """Store an iteration inside the caller's transaction.

    One that would change no term or pair is not recorded, so asking again changes nothing.
    """
    if not turns:
        raise no_seeds()
    if len(stops := [turn.stop for turn in turns if turn.stop]) == len(turns):
        reason = "; ".join(stop.reason for stop in stops)
        log.save_stop_reason(db, reason)
        return Stop(reason, [miss for stop in stops for miss in stop.nearest_misses])
    items = [found for turn in turns for found in turn.items]
    patterns = [found for turn in turns for found in turn.patterns]
    withdrawn = [found for turn in turns for found in turn.withdrawn]
    doubted = [found for turn in turns for found in turn.doubted]
    labels = {label for turn in turns for label in turn.labels}
    settings = connection.settings(db) | {k: v for turn in turns for k, v in turn.settings.items()}
    number = log.last_iteration(db) + 1
    log.save_iteration(db, number, method, settings, patterns + items + withdrawn, doubted)
    used_up = sorted(labels - {item.entry.label for item in items})
    terms, pairs = (
        _scored([i for i in items if i.entry.kind == kind]) for kind in ("term", "pair")
    )
    return Iteration(number, terms, _scored(patterns), _scored(withdrawn), used_up, pairs=pairs)


def term_turn(workspace: Workspace, lexicon: Lexicon, method_name: str, quota: int) -> Turn:
    task, method = workspace.task, workspace.method(method_name)
    if not task.size:
        return Turn.stopped(lexicon.labels, Stop("the corpus has no candidate", []))
    proposal = method.propose(task, lexicon, quota)

    items, has_mention = _with_mentions(task, lexicon, inherited(lexicon, proposal.items))
    new_patterns = [c for c in proposal.patterns if not holds(lexicon.patterns[c.label, c.index_])]
    findings = TermFindings(workspace, lexicon, new_patterns)
    dropped = [c for c in unprotected(lexicon, proposal, items) if has_mention[c.index_]]
    withdrawn = [findings.withdrawn_item(choice) for choice in dropped]
    withdrawn += _vanished(workspace, has_mention)
    if not items and not withdrawn:
        return Turn.stopped(lexicon.labels, nothing_promoted("term", task.text, lexicon, proposal))
    return Turn(
        lexicon.labels,
        [findings.item(choice) for choice in items],
        [findings.pattern(choice) for choice in new_patterns],
        withdrawn + [findings.withdrawn_pattern(c) for c in proposal.withdrawn_patterns],
        [findings.withdrawn_item(choice) for choice in proposal.doubted_seeds],
        method.settings | {"per_iteration": quota},
        None,
    )


def growing_quota(lexicon: Lexicon, least: int) -> int:
    """Let the batch grow with the lexicon, so that thousands of terms take tens of iterations."""
    return max(least, int(GROWTH * (lexicon.items == Standing.PROMOTED).sum(axis=1).max()))


def inherited(lexicon: Lexicon, choices: list[Choice]) -> list[Choice]:
    """Give each label what the labels within it took, and settle any clash for the best score."""
    kept: dict[int, dict[int, Choice]] = {}
    for choice in sorted(choices, key=lambda choice: -round(float(choice.score), 4)):
        taken = kept.setdefault(choice.index_, {})
        if not lexicon.rivals[choice.label, list(taken)].any():
            for label in (choice.label, *np.flatnonzero(lexicon.contains[:, choice.label])):
                if not lexicon.members[label, choice.index_]:
                    taken.setdefault(label, choice._replace(label=label))
    return [choice for taken in kept.values() for choice in taken.values()]


def unprotected(lexicon: Lexicon, proposal: Proposal, promoted: list[Choice]) -> list[Choice]:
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
            if item is None and index.is_outside_sample(workspace.db, entry.key):
                continue
            if item is None or not has_mention[item]:
                cause = "no longer occurs" if item is None else "only occurs inside longer terms"
                yield Finding(entry._replace(status=WITHDRAWN), 0.0, {"cause": f"it {cause}"})


def nothing_promoted(
    noun: str, text: Callable[[int], str], lexicon: Lexicon, proposal: Proposal
) -> Stop:
    hidden = {(choice.label, choice.index_) for choice in proposal.items}

    def miss(label: int, item: int) -> Miss:
        obstacle = proposal.obstacle(label, item)
        if (label, item) in hidden:
            obstacle = "it only occurs inside longer terms"
        score = round(float(proposal.scores[label, item]), 4)
        return Miss(text(item), lexicon.labels[label], score, obstacle)

    misses = [
        miss(label, item)
        for label, scores in enumerate(proposal.scores)
        for item in best_first(scores, ~np.isnan(scores), NEAREST_MISSES)
    ]
    if not misses:
        return Stop(f"the patterns around the known {noun}s extract nothing new", [])
    used_up = f"every {'label' if noun == 'term' else 'relation'} is used up"
    best = max(misses, key=lambda miss: miss.score)
    if best.obstacle:
        reason = f"{used_up}: the best {noun} left scores {best.score:.2f}, but {best.obstacle}"
        return Stop(reason, misses)
    return Stop(f"{used_up}, as no other {noun} has enough evidence", misses)


def _scored(findings: list[Finding]) -> list[Scored]:
    return [found.scored for found in findings]
