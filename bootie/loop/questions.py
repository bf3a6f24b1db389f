"""Ranking the questions whose answers would teach the most."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
from sqlite_utils import Database

from bootie.entries import Entry, Kind
from bootie.errors import count, quoted
from bootie.loop.lexicon import Corpus, Lexicon, Status, best_first
from bootie.loop.loaded import Loaded
from bootie.results import Mention, Question
from bootie.store import texts
from bootie.text.spans import Spans

LENGTH = 400
EXAMPLES = 3
# A pattern's answer settles many items at once, but is harder to give.
ITEMS_PER_PATTERN = 9
Name = Callable[[int], tuple[Kind, str, str]]  # From an index to a kind, key and text.
# About this many of each label's best candidates will be promoted before long.
NEXT_UP = 40
OPENING, CONTEXT = 600, 200


class Asked(NamedTuple):
    """A question whose examples are looked up only if it is shown."""

    entry: Entry
    score: float
    is_held: bool
    reason: str
    examples: Callable[[], list[Mention]]

    def question(self) -> Question:
        kind, _, text, label, *_ = self.entry
        return Question(
            kind, text, label, round(self.score, 3), self.is_held, self.reason, self.examples()
        )


def about_items(
    lexicon: Lexicon,
    scores: np.ndarray,
    worth: np.ndarray,
    name: Name,
    examples: Callable[[int, int], list[Mention]],
) -> Iterator[Asked]:
    """Ask about terms or pairs in order of worth. Both arrays are labels by items."""
    is_held = lexicon.items == Status.PROMOTED
    worth = worth * (is_held | lexicon.open)
    for item in best_first(1000 * worth.max(axis=0), worth.any(axis=0), LENGTH).tolist():
        label = int(worth[:, item].argmax())
        reason = (
            "it was promoted, and its answer would tell about others"
            if is_held[label, item]
            else "it may be promoted soon"
        )
        entry = Entry(*name(item), lexicon.labels[label], "")
        yield Asked(
            entry,
            float(scores[label, item]),
            bool(is_held[label, item]),
            reason,
            partial(examples, label, item),
        )


def about_patterns(
    corpus: Corpus,
    lexicon: Lexicon,
    text: Callable[[int], str],
    examples: Callable[[int], list[Mention]],
) -> Iterator[Asked]:
    """Ask first about the promoted patterns that extract the most that is not yet known."""
    known, unknown = corpus.count_extracted(lexicon.members), corpus.count_extracted(lexicon.open)
    for label, pattern in sorted(
        np.argwhere((lexicon.patterns == Status.PROMOTED) & (unknown > 0)).tolist(),
        key=lambda place: -unknown[tuple(place)],
    ):
        share = known[label, pattern] / corpus.patterns.item_counts[pattern]
        entry = Entry("pattern", text(pattern), text(pattern), lexicon.labels[label], "")
        reason = f"it extracts {unknown[label, pattern]:,.0f} more that no label has"
        yield Asked(entry, float(share), True, reason, partial(examples, pattern))


def mixed(
    items: Sequence[Sequence[Asked]], patterns: Sequence[Sequence[Asked]] = ()
) -> list[Asked]:
    """Take from each ranking in turn, with a pattern now and then."""

    def in_turn(rankings: Sequence[Sequence[Asked]]) -> list[Asked]:
        return [asked for asked in chain.from_iterable(zip_longest(*rankings)) if asked]

    places = [*enumerate(in_turn(items))]
    places += [(ITEMS_PER_PATTERN * n - 1, asked) for n, asked in enumerate(in_turn(patterns), 1)]
    return [asked for _, asked in sorted(places, key=lambda pair: pair[0])]


def doubt(lexicon: Lexicon, scores: np.ndarray) -> np.ndarray:
    """Return how unsure the score is, for the items that are promoted or soon will be."""
    matters = lexicon.items == Status.PROMOTED
    for row, is_open, own in zip(matters, lexicon.open, scores, strict=True):
        row[best_first(own, is_open & (own > 0), NEXT_UP)] = True
    return np.where(lexicon.members, 1 - scores, np.minimum(scores, 1 - scores)) * matters


def spread_examples(loaded: Loaded, spans: Spans) -> list[Mention]:
    """Show a few mentions from across the corpus."""
    chosen = np.linspace(0, spans.size - 1, min(spans.size, EXAMPLES)).astype(int)
    return loaded.mentions(spans.where(chosen))


def no_match(near: list[str]) -> list[str]:
    hint = [f"Near spellings: {quoted(near)}."] if near else []
    return ["It matches nothing in the corpus.", *hint]


def pattern_verdict(lexicon: Lexicon, items: list[int], noun: str) -> list[str]:
    known = lexicon.members[:, items].sum(axis=1) if lexicon.labels else np.zeros(0, int)
    shares = [f"{n:,} {label}" for label, n in zip(lexicon.labels, known, strict=True) if n]
    found = f"It extracts {count(len(items), noun)}; known are {', '.join(shares) or 'none'}."
    if len(items) == 1:
        return [found, f"A pattern must extract two different {noun}s to be worth anything."]
    if known.sum() == len(items):
        return [found, "It would find nothing new."]
    return [found, f"Other patterns are more precise, or extract more of the known {noun}s."]


def excerpt(db: Database, document: str, start: int | None, end: int | None) -> Mention:
    """Show a document's opening, or the words around a place in it."""
    text = texts.document(db, texts.find_document(db, document) or 0)[1]
    if start is None or end is None:
        return Mention(document, 0, 0, text[:OPENING], 0)
    first = max(start - CONTEXT, 0)
    return Mention(document, start, end, text[first : end + CONTEXT], first)
