"""The user's say: seeds, acceptances, rejections, and taking them back."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from bootie.corpus.documents import Document
from bootie.coupling import Coupling, read_declarations
from bootie.entries import (
    ACCEPTED,
    ARROW,
    GIVEN,
    HELD,
    PROMOTED,
    REJECTED,
    REMOVED,
    SEED,
    WITHDRAWN,
    Entry,
    Kind,
    is_relational,
)
from bootie.errors import BootieError, quoted
from bootie.seeds import identify, seeds_from, with_tab
from bootie.steering.consequences import withdraw_dependants
from bootie.store import connection, labellings, log, pairs, reports
from bootie.store import texts as stored

logger = logging.getLogger(__name__)


def declare(db: Database, label_files: Sequence[Path], seeds: Sequence[Entry]) -> None:
    """Take in what labels.toml says, and bring what is already known into line with it."""
    labels = {*reports.labels(db), *(seed.label for seed in seeds)}
    old = connection.coupling(db).declarations
    coupling = Coupling(read_declarations(label_files, labels) if label_files else old)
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
    label = label or labels[0]
    is_relation = label.casefold() in map(str.casefold, reports.relations(db))
    is_new = label.casefold() not in map(str.casefold, labels)
    return seeds_from({label: map(with_tab, texts) if is_relation or is_new else texts})


def add_seeds(db: Database, seeds: Sequence[Entry], *, undoable: bool = True) -> list[Entry]:
    """Record the seeds that are new, and return them."""
    standing, coupling = _standing(db), connection.coupling(db)
    # Labels that differ only in case are one label, spelled as the project already has it.
    labels = (*sorted({seed.label for seed in seeds}), *coupling.declarations, *reports.labels(db))
    spelling = {label.casefold(): label for label in labels}
    seeds = _with_ancestors(
        coupling, (s._replace(label=spelling[s.label.casefold()]) for s in seeds)
    )
    _check_kinds(
        [*(entry for own in standing.values() for entry in own.values()), *seeds], coupling
    )
    added: dict[Entry, None] = {}
    displaced = []
    # Sorted, so that which of two spellings is kept does not depend on their order.
    for seed in sorted(seeds, key=lambda seed: (seed.text.isupper(), *seed[:5])):
        others = standing[seed.kind, seed.key]
        for other in _clashes(coupling, seed, others.values()):
            if other in added or (other.status in GIVEN and other.label != seed.label):
                raise _contradiction(seed, other)
            if other.label != seed.label:
                logger.warning(f'"{other.text}" is no longer under {other.label}.')
                others[other.label] = other._replace(status=REJECTED, origin=seed.origin)
                displaced.append(others[other.label])
        if seed.label not in others or others[seed.label].status != seed.status:
            others[seed.label] = seed
            added[seed] = None
    log.save_decisions(db, [*added, *displaced], undoable=undoable)
    return list(added)


def to_remove(db: Database, texts: Sequence[str], label: str | None) -> list[Entry]:
    """Read texts as a seed file's lines are read, but for the ids of documents."""
    seeds = seeds_from({label or "": texts})
    meant = (named(db, text) for text in texts)
    return [
        Entry(*other, seed.label, SEED) if other[0] != seed.kind else seed
        for seed, other in zip(seeds, meant, strict=True)
    ]


def remove_seeds(db: Database, seeds: Iterable[Entry]) -> list[Entry]:
    """Remove seeds, and what followed from them. One whose label is "" goes from every label."""
    standing = _standing(db)
    removed: dict[Entry, None] = {}
    for seed in seeds:
        entries = standing[seed.kind, seed.key].values()
        origins = {
            entry.origin
            for entry in entries
            if seed.label.casefold() in ("", entry.label.casefold())
            and (entry.status in GIVEN or entry.origin)
        }
        if not origins:
            raise BootieError(
                f'"{seed.text}" is not a seed{f" of {seed.label}" if seed.label else ""}.\n'
                'To turn down what was promoted, use "bootie reject"; to take back a '
                'rejection, "bootie undo" or "bootie accept".'
            )
        removed |= {
            entry._replace(status=REMOVED): None
            for entry in entries
            if entry.origin in origins and (entry.origin or entry.status == ACCEPTED)
        }
    log.save_decisions(db, removed)
    return list(removed)


def named(db: Database, text: str) -> tuple[Kind, str, str]:
    """Return the kind, key and text of a term, a pattern or, for topics and senses, an id."""
    if connection.task(db) != "terms" and (number := stored.find_document(db, text)) is not None:
        return "document", Document(*stored.record(db, number)).key, text
    found = identify(text)
    if reports.relations(db) and not reports.entries(db, *found[:2]):
        found = identify(with_tab(text))
        if found[0] == "pair" and not reports.entries(db, *found[:2]):
            meant = pairs.written_as(db, *found[2].split(ARROW, 1))
            return ("pair", *meant[0]) if len(meant) == 1 else found
    return found


class Named(NamedTuple):
    """Something to decide on, as the user wrote it."""

    text: str
    label: str | None
    origin: str = ""


def decide(db: Database, things: Sequence[Named], status: str) -> list[Entry]:
    """Accept or reject things, and return what was recorded and what was withdrawn with them."""
    standing, coupling = _standing(db), connection.coupling(db)
    before = [entry for own in standing.values() for entry in own.values()]
    is_relation = {entry.label: is_relational(*entry[:2]) for entry in before}
    known_label = cache(partial(reports.known_label, db))
    decisions: dict[tuple[str, str, str], Entry] = {}
    for text, label, origin in things:
        try:
            kind, key, text = named(db, text)
            entries, label = standing[kind, key], label and known_label(label)
            labels = sorted(
                n for n, paired in is_relation.items() if paired == is_relational(kind, key)
            )
            if kind == "document" and (
                found := {row["label"] for row in labellings.rows(db, text)}
            ):
                labels = sorted(found) if len(found) == 1 else labels
            wanted = Entry(
                kind, key, next((e.text for e in entries.values()), text), label or "", status
            )
            for decision in _decisions(wanted, list(entries.values()), labels, coupling):
                entries[decision.label] = decisions[kind, key, decision.label] = decision
        except BootieError as error:
            raise BootieError(f"{origin}: {error}") if origin else error from None
    recorded = list(decisions.values())
    _check_kinds(before + recorded, coupling)
    return recorded + withdraw_dependants(db, recorded, log.save_decisions(db, recorded))


def _decisions(
    wanted: Entry, entries: list[Entry], labels: list[str], coupling: Coupling
) -> Iterator[Entry]:
    """Spell a decision out for each label that it touches. Its own label may be left empty."""
    held = [entry for entry in entries if entry.status in HELD]
    likely = [entry.label for entry in held or entries * (wanted.kind != "document")] or labels
    chosen = [wanted.label] if wanted.label else likely
    if wanted.status == ACCEPTED:
        chosen = [name for name in chosen if not coupling.within(name) & set(chosen)]
    if not chosen or (len(chosen) > 1 and (wanted.status == ACCEPTED or wanted.kind == "document")):
        raise BootieError(
            f'"{wanted.text}" needs a label.\nGive --label, as one of {quoted(labels, 20)}.'
            if labels
            else f'There is no label for "{wanted.text}".\n'
            'Write a pair as "A -> B", or first give such a label seeds with "bootie add".'
        )
    if wanted.status == ACCEPTED:
        chosen += coupling.above(chosen[0])
    elif wanted.label:
        chosen += [entry.label for entry in held if entry.label in coupling.within(wanted.label)]
    for decision in (wanted._replace(label=name) for name in chosen):
        if wanted.status == ACCEPTED:
            yield from (
                rival._replace(status=REJECTED) for rival in _rivals(coupling, decision, held)
            )
        if wanted.status == REJECTED or not any(
            e.label == decision.label and e.status == SEED for e in held
        ):
            yield decision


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


def _check_kinds(entries: Sequence[Entry], coupling: Coupling) -> None:
    """Insist that each label is either a relation or a label of terms."""
    first: dict[str, Entry] = {}
    for entry in entries:
        other = first.setdefault(entry.label, entry)
        if is_relational(*other[:2]) != is_relational(*entry[:2]):
            pair, term = sorted((other, entry), key=lambda each: not is_relational(*each[:2]))
            raise BootieError(
                f'{f"{entry.origin}: " if entry.origin else ""}"{entry.label}" would have both '
                f'pairs, as "{pair.text}", and single terms, as "{term.text}".\n'
                "Give each its own label. Put a tab between a pair's terms, and nowhere else."
            )
    coupling.check_relations({label: is_relational(*entry[:2]) for label, entry in first.items()})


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


def _clashes(coupling: Coupling, seed: Entry, others: Collection[Entry]) -> list[Entry]:
    """Return the entries that cannot stand if this seed does."""
    if seed.status == REJECTED:
        labels = {seed.label, *coupling.within(seed.label)}
        return [other for other in others if other.status in HELD and other.label in labels]
    refusals = [other for other in others if other.label == seed.label and other.status == REJECTED]
    return refusals + _rivals(coupling, seed, others)


def _contradiction(seed: Entry, other: Entry) -> BootieError:
    other_way = "relate the labels in labels.toml"
    if seed.kind == "document":
        other_way = 'move the document with "bootie accept ID --label LABEL"'
    sides = (f'{"not " * (e.status == REJECTED)}"{e.label}"' for e in (other, seed))
    return BootieError(
        f'{other.origin or "An earlier decision"} and {seed.origin}: "{seed.text}" is both '
        f"{' and '.join(sides)}.\nKeep just one of them, or {other_way}."
    )
