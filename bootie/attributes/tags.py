"""Parts of speech by look-up.

Running a tagger over every article would take most of the time. So it reads a sample, and each
word then has the tag that it had most often there.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from bootie.corpus.hashes import HashTable, word_hash
from bootie.corpus.parse import parse
from bootie.corpus.parsed import Parsed, Pos
from bootie.corpus.text import shape_of
from bootie.errors import BootieError
from bootie.loop.embeddings import NO_ENCODER

SAMPLE_CHARACTERS, OPENING_CHARACTERS = 200_000, 1000


class Tags(NamedTuple):
    keys: np.ndarray  # Hashes of words, and of their shapes and endings.
    pos: np.ndarray

    def of(self, forms: list[str]) -> np.ndarray:
        found = HashTable(self.keys).find(_keys(forms).ravel()).reshape(-1, 3)
        best = found[np.arange(len(forms)), (found >= 0).argmax(axis=1)]
        return np.append(self.pos, Pos.UNKNOWN)[best]


def choose_models(model: str, encoder: str | None) -> dict[str, Any]:
    """Return a new project's settings. A model that cannot be loaded is found out now."""
    from bootie.corpus.annotate import model_versions

    if encoder not in (None, NO_ENCODER):
        raise BootieError("Attributes use no encoder.\nLeave out --encoder.")
    return {"model": model, "encoder": NO_ENCODER} | model_versions(model)


def learn_tags(texts: Iterable[str], model: str) -> Tags:
    sample, size = [], 0
    for text in texts:
        sample.append(text[:OPENING_CHARACTERS])
        if (size := size + len(sample[-1])) >= SAMPLE_CHARACTERS:
            break
    batches = parse(enumerate(sample), model, workers=1)
    parsed = Parsed.joined([Parsed.from_bytes(batch.blob) for batch in batches])
    keys, key = np.unique(_keys(parsed.forms).ravel(), return_inverse=True)
    counts = np.zeros((len(keys), len(Pos)), np.int32)
    np.add.at(counts, (key.reshape(-1, 3)[parsed.form], parsed.pos[:, None]), 1)
    return Tags(keys, counts.argmax(axis=1).astype(np.uint8))


def _keys(forms: list[str]) -> np.ndarray:
    return np.array(list(map(_clues, forms)), np.uint64).reshape(-1, 3)


@lru_cache(maxsize=1 << 17)
def _clues(form: str) -> tuple[int, int, int]:
    """Hash what may tell a form's tag, surest first: itself, its ending, its shape."""
    shape = shape_of(form)
    return word_hash(form), word_hash(f"{shape} {form[-3:]}"), word_hash(f"{shape} ")
