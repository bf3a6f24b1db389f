"""Withdrawing what rested on nothing but the things that the user has rejected."""

import json
from collections.abc import Sequence
from typing import Any

from sqlite_utils import Database

from bootie.entries import PROMOTED, REJECTED, WITHDRAWN, Entry
from bootie.errors import quoted
from bootie.store import log


def withdraw_dependants(db: Database, decisions: Sequence[Entry], batch: int) -> list[Entry]:
    """Follow the evidence onward from some rejections. `undo` restores all that this withdraws."""
    fallen = [entry for entry in decisions if entry.status == REJECTED]
    if not fallen or not (dependants := log.resting_on(db, [entry.key for entry in fallen])):
        return []
    cause = {
        "cause": f"it rested only on {quoted([entry.text for entry in fallen])}, which you rejected"
    }
    standing = {(entry.key, entry.label): entry for entry in log.standing(db)}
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
