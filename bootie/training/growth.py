"""Carrying the loop on in memory, since a tagger needs an opinion on every candidate."""

from typing import NamedTuple

import numpy as np

from bootie.loop.agreement.method import Agreement
from bootie.loop.iterate import growing_quota
from bootie.loop.method import Lexicon, Standing
from bootie.loop.workspace import Workspace
from bootie.tasks.terms import ONE_KIND

CORE_TERMS = 200
MOST_ROUNDS = 30
# Growth has ended when a round adds less than this share to the labels that still need it.
LEAST_GROWTH = 0.02
NEWCOMERS_SCORED = 1000


class Grown(NamedTuple):
    """Each array is labels by items, but for the last."""

    probability: np.ndarray
    core: np.ndarray  # The given terms and the earliest found, which are the surest.
    takes_names: np.ndarray


def grow(workspace: Workspace, lexicon: Lexicon, method: Agreement) -> Grown:
    task, core = workspace.task, lexicon.items == Standing.GIVEN

    def add_to_core(label: int, item: int) -> None:
        core[label, item] |= core[label].sum() < CORE_TERMS

    for item in workspace.held_terms():
        for label in np.flatnonzero(lexicon.members[:, item]).tolist():
            add_to_core(label, item)
    is_name = method.scorer.views(task).forms.is_name
    for _ in range(MOST_ROUNDS):
        proposal = method.propose(task, lexicon, 2 * growing_quota(lexicon, 10))
        before, lexicon = lexicon.members.sum(axis=1), lexicon.after(task, proposal)
        for choice in proposal.items:
            add_to_core(choice.label, choice.index_)
        takes_names = (core & is_name).sum(axis=1) > ONE_KIND * core.sum(axis=1)
        # Names are judged again from the core alone, so a label of names can stop there.
        is_done = takes_names & (core.sum(axis=1) >= CORE_TERMS)
        if (is_done | (lexicon.members.sum(axis=1) <= (1 + LEAST_GROWTH) * before)).all():
            break
    probability = method.scorer.score(task, lexicon, NEWCOMERS_SCORED).probability
    return Grown(probability, core, takes_names)
