"""Choosing what to learn from, in a corpus that is too large to hold in memory.

A batch's *seed rank* is 0 if it is the first to have some seed, 1 if it is the second, and so on.
Taking batches by rank gives a rare seed all its mentions, and a common one a fair share. Only terms
and relations are sampled, as the other tasks label every document in each iteration.
"""

import math
from collections import defaultdict

from sqlite_utils import Database

from bootie.errors import BootieError
from bootie.store import connection, index

SAMPLE_TOKENS = 1_000_000  # It takes under 2 GiB.


def resize(db: Database, tokens: int | None) -> bool:
    """Save a size for the sample, and say whether that is a change."""
    if tokens is None or tokens == connection.settings(db).get("sample"):
        return False
    if tokens < 1:
        raise BootieError("The sample would be empty.\nGive a number of tokens, such as 10000000.")
    connection.save_settings(db, {"sample": tokens})
    return True


def choose_sample(db: Database) -> None:
    room, left_out = connection.settings(db).get("sample", SAMPLE_TOKENS), []
    ranks: dict[int, float] = defaultdict(lambda: math.inf)
    for own in index.seed_batches(db):
        for rank, number in enumerate(sorted(own, key=_scattered)):
            ranks[number] = min(rank, ranks[number])
    for batch in sorted(index.batches(db), key=lambda each: (ranks[each.id], _scattered(each.id))):
        if room <= 0:
            left_out.append(batch.id)
        room -= batch.tokens or 0
    index.leave_out(db, left_out)


def _scattered(batch: int) -> float:
    """Order the batches so that the first few, however many, are spread evenly over the corpus."""
    return batch * (math.sqrt(5) - 1) / 2 % 1
