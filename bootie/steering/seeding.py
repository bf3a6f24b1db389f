"""Adding and removing seeds, and taking in how their labels relate."""

import logging
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path

from sqlite_utils import Database

from bootie.entries import ACCEPTED, GIVEN, HELD, REJECTED, REMOVED, SEED, WITHDRAWN, Entry
from bootie.errors import BootieError, quoted
from bootie.labels import Coupling, label_key, read_declarations
from bootie.seeds import seeds_from, with_tab
from bootie.steering.decisions import check_kinds, entries_by_key, named, rivals_of, save
from bootie.store import connection, log, reports
from bootie.tasks.base import spec_of
from bootie.text.words import is_symbol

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
    given = [entry for entry in log.entries(db) if entry.status in GIVEN]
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
    is_relation = label_key(label) in map(label_key, reports.relations(db))
    is_new = label_key(label) not in map(label_key, labels)
    return seeds_from({label: map(with_tab, texts) if is_relation or is_new else texts})


def add_seeds(db: Database, seeds: Sequence[Entry], *, undoable: bool = True) -> list[Entry]:
    """Record the seeds that are new, and return them."""
    standing, coupling = entries_by_key(db), connection.coupling(db)
    spelling = _spellings({s.label for s in seeds}, [*coupling.declarations, *reports.labels(db)])
    seeds = _with_ancestors(coupling, (s._replace(label=spelling[s.label]) for s in seeds))
    if spec_of(db).finds_spans:
        seeds = _with_twins_apart(seeds, standing)
    check_kinds([*(entry for own in standing.values() for entry in own.values()), *seeds], coupling)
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
                others[other.label] = other._replace(status=WITHDRAWN)
                displaced.append(others[other.label])
        if seed.label not in others or others[seed.label].status != seed.status:
            others[seed.label] = seed
            added[seed] = None
    save(db, [*added, *displaced], undoable=undoable)
    return list(added)


def _with_twins_apart(
    seeds: Sequence[Entry], standing: dict[tuple[str, str], dict[str, Entry]]
) -> list[Entry]:
    """Keep `CO` and `Co` as two seeds, by giving one its exact spelling as its key."""
    given = [e for own in standing.values() for e in own.values() if e.status == SEED]
    owners: dict[str, str] = {}
    for entry in (*given, *sorted(seeds, key=lambda seed: seed.text.isupper())):
        owners.setdefault(entry.key, entry.text)

    def is_twin(seed: Entry) -> bool:
        mixed, capitals = sorted([seed.text, owners[seed.key]], key=str.isupper)
        differ = is_symbol(capitals) and not mixed.isupper() and not mixed.islower()
        # "Acme" and "ACME" are more likely one word, typed twice.
        differ &= sum(map(str.isalpha, capitals)) <= 3
        return seed.kind == "term" and (differ or owners.get(seed.text) == seed.text)

    return [seed._replace(key=seed.text) if is_twin(seed) else seed for seed in seeds]


def _spellings(typed: set[str], known: list[str]) -> dict[str, str]:
    """Labels that differ only in case or a last full stop are one, spelled as it is known.

    >>> _spellings({"place.", "place", "PERSON"}, ["Person"]) == {
    ...     "place.": "place", "place": "place", "PERSON": "Person"}
    True
    """
    in_order = sorted(typed, key=lambda label: (-len(label), label))
    chosen = {label_key(label): label for label in (*in_order, *known)}
    return {label: label if label in known else chosen[label_key(label)] for label in typed}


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
    standing = entries_by_key(db)
    removed: dict[Entry, None] = {}
    for seed in seeds:
        entries = (standing[seed.kind, seed.text] or standing[seed.kind, seed.key]).values()
        origins = {
            entry.origin
            for entry in entries
            if (not seed.label or label_key(seed.label) == label_key(entry.label))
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
    return refusals + rivals_of(coupling, seed, others)


def _contradiction(seed: Entry, other: Entry) -> BootieError:
    other_way = "relate the labels in labels.toml"
    if seed.kind == "document":
        other_way = 'move the document with "bootie accept ID --label LABEL"'
    sides = (f'{"not " * (e.status == REJECTED)}"{e.label}"' for e in (other, seed))
    return BootieError(
        f'{other.origin or "An earlier decision"} and {seed.origin}: "{seed.text}" is both '
        f"{' and '.join(sides)}.\nKeep just one of them, or {other_way}."
    )
