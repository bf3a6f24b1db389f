"""Tracing a term or pattern back to the seeds, from the log alone."""

import json

from sqlite_utils import Database

from bootie.entries import GIVEN, PROMOTED, REJECTED, SEED, is_relational
from bootie.errors import quoted
from bootie.results import Derivation, Explanation, Mention, Reason
from bootie.store import labellings, reports
from bootie.store.reports import Row


def chains(db: Database, kind: str, key: str) -> list[list[Derivation]]:
    return [_chain(db, entry) for entry in reports.entries(db, kind, key)]


def explain_document(db: Database, key: str, document: str) -> Explanation:
    """Explain each label of a document by that label's keywords in it, and the oldest of those."""
    found = []
    for row in labellings.rows(db, document):
        keys = (key, f"{key.split(':')[0]}:", f"{key.split(':')[0]}:{row['start_char']}")
        entries = (entry for each in keys for entry in reports.entries(db, "document", each))
        if given := next((entry for entry in entries if entry["status"] in GIVEN), None):
            found.append([_step(given | {"text": document}, [])])
            continue
        keywords = reports.mentions_in(db, document, row["label"])
        method = (reports.last_iteration(db) or {})["method"]
        place = "" if row["start_char"] is None else f"at character {row['start_char']}"
        values = (row["label"], PROMOTED, row["iteration"], row["score"], method, place)
        step = Derivation("document", document, *values, {}, [_reason(each) for each in keywords])
        onward = chains(db, "term", keywords[0]["key"])[0] if keywords else []
        found.append([step, *onward])
    why_not = "It has no label: nothing in it speaks for one, or no iteration has seen it."
    decisions = reports.entries(db, "document", key)
    if rejected := [entry["label"] for entry in decisions if entry["status"] == REJECTED]:
        why_not = f"It has no label. You rejected it for {quoted(rejected)}."
    return Explanation(document, found, [] if found else [why_not])


def _chain(db: Database, entry: Row | None) -> list[Derivation]:
    steps, visited = [], set()
    while entry is not None:
        visited.add((entry["kind"], entry["key"]))
        was_promoted = entry["promotion"] is not None and entry["status"] != SEED
        support = reports.support(db, entry["promotion"]) if was_promoted else []
        steps.append(_step(entry, support))
        item_kind = "pair" if is_relational(entry["kind"], entry["key"]) else "term"
        other_kind = item_kind if entry["kind"] == "pattern" else "pattern"
        leads = [(other_kind, row["key"]) for row in support]
        if was_promoted and (through := json.loads(entry["promotion_detail"]).get("through")):
            leads = [(item_kind, through)]
        parents = [
            parent
            for lead in leads
            if lead not in visited
            for parent in reports.entries(db, *lead)
            if parent["label"] == entry["label"] and _age(parent) <= _age(entry)
        ]
        # The oldest supporter is the nearest to a seed.
        entry = min(parents, key=_age, default=None)
    return steps


def _age(entry: Row) -> int:
    """Order entries by when they were promoted, with those that never were first."""
    return 0 if entry["status"] == SEED else entry["promotion"] or 0


def _step(entry: Row, support: list[Row]) -> Derivation:
    fields = {name: entry[name] for name in Derivation._fields if name not in ("detail", "reasons")}
    detail = json.loads(entry["detail"] or "{}")
    return Derivation(**fields, detail=detail, reasons=[_reason(row) for row in support])


def _reason(row: Row) -> Reason:
    example = Mention(*(row[name] for name in Mention._fields)) if row["sentence"] else None
    return Reason(row["text"], row["sentences"], example)
