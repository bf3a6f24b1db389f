"""What the methods of `Project` return."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

TERM_COLUMNS = ("term", "label", "iteration", "score", "status", "mentions", "canonical")
PAIR_COLUMNS = ("head", "tail", *TERM_COLUMNS[1:-1], "canonical_head", "canonical_tail")
ATTRIBUTE_COLUMNS = (
    *("document", "name", "value", "score", "sentence"),
    *("start_char", "end_char", "infobox", "iteration"),
)


class Scored(NamedTuple):
    text: str
    label: str
    score: float


class Iteration(NamedTuple):
    number: int
    terms: list[Scored]
    patterns: list[Scored]
    withdrawn: list[Scored]
    used_up: list[str]  # The labels that found nothing.
    relabelled: int | None = None  # For topics and senses, the items with a new label.
    pairs: Sequence[Scored] = ()


class Miss(NamedTuple):
    text: str
    label: str
    score: float
    obstacle: str  # What holds it back, unless that is only its score.


class Stop(NamedTuple):
    """Why the loop could not go on."""

    reason: str
    nearest_misses: list[Miss]


class Run(NamedTuple):
    iterations: list[Iteration]
    stop: Stop | None  # None if it ran as many iterations as were asked for.


class Changes(NamedTuple):
    seeds: int = 0
    documents: int = 0
    replaced: int = 0
    unchanged: int = 0
    purged: int = 0  # Terms, patterns and pairs.


class Infoboxes(NamedTuple):
    """Where a project of attributes stands."""

    given: int  # The articles that came with attributes.
    extractors: str  # "untrained", "trained", or "outdated" if the articles have changed since.
    schemas: list[dict[str, Any]]  # A row for each attribute of each class.


class ProjectStatus(NamedTuple):
    documents: int
    model: str
    encoder: str
    iterations: int
    stop_reason: str | None
    labels: list[dict[str, Any]]
    unmatched_seeds: list[str]
    doubted_seeds: list[dict[str, str]]  # Each with its term, label and cause.
    tagger: str  # "untrained", "trained", or "outdated" if the lexicon has changed since.
    task: str
    labelled: dict[str, int]  # For topics and senses, the items that each label has.
    relations: list[str]  # The labels that are relations.
    infoboxes: Infoboxes | None = None
    sample: tuple[int, int] | None = None  # The tokens learned from and all tokens, if they differ.


class Mention(NamedTuple):
    """Offsets count from the start of the document."""

    document: str
    start_char: int
    end_char: int
    sentence: str
    sentence_start: int

    @property
    def parts(self) -> tuple[str, str, str]:
        """The sentence as what comes before the mention, the mention, and what comes after."""
        start, end = self.start_char - self.sentence_start, self.end_char - self.sentence_start
        return self.sentence[:start], self.sentence[start:end], self.sentence[end:]

    def clipped(self, most: int) -> tuple[str, str, str]:
        """Give the `parts` on one line, with at most so many characters on either side."""
        before, words, after = (re.sub(r"\s+", " ", part) for part in self.parts)
        if len(before) > most:
            before = "…" + before[-most:].split(" ", 1)[-1]
        if words and len(after) > most:  # With no words, it is a document's opening.
            after = after[:most].rsplit(" ", 1)[0] + "…"
        return before, words, after


class Search(NamedTuple):
    total: int
    terms: list[tuple[str, int]]  # With their counts, commonest first.
    mentions: list[Mention]
    near_spellings: list[str]


class Reason(NamedTuple):
    """A pattern that spoke for a term, or a term for a pattern."""

    text: str
    sentences: int
    example: Mention | None  # None if its documents have since been removed.


class Derivation(NamedTuple):
    kind: str
    text: str
    label: str
    status: str
    iteration: int
    score: float
    method: str | None
    origin: str
    detail: dict[str, Any]
    reasons: list[Reason]


class Explanation(NamedTuple):
    text: str
    chains: list[list[Derivation]]  # For each label that it stands under: from it back to a seed.
    why_not: list[str]  # If no label holds it.
    account: tuple[str, ...] = ()  # For attributes, how an article came by its class and values.


class Span(NamedTuple):
    """A mention that a tagger found. Offsets count characters, and `end` is exclusive."""

    start: int
    end: int
    label: str
    text: str
    score: float
    reason: str


class Tagged(NamedTuple):
    id: str
    text: str
    spans: list[Span]

    def at_least(self, score: float) -> Tagged:
        return self._replace(spans=[span for span in self.spans if span.score >= score])


class Relation(NamedTuple):
    """A statement that a tagger found. `head` and `tail` index its document's spans."""

    head: int
    tail: int
    label: str
    head_text: str  # In full, where the span is a short name.
    tail_text: str
    score: float
    reason: str


class Related(NamedTuple):
    """A tagged document, in a project that has relations."""

    id: str
    text: str
    spans: list[Span]
    relations: list[Relation]

    def at_least(self, score: float) -> Related:
        """Leave out what scores lower, but for the arguments of a relation that stays."""
        relations = [each for each in self.relations if each.score >= score]
        needed = {place for each in relations for place in (each.head, each.tail)}
        kept = [n for n, span in enumerate(self.spans) if span.score >= score or n in needed]
        place = {old: new for new, old in enumerate(kept)}
        return self._replace(
            spans=[self.spans[n] for n in kept],
            relations=[r._replace(head=place[r.head], tail=place[r.tail]) for r in relations],
        )


class Labelled(NamedTuple):
    """A document's topic, or a word's sense in it."""

    id: str
    text: str
    label: str | None
    score: float
    reason: str
    spans: list[Span]  # For senses, each occurrence.


class Filled(NamedTuple):
    """An article's attributes, as its text gives them."""

    id: str
    text: str
    attributes: dict[str, str]
    evidence: dict[str, dict[str, Any]]  # By attribute: the score, sentence, start and end.
    infobox: str | None  # Its class, if that has a name.
    infobox_from: str  # "given", "lists and categories" or "text".
    links: list[dict[str, Any]]  # Each with its start, end, text, title and document.


class Question(NamedTuple):
    """Something for the user to judge. `text` is what `accept` and `reject` take."""

    kind: str  # "term" (or keyword), "pattern", "pair" or "document".
    text: str
    label: str
    score: float
    is_held: bool  # Whether the label has it already, or it is only a candidate.
    reason: str  # Why it is worth asking about.
    examples: list[Mention]  # For a document, its opening; for a sense, the word's sentence.


class Variant(NamedTuple):
    """A term that may be another name for a thing."""

    text: str
    canonical: str
    label: str
    reason: str  # "spelling", "plural", "abbreviation" or "short name".


class Training(NamedTuple):
    """What a tagger learned from."""

    tokens: int
    mentions: dict[str, int]  # By label, as the project labelled them.
    unknown_tokens: int
    gold_mentions: int
    is_fast: bool  # Whether it tags without the encoder.
    relations: Sequence[str] = ()


class Evaluation(NamedTuple):
    labels: list[dict[str, Any]]  # Each with its counts, precision, recall and F1.
    overall: dict[str, Any]
    misses: list[dict[str, Any]]  # Commonest first, like the false alarms.
    false_alarms: list[dict[str, Any]]
    iterations: list[dict[str, Any]]  # The precision of the terms that each promoted.
    relations: Evaluation | None = None  # If both spans and relations were scored.


class Export(NamedTuple):
    written: str  # What the files hold, such as "120 terms".
    left_out: list[str]  # What the format could not express.
