"""What every tagger does, and how one is stored."""

import io
import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from bootie.corpus.spans import Spans
from bootie.corpus.tokens import Tokens
from bootie.errors import BootieError
from bootie.results import Span

if TYPE_CHECKING:
    from bootie.tagging.dictionary import Dictionary

FORMAT = 1

State = tuple[dict[str, Any], dict[str, np.ndarray]]  # Plain values, and arrays.


class Tagging(NamedTuple):
    """What was found in one text."""

    spans: list[Span]
    doubts: list[tuple[int, int]]  # Stretches of characters whose tagging may well be wrong.


class Tagger(Protocol):
    labels: list[str]
    parses: bool
    dictionary: Dictionary

    def tag(self, texts: Sequence[str]) -> list[Tagging]:
        """Tag each text. Its result does not depend on the others."""
        ...

    def state(self) -> State: ...


class Mark(NamedTuple):
    """A tagged stretch of tokens."""

    start: int
    end: int
    label: str
    score: float
    reason: str


def spans_of(marks: Sequence[Mark]) -> Spans:
    return Spans(*np.array([mark[:2] for mark in marks], np.int64).reshape(-1, 2).T)


def best_marks(marks: Sequence[Mark]) -> list[Mark]:
    """Of marks that overlap, keep the longest, or else the one that is listed first."""
    spans = spans_of(marks)
    return [marks[index] for index in spans.best_apart(spans.length)]


def by_text(
    texts: Sequence[str], tokens: Tokens, marks: Sequence[Mark], doubts: Spans
) -> list[Tagging]:
    """Turn marks on the tokens of all the texts into spans of each one's characters."""

    def places(spans: Spans) -> Iterable[list[int]]:
        text = tokens.parsed.document[spans.start]
        return np.column_stack([text, *tokens.characters(spans)]).tolist()

    taggings = [Tagging([], []) for _ in texts]
    for (text, start, end), mark in zip(places(spans_of(marks)), marks, strict=True):
        score, words = round(mark.score, 3), texts[text][start:end]
        taggings[text].spans.append(Span(start, end, mark.label, words, score, mark.reason))
    for text, start, end in places(doubts):
        taggings[text].doubts.append((start, end))
    return taggings


def to_bytes(tagger: Tagger) -> bytes:
    values, arrays = tagger.state()
    values |= {"format": FORMAT, "is_trained": not tagger.parses}
    file = io.BytesIO()
    named: dict[str, Any] = {"values": np.frombuffer(json.dumps(values).encode(), np.uint8)}
    named |= arrays
    np.savez_compressed(file, **named)
    return file.getvalue()


def from_bytes(blob: bytes) -> Tagger:
    with np.load(io.BytesIO(blob), allow_pickle=False) as file:
        arrays = dict(file)
    values = json.loads(arrays.pop("values").tobytes())
    if values["format"] > FORMAT:
        raise BootieError("This tagger was made by a later bootie.\nUpgrade, or train it again.")
    if values["is_trained"]:
        from bootie.tagging.trained import TrainedTagger

        return TrainedTagger.from_state(values, arrays)
    from bootie.tagging.rules import RuleTagger

    return RuleTagger.from_state(values)
