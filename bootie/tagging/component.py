"""A tagger as a spaCy component. spaCy finds it through the package's entry point."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol, Self, cast

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.tokens import Span as DocSpan
from spacy.util import filter_spans, minibatch

from bootie.errors import BootieError
from bootie.results import Span
from bootie.tagging import tagger
from bootie.tagging.stored import from_bytes

NAME, FILE_NAME = "bootie", "tagger.npz"
# "spacy package" lists a factory's package as a requirement, and PyPI's bootie is not this one.
NO_PACKAGE = "<bootie>"


class HasLabels(Protocol):
    @property
    def labels(self) -> list[str]: ...


class Stored[Model: HasLabels](ABC):
    """A component whose tagger comes from an export."""

    load: Callable[[bytes], Model]

    def __init__(self, nlp: Language, name: str) -> None:
        self._nlp, self.name = nlp, name
        self._tagger: Model | None = None
        self._stored = b""  # With its encoder, which a running tagger cannot give back.

    @property
    def tagger(self) -> Model:
        if self._tagger is None:
            raise BootieError(
                f'The "{self.name}" component has no tagger.\nMake a pipeline with "bootie export '
                f'spacy-model", and add it with nlp.add_pipe("{self.name}", '
                "source=spacy.load(FOLDER))."
            )
        return self._tagger

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._tagger.labels) if self._tagger else ()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    @abstractmethod
    def pipe(self, docs: Iterable[Doc]) -> Iterator[Doc]: ...

    def to_bytes(self, **_: Any) -> bytes:
        self.tagger  # noqa: B018 (it refuses if there is none)
        return self._stored

    def from_bytes(self, blob: bytes, **_: Any) -> Self:
        self._tagger, self._stored = self.load(blob), blob
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        Path(path).mkdir(exist_ok=True)
        Path(path, FILE_NAME).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        return self.from_bytes(Path(path, FILE_NAME).read_bytes())


class Component(Stored[tagger.Tagger]):
    """Puts its spans in `doc.spans["bootie"]`, and in `doc.ents` unless a recogniser has that."""

    load = staticmethod(from_bytes)

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            taggings = self.tagger.tag([doc.text for doc in batch])
            for doc, tagging in zip(batch, taggings, strict=True):
                self._annotate(doc, tagging.spans)
                yield doc

    def _annotate(self, doc: Doc, found: Sequence[Span]) -> None:
        is_blank = not doc.has_annotation("ENT_IOB")
        # In its own pipeline it can tell that a ruler, and no recogniser, has set the entities.
        is_at_home = doc.vocab is self._nlp.vocab and "ner" not in self._nlp.pipe_factories.values()
        # Tokens that other components have already annotated must stay as they are.
        if (is_blank or is_at_home) and not (
            doc.ents or doc.spans or any(map(doc.has_annotation, ("TAG", "POS", "DEP")))
        ):
            _split_tokens(doc, {edge for span in found for edge in (span.start, span.end)})
        spans = doc.spans[self.name] = span_group(doc, self.name, found)
        if is_blank or is_at_home:
            free = [span for span in spans if not any(token.ent_type for token in span)]
            doc.set_ents([*doc.ents, *filter_spans(free)])


@Language.factory(NAME, assigns=["doc.ents", "doc.spans"], retokenizes=True)
def make_component(nlp: Language, name: str) -> Component:
    return Component(nlp, name)


make_component.__module__ = NO_PACKAGE


def span_group(doc: Doc, name: str, found: Sequence[Span]) -> SpanGroup:
    spans = [cast(DocSpan, doc.char_span(*span[:3], alignment_mode="expand")) for span in found]
    details = {"scores": [s.score for s in found], "reasons": [s.reason for s in found]}
    return SpanGroup(doc, name=name, spans=spans, attrs=details)


def _split_tokens(doc: Doc, edges: set[int]) -> None:
    """Cut spaCy's tokens where a span starts or ends inside one, as in "React/Redux"."""
    with doc.retokenize() as retokenizer:
        for token in doc:
            if cuts := [cut for cut in range(1, len(token)) if token.idx + cut in edges]:
                parts = [token.text[start:end] for start, end in pairwise([0, *cuts, len(token)])]
                retokenizer.split(token, parts, [(token, part) for part in range(len(parts))])
