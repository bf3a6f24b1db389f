"""Accepting and rejecting, what that withdraws, and taking it back."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from bootie.entries import (
    ACCEPTED,
    HELD,
    PROMOTED,
    REJECTED,
    REMOVED,
    SEED,
    WITHDRAWN,
    Entry,
    Kind,
    Named,
    is_relational,
)
from bootie.errors import BootieError, quoted
from bootie.labels import Coupling
from bootie.readers.documents import Document, as_paths
from bootie.readers.files import JSON_LINES, TABLES, format_of, read_lines
from bootie.readers.records import numbered_first_row, read_json_lines, read_table
from bootie.seeds import cell, identify_in, is_entry, listed_status
from bootie.store import connection, labellings, log, reports, texts
from bootie.tasks.base import spec_of

# What bootie's own listings call the thing in each row.
COLUMNS = (["head", "tail"], ["term"], ["pattern"], ["document"], ["id"], ["text"])
_REMEDY = "Head a column term, pattern or document, or two head and tail; or save a list as *.txt."

logger = logging.getLogger(__name__)


def named(db: Database, text: str) -> tuple[Kind, str, str]:
    """Return the kind, key and text of a term, a pattern or, for topics and senses, an id."""
    if spec_of(db).labels_documents and (number := texts.find_document(db, text)) is not None:
        return "document", Document(*texts.record(db, number)).key, text
    return identify_in(db, text)


def decide(db: Database, things: Sequence[Named], status: str) -> list[Entry]:
    """Accept or reject things, and return what was recorded and what was withdrawn with them."""
    standing, coupling = entries_by_key(db), connection.coupling(db)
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
    standing, coupling = entries_by_key(db), connection.coupling(db)
    for decision in undone:
        entries = standing[decision.kind, decision.key]
        if (restored := entries.get(decision.label)) and restored.status in HELD:
            for rival in rivals_of(coupling, restored, entries.values()):
                if rival.status == PROMOTED:
                    cause = {"cause": f'it was restored to "{restored.label}"'}
                    entries[rival.label] = withdrawn = rival._replace(status=WITHDRAWN)
                    log.annul_promotion(db, log.Finding(withdrawn, 0.0, cause))
    return undone


def entries_by_key(db: Database) -> dict[tuple[str, str], dict[str, Entry]]:
    standing: dict[tuple[str, str], dict[str, Entry]] = defaultdict(dict)
    for entry in log.entries(db):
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


def withdraw_dependants(db: Database, decisions: Sequence[Entry], batch: int) -> list[Entry]:
    """Follow the evidence onward from some rejections. `undo` restores all that this withdraws."""
    fallen = [entry for entry in decisions if entry.status == REJECTED]
    if not fallen or not (dependants := log.resting_on(db, [entry.key for entry in fallen])):
        return []
    cause = {
        "cause": f"it rested only on {quoted([entry.text for entry in fallen])}, which you rejected"
    }
    standing = {(entry.key, entry.label): entry for entry in log.entries(db)}
    gone = {name for name, entry in standing.items() if entry.status in (REJECTED, WITHDRAWN)}
    withdrawn: list[Entry] = []
    while dependants:
        fallen = []
        for key, label, support, detail in dependants:
            entry = standing[key, label]
            if (
                entry.status == PROMOTED
                and (key, label) not in gone
                and any(
                    grounds and all((ground, label) in gone for ground in grounds)
                    for grounds in _grounds(json.loads(support), json.loads(detail))
                )
            ):
                gone.add((key, label))
                fallen.append(entry._replace(status=WITHDRAWN))
                log.annul_promotion(db, log.Finding(fallen[-1], 0.0, cause), batch)
        withdrawn += fallen
        dependants = log.resting_on(db, [entry.key for entry in fallen])
    return withdrawn


def _grounds(support: list[str], detail: dict[str, Any]) -> list[list[str]]:
    """List the sets of keys that a finding cannot do without all of."""
    # Only a pattern's oldest terms are recorded, and it may have had more.
    is_whole = detail.get("known", 0) <= len(support)
    # A pair that is stated once falls with any pattern that fits it.
    each = [[key] for key in support] if detail.get("statements") == 1 else []
    return [support * is_whole, detail.get("rests_on", []), *each]


def read_decisions(files: Any, status: str, label: str | None, encoding: str) -> list[Named]:
    """`label` is for every row. Without it, a table's rows may name their own."""
    found = []
    for path in as_paths(files):
        if not (own := list(_read_file(path, status, encoding))):
            raise BootieError(
                f"{path} names nothing.\nWrite one term, pattern, pair or id on each line."
            )
        found += [each._replace(label=label or each.label) for each in own]
    return found


def _read_file(path: Path, status: str, encoding: str) -> Iterator[Named]:
    if format_of(path) in TABLES:
        # The highest header wins: the queue has rows that begin with "term" and "pattern".
        columns = min(
            [["term"], *COLUMNS], key=lambda names: numbered_first_row(path, encoding, names)[0]
        )
        records = read_table(path, encoding, columns, _REMEDY)
    elif format_of(path) in JSON_LINES:
        records = read_json_lines(path, encoding)
    else:
        for number, line in enumerate(read_lines(path, encoding), 1):
            if is_entry(line):
                yield Named(line.strip(), None, f"{path}, line {number}")
        return
    for number, record in records:
        if status == ACCEPTED and (own := listed_status(record)) in (REJECTED, WITHDRAWN):
            logger.warning(f"{path}, line {number}: not accepted, as its status is {own}.")
            continue
        options = ([cell(record, name) for name in names] for names in COLUMNS)
        if not (cells := next(filter(all, options), None)):
            raise BootieError(f"{path}, line {number}: it names nothing.\n{_REMEDY}")
        yield Named(
            "\t".join(cells),
            cell(record, "label") or cell(record, "name") or None,
            f"{path}, line {number}",
        )
