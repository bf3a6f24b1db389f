"""The user's say: acceptances, rejections, and taking them back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from sqlite_utils import Database

from bootie.corpus.documents import Document
from bootie.coupling import Coupling
from bootie.entries import (
    ACCEPTED,
    ARROW,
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
from bootie.seeds import identify, with_tab
from bootie.steering.consequences import withdraw_dependants
from bootie.store import connection, labellings, log, pairs, reports
from bootie.store import texts as stored


def named(db: Database, text: str) -> tuple[Kind, str, str]:
    """Return the kind, key and text of a term, a pattern or, for topics and senses, an id."""
    if connection.task(db) != "terms" and (number := stored.find_document(db, text)) is not None:
        return "document", Document(*stored.record(db, number)).key, text
    found = identify(text)
    if found[0] == "term" and found[1] != found[2] and reports.is_decided(db, found[2]):
        return "term", found[2], found[2]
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
    standing, coupling = standing_by_key(db), connection.coupling(db)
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
    check_kinds(before + recorded, coupling)
    return recorded + withdraw_dependants(db, recorded, save(db, recorded))


def save(db: Database, entries: Sequence[Entry], *, undoable: bool = True) -> int:
    """Record decisions, and return their batch. A withdrawn entry has moved to a rival label.

    That is no rejection, so it teaches nothing more, and a rewind leaves no trace of it.
    """
    decisions = (e._replace(status=REMOVED) if e.status == WITHDRAWN else e for e in entries)
    batch = log.save_decisions(db, decisions, undoable=undoable)
    for entry in entries:
        if entry.status == WITHDRAWN:
            cause = {"cause": "you gave it to another label"}
            log.annul_promotion(db, log.Finding(entry, 0.0, cause), batch)
    return batch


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
                rival._replace(status=WITHDRAWN) for rival in rivals_of(coupling, decision, held)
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
    standing, coupling = standing_by_key(db), connection.coupling(db)
    for decision in undone:
        entries = standing[decision.kind, decision.key]
        if (restored := entries.get(decision.label)) and restored.status in HELD:
            for rival in rivals_of(coupling, restored, entries.values()):
                if rival.status == PROMOTED:
                    cause = {"cause": f'it was restored to "{restored.label}"'}
                    entries[rival.label] = withdrawn = rival._replace(status=WITHDRAWN)
                    log.annul_promotion(db, log.Finding(withdrawn, 0.0, cause))
    return undone


def standing_by_key(db: Database) -> dict[tuple[str, str], dict[str, Entry]]:
    standing: dict[tuple[str, str], dict[str, Entry]] = defaultdict(dict)
    for entry in log.standing(db):
        standing[entry.kind, entry.key][entry.label] = entry
    return standing


def check_kinds(entries: Sequence[Entry], coupling: Coupling) -> None:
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


def rivals_of(coupling: Coupling, entry: Entry, others: Iterable[Entry]) -> list[Entry]:
    return [o for o in others if o.status in HELD and coupling.excludes(o.label, entry.label)]
