"""Ranking the questions whose answers would teach the most."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from bootie.entries import Entry, Kind
from bootie.loop.method import Lexicon, Standing, Task, best_first
from bootie.results import Mention, Question

LENGTH = 400
EXAMPLES = 3
# A pattern's answer settles many items at once, but is harder to give.
ITEMS_PER_PATTERN = 9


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


Name = Callable[[int], tuple[Kind, str, str]]  # From an index to a kind, key and text.


def about_items(
    lexicon: Lexicon,
    scores: np.ndarray,
    worth: np.ndarray,
    name: Name,
    examples: Callable[[int, int], list[Mention]],
) -> Iterator[Asked]:
    """Ask about terms or pairs in order of worth. Both arrays are labels by items."""
    is_held = lexicon.items == Standing.PROMOTED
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
    task: Task,
    lexicon: Lexicon,
    text: Callable[[int], str],
    examples: Callable[[int], list[Mention]],
) -> Iterator[Asked]:
    """Ask first about the promoted patterns that extract the most that is not yet known."""
    known, unknown = task.count_extracted(lexicon.members), task.count_extracted(lexicon.open)
    for label, pattern in sorted(
        np.argwhere((lexicon.patterns == Standing.PROMOTED) & (unknown > 0)).tolist(),
        key=lambda place: -unknown[tuple(place)],
    ):
        share = known[label, pattern] / task.patterns.item_counts[pattern]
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
