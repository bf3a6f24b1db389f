"""One iteration: what a task proposes, how much it may take, and recording it or stopping."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sqlite_utils import Database

from bootie.loop.lexicon import Choice, Corpus, Lexicon, Proposal, best_first, holds, known
from bootie.results import Iteration, Miss, Stop
from bootie.store import connection, log
from bootie.store.log import Finding

NEAREST_MISSES = 3


class Quota(NamedTuple):
    """How many items each label may take in one iteration."""

    least: int
    growth: float = 0.0  # As a share of the most that any label has had promoted.

    def given(self, promoted: int) -> int:
        """
        >>> Quota(10, 0.25).given(promoted=20), Quota(10, 0.25).given(promoted=200)
        (10, 50)
        """
        return max(self.least, int(self.growth * promoted))


class Step(NamedTuple):
    """What one iteration would change."""

    labels: Sequence[str] = ()
    items: Sequence[Finding] = ()
    patterns: Sequence[Finding] = ()
    withdrawn: Sequence[Finding] = ()
    doubted: Sequence[Finding] = ()
    settings: Mapping[str, Any] = {}
    stop: Stop | None = None  # If it would change nothing.
    #: Stores whatever else the task has made, given the iteration's id in the log and its number.
    #: It returns how many items have a new label, if the task labels items.
    finish: Callable[[int, int], int | None] = lambda iteration_id, number: None


def joined(steps: Sequence[Step]) -> Step:
    """Take several steps as one, which stops only if they all do."""
    if len(stops := [step.stop for step in steps if step.stop]) == len(steps):
        reason = "; ".join(stop.reason for stop in stops)
        return Step(stop=Stop(reason, [miss for stop in stops for miss in stop.nearest_misses]))
    return Step(
        [label for step in steps for label in step.labels],
        [finding for step in steps for finding in step.items],
        [finding for step in steps for finding in step.patterns],
        [finding for step in steps for finding in step.withdrawn],
        [finding for step in steps for finding in step.doubted],
        {name: value for step in steps for name, value in step.settings.items()},
    )


def record(db: Database, method: str, step: Step) -> Iteration | Stop:
    """Store an iteration inside the caller's transaction.

    One that would change nothing is not recorded, so asking again changes nothing either.
    """
    if step.stop:
        log.save_stop_reason(db, step.stop.reason)
        return step.stop
    number, settings = log.last_iteration(db) + 1, connection.settings(db) | dict(step.settings)
    findings = [*step.patterns, *step.items, *step.withdrawn]
    iteration_id = log.save_iteration(db, number, method, settings, findings, list(step.doubted))
    return Iteration(
        number,
        terms=[item.scored for item in step.items if item.entry.kind == "term"],
        patterns=[pattern.scored for pattern in step.patterns],
        withdrawn=[finding.scored for finding in step.withdrawn],
        used_up=sorted(set(step.labels) - {item.entry.label for item in step.items}),
        relabelled=step.finish(iteration_id, number),
        pairs=[item.scored for item in step.items if item.entry.kind == "pair"],
    )


def permitted(corpus: Corpus, lexicon: Lexicon, proposal: Proposal) -> tuple[Proposal, np.ndarray]:
    """Bring a proposal into line with how the labels nest, and with terms that hide others.

    Also mark the items that would then still have a mention of their own.
    """
    items = inherited(lexicon, proposal.items)
    held = known(lexicon.items)
    held[[choice.index_ for choice in items]] = True
    has_mention = corpus.has_mention(held)
    items = [choice for choice in items if has_mention[choice.index_]]
    dropped = [c for c in unprotected(lexicon, proposal, items) if has_mention[c.index_]]
    patterns = [c for c in proposal.patterns if not holds(lexicon.patterns[c.label, c.index_])]
    return replace(proposal, items=items, patterns=patterns, withdrawn_items=dropped), has_mention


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
