"""Choosing what to learn from, in a corpus that is too large to hold in memory.

A batch's *seed rank* is 0 if it is the first to have some seed, 1 if it is the second, and so on.
Taking batches by rank gives a rare seed all its mentions, and a common one a fair share.
"""

import math
from collections.abc import Collection, Iterable

from sqlite_utils import Database

from bootie.errors import BootieError
from bootie.store import connection, index, reports

# Each takes under 2 GiB. A sentence has far more pairs of phrases than it has phrases.
TOKENS_FOR_TERMS, TOKENS_FOR_PAIRS = 4_000_000, 1_300_000


def note_seeds(db: Database, batches_by_seed: Iterable[Collection[int]]) -> None:
    ranks: dict[int, int] = {}
    for batches in batches_by_seed:
        for rank, batch in enumerate(sorted(batches, key=_scattered)):
            ranks[batch] = min(rank, ranks.get(batch, rank))
    index.lower_seed_ranks(db, ranks)


def resize(db: Database, tokens: int) -> None:
    if connection.task(db) != "terms":
        raise BootieError(
            "Only terms and relations are learned from a sample.\nLeave out --sample."
        )
    if tokens < 1:
        raise BootieError("The sample would be empty.\nGive a number of tokens, such as 10000000.")
    connection.save_settings(db, {"sample": tokens})


def choose_sample(db: Database) -> None:
    # The other tasks label every document in each iteration, so they need them all.
    if connection.task(db) != "terms":
        return
    usual = TOKENS_FOR_PAIRS if reports.relations(db) else TOKENS_FOR_TERMS
    room, left_out = connection.settings(db).get("sample", usual), []
    for batch in sorted(index.batches(db), key=_priority):
        if room <= 0:
            left_out.append(batch.id)
        room -= batch.tokens or 0
    index.leave_out(db, left_out)


def _priority(batch: index.Batch) -> tuple[float, float]:
    return math.inf if batch.seed_rank is None else batch.seed_rank, _scattered(batch.id)


def _scattered(batch: int) -> float:
    """Order the batches so that the first few, however many, are spread evenly over the corpus."""
    return batch * (math.sqrt(5) - 1) / 2 % 1
