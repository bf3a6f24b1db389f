"""Terms and patterns as the user gives them, and the statuses that they can have."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Kind = Literal["term", "pattern", "pair", "document"]

SEED, PROMOTED, ACCEPTED = "seed", "promoted", "accepted"
REJECTED, WITHDRAWN, REMOVED = "rejected", "withdrawn", "removed"
# Only for reporting what was done. The `label` of the first two is the other name.
MERGED, SEPARATED, SKIPPED = "merged", "separated", "skipped"
GIVEN = (SEED, ACCEPTED)
HELD = (*GIVEN, PROMOTED)
# Between a pair's terms in its text. Its key has a tab there.
ARROW = " → "
REGEX = "regex:"  # It opens a pattern that is a regular expression.
DEFAULT_METHOD = "agreement"


def is_relational(kind: str, key: str) -> bool:
    """Say whether an entry is a pair or a pair pattern, and so its label a relation."""
    return kind == "pair" or (kind == "pattern" and "[Y]" in key and not key.startswith(REGEX))


class Entry(NamedTuple):
    """A term, pattern, pair or document under a label. A keyword is a term."""

    kind: Kind
    key: str  # Equal for all its spellings. One that has a capital matches only itself.
    text: str
    label: str
    status: str
    origin: str = ""  # The file and line that it came from.


def held_labels(entries: Iterable[Entry]) -> list[str]:
    return sorted({entry.label for entry in entries if entry.status in HELD})


class Named(NamedTuple):
    """Something to decide on, as the user wrote it."""

    text: str
    label: str | None
    origin: str = ""


def is_expression(entry: Entry) -> bool:
    return entry.kind == "pattern" and entry.key.startswith(REGEX)
