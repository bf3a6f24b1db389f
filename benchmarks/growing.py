"""More text than a corpus has, made of copies that differ as new text would."""

import random
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

WORD = re.compile(r"\b([A-Za-z]{4,})\b")
RARE = 3
CHANGED_SHARE = 0.25


def grown(records: list[dict[str, Any]], words: int) -> Iterator[dict[str, Any]]:
    """Yield the records, and then perturbed copies of them, up to so many words."""
    counts = Counter(word for record in records for word in WORD.findall(record["text"]))
    for copy in count():
        spelling = _respellings(counts, copy)
        for record in records:
            if words <= 0:
                return
            words -= len(record["text"].split())
            text = "".join([spelling.get(piece, piece) for piece in WORD.split(record["text"])])
            yield record | {"id": f"{record['id']}/{copy}", "text": text}


def _respellings(counts: Counter[str], copy: int) -> dict[str, str]:
    """Make rare words new, so that the vocabulary grows, and swap others, so that sentences differ.

    Each keeps its length and its capital, so that offsets and names stay as they were.
    """
    if not copy:
        return {}
    chance, new = random.Random(copy), {}
    alike: dict[tuple[int, bool, int], list[str]] = {}
    for word, seen in counts.items():
        if seen < RARE and zlib.crc32(f"{copy}{word}".encode()) % 2:
            new[word] = word[:-3] + "".join(chance.choices("abcdeghilmnoprstu", k=3))
        elif chance.random() < CHANGED_SHARE:
            alike.setdefault((len(word), word[0].isupper(), seen.bit_length()), []).append(word)
    for group in alike.values():
        new |= zip(group, chance.sample(group, len(group)), strict=True)
    return new
