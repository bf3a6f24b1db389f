"""Estimating each label's precision from the user's verdicts on a random sample."""

from collections import defaultdict
from hashlib import blake2b
from itertools import takewhile
from math import sqrt
from typing import Any

from sqlite_utils import Database

from bootie.entries import Entry
from bootie.errors import BootieError
from bootie.loop.questions import EXAMPLES, excerpt
from bootie.results import Mention, Question
from bootie.store import browse, labellings, verdicts
from bootie.tasks.base import spec_of

Z = 1.96  # For 95% confidence.


def wilson_interval(right: int, judged: int) -> tuple[float, float]:
    """Bound a share, soundly even near 0 and 1 (Wilson, 1927).

    >>> [round(end, 3) for end in wilson_interval(8, 10)]
    [0.49, 0.943]
    """
    centre = right + Z**2 / 2
    spread = Z * sqrt(right * (judged - right) / judged + Z**2 / 4)
    return (centre - spread) / (judged + Z**2), (centre + spread) / (judged + Z**2)


def sample(db: Database, size: int, label: str | None) -> list[Question]:
    """Return what is still to be judged for each label to have `size` verdicts."""
    given, questions = verdicts.read(db), []
    for own in _shuffled(db, label).values():
        unskipped = [pair for pair in own if given.get((pair[0].key, pair[0].label), 0) is not None]
        questions += [
            Question(
                entry.kind,
                entry.text,
                entry.label,
                score,
                True,
                "drawn at random",
                _examples(db, entry),
            )
            for entry, score in unskipped[:size]
            if (entry.key, entry.label) not in given
        ]
    return questions


def find(db: Database, kind: str, key: str, text: str, label: str) -> Entry:
    for entry, _ in _shuffled(db, label).get(label, ()):
        if (entry.kind, entry.key) == (kind, key):
            return entry
    raise BootieError(
        f'"{text}" is not among what was found for {label}.\nJudge what "bootie audit" asks about.'
    )


def estimates(db: Database, label: str | None) -> list[dict[str, Any]]:
    given, rows = verdicts.read(db), []
    for name, own in _shuffled(db, label).items():
        # Only an unbroken run from the start is a fair sample, as later finds fall in among it.
        run = takewhile(given.__contains__, ((entry.key, name) for entry, _ in own))
        answers = [answer for answer in map(given.get, run) if answer is not None]
        right, judged = sum(answers), len(answers)
        shares: list[float | None] = [None] * 3
        if judged:
            interval = wilson_interval(right, judged) if judged < len(own) else [right / judged] * 2
            shares = [round(share, 3) for share in (right / judged, *interval)]
        counts = {"label": name, "promoted": len(own), "judged": judged, "right": right}
        waiting = sum(given.get((entry.key, name)) is not None for entry, _ in own) - judged
        rows.append(
            counts
            | dict(zip(("precision", "low", "high"), shares, strict=True))
            | {"waiting": waiting}
        )
    return rows


def _shuffled(db: Database, label: str | None) -> dict[str, list[tuple[Entry, float]]]:
    """Put each label's finds in a random order that never changes."""
    has_terms = spec_of(db).finds_spans
    found = verdicts.found_items(db) if has_terms else verdicts.found_documents(db)
    by_label = defaultdict(list)
    for pair in sorted(
        found, key=lambda pair: blake2b(pair[0].key.encode(), salt=b"audit").digest()
    ):
        if label in (None, pair[0].label):
            by_label[pair[0].label].append(pair)
    return dict(sorted(by_label.items()))


def _examples(db: Database, entry: Entry) -> list[Mention]:
    if entry.kind != "document":
        return browse.examples(db, entry.kind, entry.key, EXAMPLES)
    rows = labellings.rows(db, entry.text)
    return [excerpt(db, entry.text, row["start_char"], row["end_char"]) for row in rows[:1]]
