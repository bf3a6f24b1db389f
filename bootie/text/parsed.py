"""Parsed text as it is stored: a few integers for each token."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, IntFlag
from typing import Any, Self

import numpy as np

COLUMNS = {
    "document": np.int32,
    "offset": np.int32,
    "form": np.int32,
    "flags": np.uint8,
    "pos": np.uint8,
    "relation": np.int16,
    "head": np.int16,
}
# These only creep upwards, so their differences compress far better than they do.
_STORED_AS_DIFFERENCES = ("document", "offset")


class Pos(IntEnum):
    """Universal parts of speech. The numbers are stored, so they never change."""

    UNKNOWN = 0
    ADJ = 1
    ADP = 2
    ADV = 3
    AUX = 4
    CCONJ = 5
    DET = 6
    INTJ = 7
    NOUN = 8
    NUM = 9
    PART = 10
    PRON = 11
    PROPN = 12
    PUNCT = 13
    SCONJ = 14
    SYM = 15
    VERB = 16
    X = 17


class Flag(IntFlag):
    OPENS_WORD = 1  # The first token of what the parser took as one word.
    OPENS_SENTENCE = 2
    OPENS_PARAGRAPH = 4
    AFTER_SPACE = 8
    STOP_WORD = 16


@dataclass(frozen=True)
class Parsed:
    """Tokens in reading order. Each array has one entry per token."""

    forms: list[str]
    relations: list[str]
    document: np.ndarray  # The document's number in the store.
    offset: np.ndarray  # Of the token's first character in its document.
    form: np.ndarray  # Indexes `forms`.
    flags: np.ndarray
    pos: np.ndarray
    relation: np.ndarray  # Indexes `relations`; the relation is "" without a parser.
    head: np.ndarray  # The distance to the token's syntactic head.

    def __len__(self) -> int:
        return len(self.form)

    def form_is(self, test: Callable[[str], bool]) -> np.ndarray:
        """Test each token as it was written."""
        return np.fromiter(map(test, self.forms), bool, len(self.forms)).take(self.form)

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {name: getattr(self, name) for name in COLUMNS}
        for name in _STORED_AS_DIFFERENCES:
            arrays[name] = np.diff(arrays[name], prepend=0).astype(COLUMNS[name])
        for name in ("forms", "relations"):
            arrays[name] = np.frombuffer("\n".join(getattr(self, name)).encode(), np.uint8)
        file = io.BytesIO()
        np.savez_compressed(file, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        with np.load(io.BytesIO(blob), allow_pickle=False) as file:
            fields = dict(file)
        for name in _STORED_AS_DIFFERENCES:
            fields[name] = fields[name].cumsum(dtype=COLUMNS[name])
        for name in ("forms", "relations"):
            fields[name] = fields[name].tobytes().decode().split("\n")
        return cls(**fields)

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        """Put batches end to end, with one vocabulary."""
        fields: dict[str, Any] = {
            name: np.concatenate([np.empty(0, dtype), *(getattr(b, name) for b in batches)])
            for name, dtype in COLUMNS.items()
        }
        for column, strings in (("form", "forms"), ("relation", "relations")):
            numbers: dict[str, int] = {}
            start = 0
            for batch in batches:
                renumbered = [numbers.setdefault(s, len(numbers)) for s in getattr(batch, strings)]
                end = start + len(batch)
                fields[column][start:end] = np.array(renumbered)[getattr(batch, column)]
                start = end
            fields[strings] = list(numbers)
        return cls(**fields)

    def without(self, documents: Sequence[int]) -> Self:
        """Drop some documents, and the words that only they used."""
        return self.where(~np.isin(self.document, documents))

    def where(self, kept: np.ndarray) -> Self:
        fields = {name: getattr(self, name)[kept] for name in COLUMNS}
        used, form = np.unique(fields["form"], return_inverse=True)
        fields["form"] = form.astype(COLUMNS["form"])
        return replace(self, forms=[self.forms[number] for number in used], **fields)
