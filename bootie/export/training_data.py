"""The tagged corpus, as data for training another recogniser."""

from collections.abc import Callable, Iterator
from hashlib import blake2b
from pathlib import Path

import numpy as np
from spacy.tokens import Doc, DocBin, Span

from bootie.errors import BootieError, count
from bootie.export.formats import Request
from bootie.export.pipelines import blank_pipeline
from bootie.results import Export
from bootie.store import texts
from bootie.tagging.stored import current_tagger, tagged
from bootie.tagging.tagger import Tagging
from bootie.text.sentences import plain_tokens


class Parts:
    """The corpus as spaCy's documents, in one part or two, with counts of what was written."""

    def __init__(self, request: Request) -> None:
        self._db, self._nlp = request.db, blank_pipeline(request.db)
        self._tagger = current_tagger(request.db, request.untrained)
        self._in_dev = dev_documents(request) if request.dev else set()
        self.paths = [path for path in (request.path, request.dev) if path]
        self.sizes: list[str] = []
        self.misaligned = 0

    def write(self, write_part: Callable[[Path, Iterator[Doc]], str]) -> None:
        for is_dev, path in enumerate(self.paths):
            everything = texts.all_documents(self._db)
            chosen = (each for each in everything if (draw(each[1]) in self._in_dev) == is_dev)
            docs = (self._doc(*found) for found in tagged(self._tagger, chosen))
            self.sizes.append(write_part(path, docs))

    def summary(self, *left_out: str) -> Export:
        lost = [f"{count(self.misaligned, 'mention')} inside spaCy's tokens, marked as missing"]
        return Export(" and ".join(self.sizes), [*left_out, *(lost if self.misaligned else [])])

    def _doc(self, id_: str, text: str, tagging: Tagging) -> Doc:
        doc = self._nlp.tokenizer(text)
        doc.user_data["id"] = id_
        is_missing = bytearray(len(doc))

        def mark_missing(start: int, end: int) -> None:
            if span := doc.char_span(start, end, alignment_mode="expand"):
                is_missing[span.start : span.end] = b"\1" * len(span)

        for doubt in tagging.doubts:
            mark_missing(*doubt)
        entities = []
        for found in tagging.spans:
            span = doc.char_span(*found[:3])
            self.misaligned += span is None
            if span is None or any(is_missing[span.start : span.end]):
                mark_missing(*found[:2])
            else:
                entities.append(span)
        _mark_sentences(doc, entities)
        missing = [Span(doc, at, at + 1) for at, flag in enumerate(is_missing) if flag]
        doc.set_ents(entities, missing=missing)
        return doc


def write_docbin(request: Request) -> Export:
    def write(path: Path, docs: Iterator[Doc]) -> str:
        attributes = ["ENT_IOB", "ENT_TYPE", "SENT_START"]
        docbin = DocBin(attributes, store_user_data=True, docs=docs)
        docbin.to_disk(path)
        return count(len(docbin), "document")

    parts = Parts(request)
    parts.write(write)
    return parts.summary()


def write_conll(request: Request) -> Export:
    doubtful = 0

    def write(path: Path, docs: Iterator[Doc]) -> str:
        nonlocal doubtful
        written = 0
        with path.open("w", encoding="utf-8") as file:
            for doc in docs:
                sentences = [_conll_lines(sentence) for sentence in doc.sents]
                sure = list(filter(None, sentences))
                doubtful, written = doubtful + sentences.count(None), written + len(sure)
                file.write("\n".join(["-DOCSTART- -X- O O\n", *sure, ""]) if sure else "")
        return count(written, "sentence")

    parts = Parts(request)
    parts.write(write)
    note = f"{count(doubtful, 'sentence')} with an uncertain word, which only docbin can mark"
    return parts.summary(*[note] * (doubtful > 0))


def _mark_sentences(doc: Doc, entities: list[Span]) -> None:
    tokens = plain_tokens([(0, doc.text)])
    opens = np.isin(doc.to_array("IDX"), tokens.parsed.offset[tokens.opens_sentence])
    opens[0] = True
    for entity in entities:
        # spaCy's recogniser cannot learn an entity that runs across sentences.
        opens[entity.start + 1 : entity.end] = False
    doc.from_array(["SENT_START"], np.where(opens, 1, -1).astype(np.uint64))


def _conll_lines(sentence: Span) -> str | None:
    """Write a token and its tag on each line, unless some token's tag is missing."""
    words = [token for token in sentence if not token.is_space]
    if not all(token.ent_iob for token in words):
        return None
    tags = ("-".join(filter(None, (t.ent_iob_, "_".join(t.ent_type_.split())))) for t in words)
    return "".join(f"{token.text} {tag}\n" for token, tag in zip(words, tags, strict=True))


def dev_documents(request: Request) -> set[bytes]:
    """Choose by content, so that copies of one text never end up on both sides."""
    draws = sorted({draw(text) for _, text in texts.all_documents(request.db)})
    if len(draws) < 2:
        raise BootieError("The corpus has only one document to split.\nLeave out --dev.")
    return set(draws[: min(max(round(request.dev_share * len(draws)), 1), len(draws) - 1)])


def draw(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=8).digest()
