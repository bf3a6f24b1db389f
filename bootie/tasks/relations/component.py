"""The tagger for relations as a spaCy component. spaCy finds it through an entry point."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from bootie.tagging.component import NO_PACKAGE, Stored, span_group
from bootie.tagging.rules import Read, parsed_texts
from bootie.tasks.relations.tag import RelationTagger

NAME = "bootie_relations"

Doc.set_extension("relations", default=(), force=True)


class Component(Stored[RelationTagger]):
    """Puts the arguments in `doc.spans["bootie_relations"]`, and the rest in `doc._.relations`."""

    load = staticmethod(RelationTagger.from_bytes)

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 64) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            texts = [doc.text for doc in batch]
            read = Read.of(parsed_texts(self.tagger.model, texts))
            found = self.tagger.related([("", text) for text in texts], read, [[]] * len(batch))
            for doc, related in zip(batch, found, strict=True):
                doc.spans[self.name] = span_group(doc, self.name, related.spans)
                # Plain values, so that a `DocBin` can keep them.
                doc._.relations = [relation._asdict() for relation in related.relations]
                yield doc


@Language.factory(NAME, assigns=["doc.spans", "doc._.relations"])
def make_component(nlp: Language, name: str) -> Component:
    return Component(nlp, name)


make_component.__module__ = NO_PACKAGE
