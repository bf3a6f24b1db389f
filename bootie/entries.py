"""Terms and patterns as the user gives them, and the statuses that they can have."""

from typing import Literal, NamedTuple

Kind = Literal["term", "pattern", "document"]

SEED, PROMOTED, ACCEPTED = "seed", "promoted", "accepted"
REJECTED, WITHDRAWN, REMOVED = "rejected", "withdrawn", "removed"
GIVEN = (SEED, ACCEPTED)
HELD = (*GIVEN, PROMOTED)


class Entry(NamedTuple):
    """A term, pattern or document under a label. A keyword is a term."""

    kind: Kind
    key: str  # Equal for all its spellings.
    text: str
    label: str
    status: str
    origin: str = ""  # The file and line that it came from.
