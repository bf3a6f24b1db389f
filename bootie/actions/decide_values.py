"""Accepting and rejecting the values that were filled in."""

from collections.abc import Sequence

from sqlite_utils import Database

from bootie.actions.decide import Named
from bootie.entries import Entry
from bootie.errors import BootieError, quoted
from bootie.store import attributes, log


def decide_values(db: Database, things: Sequence[Named], status: str) -> list[Entry]:
    """Each thing is an article's id, with an attribute's name for its label."""
    batch, rows, decisions = log.next_batch(db), attributes.rows(db), []
    filled = {(row["document"], row["name"].casefold()): row for row in rows}
    for article, name, origin in things:
        if not (row := filled.get((article, (name or "").casefold()))):
            names = [row["name"] for row in rows if row["document"] == article]
            raise BootieError(
                f'{origin and f"{origin}: "}"{article}" names no value that was filled in.\n'
                f"Give an article's id, and as --label {quoted(names, 20) or 'an attribute'}."
            )
        attributes.save_decision(db, batch, row, status)
        decisions.append(Entry("document", row["name"], row["value"], row["name"], status))
    return decisions
