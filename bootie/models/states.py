"""Reading text in context, a passage at a time. No passage of a project is read twice."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b
from typing import TYPE_CHECKING

import numpy as np
from scipy.fft import dct

from bootie.models.embeddings import Embeddings
from bootie.progress import stage
from bootie.store import vectors
from bootie.text.hashes import MULTIPLIER
from bootie.text.spans import Spans, previous
from bootie.text.tokens import Tokens

if TYPE_CHECKING:
    from bootie.models.encoder import Encoder

PASSAGE_TOKENS = 64
ROWS_AT_ONCE = 16_384
# A state is kept in four bits a dimension. For a normal distribution this step loses least.
STEP = 0.335
_BYTE = np.arange(256)
_LEVELS = ((np.column_stack([_BYTE >> 4, _BYTE & 15]) - 7.5) * STEP).astype(np.float32)


def passages(tokens: Tokens) -> Spans:
    """Group sentences. Only a document's own text decides how, as its states depend on that."""
    at, document = np.arange(len(tokens)), tokens.parsed.document
    opens_document = (document != previous(document)) | (at == 0)
    in_sentence = at - tokens.sentences.start[tokens.sentence]
    may_open = in_sentence % (2 * PASSAGE_TOKENS) == 0
    in_document = at - np.maximum.accumulate(at * opens_document)
    group = (in_document // PASSAGE_TOKENS)[np.maximum.accumulate(at * may_open)]
    return Spans.runs(np.ones(len(tokens), bool), opens_document | (group != previous(group)))


def in_random_order(tokens: Tokens, spans: Spans) -> np.ndarray:
    """Order some passages by a hash of their words, and leave out those that repeat another."""
    mixed = tokens.hashes(spans) * np.uint64(MULTIPLIER)
    return np.unique(mixed, return_index=True)[1]


def sampled(tokens: Tokens, most: int) -> Spans:
    """Draw passages up to so many tokens. A larger draw includes a smaller."""
    spans = passages(tokens)
    spans = spans.where(in_random_order(tokens, spans))
    spans = spans.where(spans.length.cumsum() <= most)
    return spans.where(np.argsort(spans.start))


def read_passages(encoder: Encoder, written: Sequence[list[str]]) -> Iterator[bytes]:
    """Yield the packed states of each passage's words, using all cores."""
    threads = ThreadPoolExecutor(os.cpu_count())
    try:
        yield from threads.map(lambda words: packed(encoder.word_states(words)), written)
    finally:
        threads.shutdown(cancel_futures=True)


def as_rows(blobs: Iterable[bytes], tokens: int) -> np.ndarray:
    return np.frombuffer(b"".join(blobs), np.uint8).reshape(tokens, -1)


class States:
    def __init__(self, embeddings: Embeddings) -> None:
        self._embeddings, self.encoder = embeddings, embeddings.encoder
        self._unsaved: dict[str, tuple[int, bytes]] = {}

    def read(self, tokens: Tokens, spans: Spans) -> np.ndarray:
        """Return a row of packed states for each token of some passages."""
        written = [tokens.written(start, end) for start, end in zip(*spans, strict=True)]
        keys = [blake2b("\n".join(words).encode(), digest_size=16).hexdigest() for words in written]
        db = self._embeddings.db
        known = vectors.read_states(db, keys) if db else {}
        known |= {key: states for key, (_, states) in self._unsaved.items()}
        if missing := {key: place for place, key in enumerate(keys) if key not in known}:
            read = read_passages(self._embeddings.loaded(), [written[n] for n in missing.values()])
            done = stage("Reading in context", read, len(missing))
            for (key, place), blob in zip(missing.items(), done, strict=True):
                known[key] = blob
                self._unsaved[key] = int(tokens.parsed.document[spans.start[place]]), blob
        return as_rows((known[key] for key in keys), spans.length.sum())

    def save(self) -> None:
        if db := self._embeddings.db:
            vectors.save_states(db, ((key, *rest) for key, rest in self._unsaved.items()))
        self._unsaved = {}


def packed(states: np.ndarray) -> bytes:
    """A cosine transform first spreads a few large dimensions over all, and keeps every angle."""
    spread = dct(states, norm="ortho")
    spread /= np.sqrt(np.mean(spread**2, axis=1, keepdims=True))
    levels = np.floor(spread / STEP + 8).clip(0, 15).astype(np.uint8)
    return (levels[:, ::2] << 4 | levels[:, 1::2]).tobytes()


def unpacked(rows: np.ndarray) -> np.ndarray:
    return _LEVELS.view(np.float64)[:, 0].take(rows).view(np.float32)


def projected(rows: np.ndarray, centre: np.ndarray, projection: np.ndarray) -> np.ndarray:
    """Multiply packed states by a matrix, unpacking only a few at a time."""
    parts = (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))
    return np.vstack([(unpacked(part) - centre) @ projection for part in parts])


def main_axes(rows: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean of some packed states, their largest variances, and the axes of those."""
    sample = unpacked(rows[:: len(rows) // (2 * ROWS_AT_ONCE) + 1])
    centre = sample.mean(axis=0)
    sample -= centre
    variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
    # In a tiny corpus most directions have no variance, and must not be magnified.
    return centre, variances[-size:] + 30 / len(sample), axes[:, -size:]
