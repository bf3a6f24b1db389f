"""Saying why a term, pair or pattern has not been promoted."""

import numpy as np

from bootie.actions.hits import matches
from bootie.entries import Entry, Kind
from bootie.errors import count, quoted
from bootie.loop.method import Lexicon, Proposal
from bootie.loop.workspace import Workspace
from bootie.relations.choose import Chooser
from bootie.relations.mentions import pair_task_with, statements_for
from bootie.relations.workspace import Relations
from bootie.tasks.near import near_spellings
from bootie.tasks.terms import TermTask


def why_not(workspace: Workspace, kind: Kind, text: str, method: str) -> list[str]:
    task, lexicon = workspace.task, workspace.lexicon()
    spans = matches(task, text)
    if not spans.size:
        return no_match(near_spellings(task, text))
    if kind == "pattern":
        items = {task.find(task.tokens.text(*span)) for span in zip(*spans, strict=True)}
        return _pattern_verdict(lexicon, [item for item in items if item is not None], "term")
    found = f"It occurs {count(spans.size, 'time')}."
    item = task.find(text)
    if item is None or not lexicon.available[item]:
        return [found, "It is never a candidate: it is no noun phrase, or only part of a term."]
    if not lexicon.labels:
        return [found, "The project has no label of terms yet."]
    proposal = workspace.method(method).propose(task, lexicon, 1)
    return [found, *_for_item(task, lexicon, proposal, item, method)]


def no_match(near: list[str]) -> list[str]:
    hint = [f"Near spellings: {quoted(near)}."] if near else []
    return ["It matches nothing in the corpus.", *hint]


def why_not_pair(relations: Relations, sought: Entry, method: str) -> list[str]:
    kind, text = sought.kind, sought.text
    task = pair_task_with(relations.terms.task, relations.entries, [sought])
    if not len(found := statements_for(task, kind, text)):
        return ["It matches nothing in the corpus. A pair's terms must be near in one sentence."]
    if not task.statements.is_fact[found].any():
        return ["Wherever it occurs, it is denied, asked or only supposed."]
    if not relations.labels:
        return ["The project has no relation yet."]
    own, lexicon = relations.task, relations.lexicon()
    items = own.items_for([task.pair(item) for item in np.unique(task.item[found])])
    if kind == "pattern":
        return _pattern_verdict(lexicon, items[items >= 0].tolist(), "pair")
    occurs = f"Its terms meet {count(len(found), 'time')}."
    if (item := items[0]) < 0:
        return [occurs, "It is no candidate: its terms are not whole, or are unlike the seeds'."]
    chooser = Chooser(relations.views, lexicon, relations.types(), relations.method(method), 1)
    return [occurs] + [
        f"For {label}, {chooser.method.name} now scores it {row[item]:.2f}, "
        + (
            f"but {obstacle}."
            if (obstacle := chooser.obstacle(number, item))
            else f"and promotes from {chooser.method.promote_from}."
        )
        if allowed[item]
        else f"For {label}, one of its terms has a label that does not fit."
        for number, (label, row, allowed) in enumerate(
            zip(lexicon.labels, chooser.by_pair, chooser.allowed, strict=True)
        )
    ]


def _for_item(
    task: TermTask, lexicon: Lexicon, proposal: Proposal, item: int, method: str
) -> list[str]:
    def verdict(label: int, row: np.ndarray) -> str:
        if obstacle := proposal.obstacle(label, item):
            return f"but {obstacle}"
        if proposal.promote_from and row[item] < proposal.promote_from:
            return f"and promotes from {proposal.promote_from}"
        return f"with {count(int((row > row[item]).sum()), 'candidate')} ahead of it"

    lines = [
        f"For {label}, {method} now scores it {row[item]:.2f}, {verdict(number, row)}."
        for number, (label, row) in enumerate(zip(lexicon.labels, proposal.scores, strict=True))
        if not np.isnan(row[item])
    ]
    if lines:
        return lines
    if not task.is_sound[item]:
        return ["Its boundaries are in doubt: it seldom stands as a whole phrase."]
    if not any(task.resembles(members)[item] for members in lexicon.members):
        return [f"It is {'a' if task.is_name[item] else 'no'} capitalised name, unlike the seeds."]
    return ["None of the best patterns extracts it."]


def _pattern_verdict(lexicon: Lexicon, items: list[int], noun: str) -> list[str]:
    known = lexicon.members[:, items].sum(axis=1) if lexicon.labels else np.zeros(0, int)
    shares = [f"{n:,} {label}" for label, n in zip(lexicon.labels, known, strict=True) if n]
    found = f"It extracts {count(len(items), noun)}; known are {', '.join(shares) or 'none'}."
    if len(items) == 1:
        return [found, f"A pattern must extract two different {noun}s to be worth anything."]
    if known.sum() == len(items):
        return [found, "It would find nothing new."]
    return [found, f"Other patterns are more precise, or extract more of the known {noun}s."]
