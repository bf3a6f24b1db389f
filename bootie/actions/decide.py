"""The user's say: seeds, acceptances, rejections, and taking them back."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from sqlite_utils import Database

from bootie.coupling import Coupling, read_declarations
from bootie.entries import (
    ACCEPTED,
    GIVEN,
    HELD,
    PROMOTED,
    REJECTED,
    REMOVED,
    SEED,
    WITHDRAWN,
    Entry,
)
from bootie.errors import BootieError, quoted
from bootie.seeds import identify, seeds_from
from bootie.store import connection, log, reports


def declare(db: Database, label_files: Sequence[Path], seeds: Sequence[Entry]) -> None:
    """Take in what labels.toml says, and bring what is already known into line with it."""
    labels = {*reports.labels(db), *(seed.label for seed in seeds)}
    old = connection.coupling(db).declarations
    coupling = Coupling(old | read_declarations(label_files, labels))
    if coupling.declarations == old:
        return
    if log.last_iteration(db):
        raise BootieError(
            f"{label_files[0]} changes how the labels relate, which earlier iterations did not "
            'know.\nRun "bootie rewind 0" first.'
        )
    connection.save_settings(db, {"labels": coupling.declarations})
    given = [entry for entry in log.standing(db) if entry.status in GIVEN]
    add_seeds(db, given, undoable=False)


def as_seeds(db: Database, texts: Sequence[str], label: str | None) -> list[Entry]:
    """Make seeds of some texts, for the project's only label if none is named."""
    if not texts:
        return []
    labels = reports.labels(db)
    if not label and len(labels) != 1:
        choices = f", as one of {quoted(labels, 20)} or a new one" if labels else ""
        raise BootieError(f'"{texts[0]}" needs a label.\nGive --label{choices}.')
    return seeds_from({label or labels[0]: texts})


def add_seeds(db: Database, seeds: Iterable[Entry], *, undoable: bool = True) -> list[Entry]:
    """Record the seeds that are new, and return them."""
    standing, coupling = _standing(db), connection.coupling(db)
    seeds = _with_ancestors(coupling, seeds)
    added, displaced = [], []
    # Sorted, so that which of two spellings is kept does not depend on their order.
    for seed in sorted(seeds, key=lambda seed: (seed.text.isupper(), *seed[:5])):
        others = standing[seed.kind, seed.key]
        own = others.get(seed.label)
        if own and own.status == seed.status:
            continue
        if own and own.status in (SEED, REJECTED) and own in added:
            raise _contradiction(seed, own, f'both is and is not "{seed.label}"')
        for rival in _rivals(coupling, seed, others.values()) if seed.status == SEED else ():
            if rival.status in GIVEN:
                raise _contradiction(seed, rival, f'is both "{rival.label}" and "{seed.label}"')
            displaced.append(rival._replace(status=REJECTED))
        others[seed.label] = seed
        added.append(seed)
    log.save_decisions(db, added + displaced, undoable=undoable)
    return added


def remove_seeds(db: Database, seeds: Iterable[Entry]) -> list[Entry]:
    """Remove seeds. One whose label is "" goes from every label."""
    standing = _standing(db)
    removed: dict[Entry, None] = {}
    for seed in seeds:
        matches = [
            entry._replace(status=REMOVED)
            for entry in standing[seed.kind, seed.key].values()
            if seed.label in ("", entry.label) and entry.status in (*GIVEN, REJECTED)
        ]
        if not matches:
            raise BootieError(
                f'"{seed.text}" is not a seed{f" of {seed.label}" if seed.label else ""}.\n'
                'To turn down something that was promoted, use "bootie reject".'
            )
        removed |= dict.fromkeys(matches)
    log.save_decisions(db, removed)
    return list(removed)


def decide(db: Database, texts: Sequence[str], label: str | None, status: str) -> list[Entry]:
    """Accept or reject terms and patterns, and return what was recorded."""
    label = label and reports.known_label(db, label)
    standing, labels, coupling = _standing(db), reports.labels(db), connection.coupling(db)
    decisions = []
    for kind, key, text in map(identify, texts):
        entries = list(standing[kind, key].values())
        held = [entry for entry in entries if entry.status in HELD]
        chosen = [label] if label else [entry.label for entry in held or entries] or labels
        if status == ACCEPTED:
            chosen = [name for name in chosen if not coupling.within(name) & set(chosen)]
        if not chosen or (status == ACCEPTED and len(chosen) > 1):
            raise BootieError(
                f'"{text}" needs a label.\nGive --label, as one of {quoted(labels, 20)}.'
                if labels
                else 'The project has no labels.\nAdd seeds first, with "bootie add".'
            )
        if status == ACCEPTED:
            chosen += coupling.above(chosen[0])
        elif label:
            chosen += [entry.label for entry in held if entry.label in coupling.within(label)]
        for name in chosen:
            decision = Entry(kind, key, entries[0].text if entries else text, name, status)
            if status == ACCEPTED:
                decisions += [
                    rival._replace(status=REJECTED) for rival in _rivals(coupling, decision, held)
                ]
                if any(entry.label == name and entry.status == SEED for entry in held):
                    continue
            decisions.append(decision)
    decisions = list(dict.fromkeys(decisions))
    log.save_decisions(db, decisions)
    return decisions


def undo(db: Database) -> list[Entry]:
    undone = log.undo_decisions(db)
    if not undone:
        raise BootieError(
            'There is no decision to undo.\nTo take back iterations, use "bootie rewind".'
        )
    # A rival may have taken the term while it was free, and must now give it back.
    standing, coupling = _standing(db), connection.coupling(db)
    for decision in undone:
        entries = standing[decision.kind, decision.key]
        if (restored := entries.get(decision.label)) and restored.status in HELD:
            for rival in _rivals(coupling, restored, entries.values()):
                if rival.status == PROMOTED:
                    cause = {"cause": f'it was restored to "{restored.label}"'}
                    entries[rival.label] = withdrawn = rival._replace(status=WITHDRAWN)
                    log.annul_promotion(db, log.Finding(withdrawn, 0.0, cause))
    return undone


def _standing(db: Database) -> dict[tuple[str, str], dict[str, Entry]]:
    standing: dict[tuple[str, str], dict[str, Entry]] = defaultdict(dict)
    for entry in log.standing(db):
        standing[entry.kind, entry.key][entry.label] = entry
    return standing


def _rivals(coupling: Coupling, entry: Entry, others: Iterable[Entry]) -> list[Entry]:
    return [o for o in others if o.status in HELD and coupling.excludes(o.label, entry.label)]


def _with_ancestors(coupling: Coupling, entries: Iterable[Entry]) -> list[Entry]:
    """What the user gives a label, they give to each label that contains it."""
    above = cache(coupling.above)
    return [
        entry._replace(label=label)
        for entry in entries
        for label in (entry.label, *(above(entry.label) if entry.status in GIVEN else ()))
    ]


def _contradiction(seed: Entry, other: Entry, fault: str) -> BootieError:
    first = other.origin or "an earlier decision"
    return BootieError(f'{first} and {seed.origin}: "{seed.text}" {fault}.\nKeep just one of them.')
