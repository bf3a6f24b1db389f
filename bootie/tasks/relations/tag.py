"""The tagger for relations: it finds them in text that the project has not seen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from bootie.entries import Entry
from bootie.labels import SIDES, Coupling
from bootie.models.embeddings import NO_ENCODER, Embeddings
from bootie.parallel.workers import Workers
from bootie.patterns.pair_notation import parse_pair_pattern
from bootie.results import Related, Relation, Span
from bootie.tagging.rules import Read, RuleTagger, parsed_texts
from bootie.tagging.stored import READ_AT_ONCE, by_batch, packed, unpacked
from bootie.tagging.tagger import Tagger, named_from
from bootie.tasks.relations.candidates import Candidates, Filling
from bootie.tasks.relations.corpus import Given, Habits, PairCorpus
from bootie.tasks.relations.hypotheses import Infer
from bootie.tasks.relations.judge import Judge
from bootie.tasks.relations.profile import Profile
from bootie.tasks.relations.slot_tagger import SlotTagger
from bootie.tasks.relations.statements import Sorts
from bootie.tasks.relations.types import Types
from bootie.tasks.relations.wording import Bags

TAG_FROM = 0.1  # Lower than for promotion, as a tagger is judged by what it misses too.
ENTAILMENT = "entailment."  # Opens the names of that model's arrays, in an exported pipeline.


class Found(NamedTuple):
    text: int  # Its place in the batch.
    head: Span
    tail: Span
    relation: Relation  # Whose `head` and `tail` do not yet index any spans.


@dataclass
class RelationTagger:
    """It judges a statement as the loop does, but learns nothing from the new text."""

    model: str  # The spaCy pipeline that parses for it.
    profiles: list[Profile]
    entries: list[Entry]  # The terms and pairs, which give the slots their labels.
    coupling: Coupling
    habits: Habits
    floors: np.ndarray
    is_strict: bool
    slots: SlotTagger
    entailment: dict[str, np.ndarray]  # The model's arrays, if it carries them.

    @cached_property
    def labels(self) -> list[str]:
        return [profile.guidance.label for profile in self.profiles]

    def related(
        self, documents: Sequence[tuple[str, str]], read: Read, spans: Sequence[list[Span]]
    ) -> Iterator[Related]:
        """Give each id and text its relations, and add their arguments to its `spans`."""
        found: list[list[Found]] = [[] for _ in documents]
        for each in self._find([text for _, text in documents], read):
            found[each.text].append(each)
        return map(self._related, documents, spans, found, strict=True)

    def to_bytes(self, *, with_models: bool = False) -> bytes:
        values, arrays = self.slots.state()
        (used, needs_name), independent = self.habits
        values |= {
            "model": self.model,
            "profiles": [profile.state() for profile in self.profiles],
            "entries": self.entries,
            "labels": self.coupling.declarations,
            "sorts": [sorted(used), needs_name],
            "is_strict": self.is_strict,
        }
        arrays |= {"independent": independent, "floors": self.floors}
        if with_models and self._infer:
            from bootie.models.entailment import entailment_arrays

            arrays |= {ENTAILMENT + name: array for name, array in entailment_arrays().items()}
        return packed(values, arrays, with_encoder=with_models)

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        values, arrays = unpacked(blob)
        used, needs_name = values["sorts"]
        return cls(
            values["model"],
            list(map(Profile.from_state, values["profiles"])),
            list(map(Entry._make, values["entries"])),
            Coupling(values["labels"]),
            Habits(Sorts(frozenset(used), needs_name), arrays["independent"]),
            arrays["floors"],
            values["is_strict"],
            SlotTagger.from_state(values, arrays),
            named_from(ENTAILMENT, arrays),
        )

    @cached_property
    def _types(self) -> Types:
        return Types(self.labels, self.entries, self.coupling)

    @cached_property
    def _given(self) -> Given:
        guidance = [profile.guidance for profile in self.profiles]
        return Given(
            [pair for own in guidance for pair in own.pairs],
            [parse_pair_pattern(text) for own in guidance for text in own.patterns],
        )

    @cached_property
    def _infer(self) -> Infer | None:
        if not self.slots.context or not any(own.hypotheses.wordings for own in self.profiles):
            return None
        from bootie.models.entailment import Entailment, load_entailment

        model = Entailment(self.entailment) if self.entailment else load_entailment()
        if model is None:
            return None
        return lambda pairs: model(pairs, Embeddings({"encoder": NO_ENCODER}, None))

    def _find(self, texts: list[str], read: Read) -> Iterator[Found]:
        if not len(read.tokens):
            return
        fillers = self.slots.find(read.tokens)
        corpus = PairCorpus(read, self._given, fillers.spans, self.habits)
        if not corpus.size:
            return
        filling, bags = (
            Filling(corpus, fillers.of(corpus.arguments, self.floors)),
            Bags.of(corpus.statements),
        )
        scores, judges = np.zeros((len(self.labels), corpus.statements.size), np.float32), []
        for number, profile in enumerate(self.profiles):
            candidates = Candidates(filling, number, profile.guidance.stated(corpus))
            judges.append(judge := Judge(profile, candidates, bags, self._infer))
            is_wanted = judge.is_extracted if self.is_strict else judge.is_hopeful
            own = judge.scores(np.flatnonzero(is_wanted), is_strict=self.is_strict)
            is_first = corpus.statements.head_first[judge.rows]
            scores[number, judge.rows] = own * (is_first | (not profile.guidance.is_symmetric))
        scores *= self._types.allows(corpus)
        rivals = np.array(
            [[self.coupling.excludes(a, b) for b in self.labels] for a in self.labels]
        )
        for statement, label in np.argwhere(scores.T >= TAG_FROM).tolist():
            score = float(scores[label, statement])
            if score > scores[rivals[label], statement].max(initial=0):
                reason = judges[label].reason(statement)
                yield self._found(texts, corpus, statement, label, round(score, 3), reason)

    def _found(
        self, texts: list[str], corpus: PairCorpus, statement: int, label: int, *verdict: Any
    ) -> Found:
        """The `verdict` is a score and a reason."""
        arguments, name = corpus.arguments, self.labels[label]
        sides = arguments.antecedent[corpus.statements.sides[:, statement]]
        text = int(corpus.tokens.parsed.document[arguments.spans.start[sides[0]]])
        places = np.column_stack(corpus.tokens.characters(arguments.spans.where(sides))).tolist()
        slots = self._types.labels[2 * label : 2 * label + 2]
        head, tail = (
            Span(
                start,
                end,
                slot or f"{name} {side}",
                texts[text][start:end],
                verdict[0],
                f"the {side} of {name}",
            )
            for (start, end), slot, side in zip(places, slots, SIDES, strict=True)
        )
        head_text, tail_text = map(arguments.text, arguments.meant[sides])
        return Found(text, head, tail, Relation(0, 0, name, head_text, tail_text, *verdict))

    def _related(self, document: tuple[str, str], spans: list[Span], found: list[Found]) -> Related:
        """Add a span for each argument that has none, and let the relations index them."""
        by_place = {span[:2]: span for span in spans}
        for argument in (side for each in found for side in (each.head, each.tail)):
            other = by_place.setdefault(argument[:2], argument)
            # A slot's label is surer than a rival that only the words beside a span suggest.
            if argument.label in self._types.labels and self.coupling.excludes(
                argument.label, other.label
            ):
                by_place[argument[:2]] = argument
        number = {place: index for index, place in enumerate(sorted(by_place))}
        relations = (
            f.relation._replace(head=number[f.head[:2]], tail=number[f.tail[:2]]) for f in found
        )
        # A name and its pronoun may both be joined to one term.
        distinct = {relation[:3]: relation for relation in relations}
        return Related(*document, [by_place[place] for place in number], list(distinct.values()))


def tagged_with_relations(
    relations: RelationTagger,
    terms: Tagger | None,
    documents: Iterable[tuple[str, str]],
    workers: Workers,
) -> Iterator[Related]:
    parse = partial(parsed_texts, relations.model)
    for batch, parsed in by_batch(parse, documents, READ_AT_ONCE, workers, relations.model):
        texts, read = [text for _, text in batch], Read.of(parsed)
        spans: list[list[Span]] = [[] for _ in batch]
        if terms:
            taggings = (
                terms.tag_read(texts, read) if isinstance(terms, RuleTagger) else terms.tag(texts)
            )
            spans = [tagging.spans for tagging in taggings]
        yield from relations.related(batch, read, spans)
