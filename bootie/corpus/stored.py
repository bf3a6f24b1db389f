"""Tokens that were read from a project, and so can say where in it a span is."""

from collections.abc import Iterable

import numpy as np

from bootie.corpus.parsed import Parsed
from bootie.corpus.spans import Spans
from bootie.corpus.tokens import Tokens
from bootie.store.texts import Place


class StoredTokens(Tokens):
    def __init__(self, batches: Iterable[tuple[int, bytes]]) -> None:
        """Join batches of the parse, each given with its id."""
        parsed = {batch: Parsed.from_bytes(blob) for batch, blob in batches}
        #: How many tokens each batch has.
        self.sizes = {batch: len(own) for batch, own in parsed.items()}
        joined = Parsed.joined(list(parsed.values()))
        del parsed
        super().__init__(joined)

    def batches(self, spans: Spans) -> np.ndarray:
        """Return the id of the batch that each span starts in."""
        ends = np.cumsum(list(self.sizes.values()))
        return np.array(list(self.sizes), np.int64)[np.searchsorted(ends, spans.start, "right")]

    def places(self, spans: Spans) -> list[Place]:
        rows = np.column_stack([self.whereabouts(spans), self.batches(spans)])
        return list(map(Place._make, rows.tolist()))
