"""What each item looks like, and which others it is written with."""

from collections import Counter, defaultdict
from functools import cached_property

import numpy as np
from scipy import sparse

from bootie.corpus.parsed import Pos
from bootie.corpus.spans import Spans, following, previous
from bootie.corpus.text import abbreviates
from bootie.tasks.terms import TermTask


class Forms:
    """Each array has an entry for each item."""

    def __init__(self, task: TermTask) -> None:
        self.task, self.tokens = task, task.tokens
        telling = task.names.capital_tells[task.spans.start]
        rank = task.teaches * (1 + 2 * task.is_whole + 4 * telling)
        order = np.lexsort((rank, task.item))
        last = np.flatnonzero(np.diff(task.item[order], append=task.size))
        #: The mention that shows best how the item is written.
        self.span = task.spans.where(order[last])
        self.words = 1 + Spans(self.span.start + 1, self.span.end).total(self.tokens.after_space)
        self.frequency = np.maximum(task.frequency, 1)
        self.wholeness = self.share(task.is_whole)
        #: Whether the item is worth scoring: it stands whole somewhere, or recurs.
        self.is_candidate = (self.wholeness > 0) | (task.frequency > 1)

        #: An abbreviation stands for its long form; any other item stands for itself.
        self.meant = self._long_forms()
        self.is_abbreviation = self.meant != np.arange(task.size)
        self.is_name = task.is_name[self.meant]

    def share(self, chosen: np.ndarray) -> np.ndarray:
        """Return the share of each item's mentions that are among the chosen occurrences."""
        return (self.task.count(chosen & self.task.teaches) / self.frequency).astype(np.float32)

    def texts(self, items: np.ndarray) -> list[str]:
        return list(map(self.tokens.text, *self.span.where(self.meant[items]), strict=True))

    @cached_property
    def splits(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Cut each item at each space, giving the item and its two halves (-1 if not items)."""
        item, at = self.span.positions()
        inside = self.tokens.after_space[at] & (at > self.span.start[item])
        item, at = item[inside], at[inside]
        halves = Spans(self.span.start[item], at), Spans(at, self.span.end[item])
        first, second = (self.task.items_for(self.tokens.hashes(half)) for half in halves)
        return item, first, second

    def most(self, item: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Return the greatest value given for each item, or 0."""
        greatest = np.zeros(self.task.size, np.float32)
        np.maximum.at(greatest, item, values.astype(np.float32))
        return greatest

    @cached_property
    def listed_with(self) -> sparse.csr_array:
        """Items by items: 1 where the two are neighbours in a list."""
        task, tokens = self.task, self.tokens
        whole = np.flatnonzero(task.is_whole & task.teaches)
        starting_at = np.full(len(tokens) + 3, -1, np.int32)
        np.maximum.at(starting_at, task.spans.start[whole], whole.astype(np.int32))
        end = task.spans.end[whole]

        comma = tokens.word_in(",")
        conjunction = tokens.pos_in(Pos.CCONJ) | tokens.word_in(["and", "or"])
        # A comma alone may bring an apposition, so the list must go on after it.
        goes_on = following(following(comma | conjunction))
        gap = np.zeros(len(tokens) + 1, np.int32)
        gap[:-1] = conjunction | comma & (goes_on | following(goes_on))
        gap[:-1][comma & following(conjunction)] = 2
        neighbour = starting_at[end + gap[end]]
        paired = (gap[end] > 0) & (neighbour >= 0)
        first, second = task.item[whole[paired]], task.item[neighbour[paired]]
        pairs = sparse.csr_array(
            ((first != second).astype(np.float32), (first, second)), (task.size, task.size)
        )
        return (pairs + pairs.T).sign()

    def _long_forms(self) -> np.ndarray:
        """Read definitions such as "acute renal failure (ARF)"."""
        task, tokens, spans = self.task, self.tokens, self.task.spans
        opens = previous(tokens.word_in("("))[spans.start]
        closes = following(tokens.word_in(");,"))[spans.end - 1]
        short = np.flatnonzero(
            opens & closes & task.teaches & (spans.total(tokens.has_capital) > 0)
        )
        before = np.flatnonzero(np.isin(spans.end, spans.start[short] - 1))
        ending_at = defaultdict(list)
        for span in before[self.is_candidate[task.item[before]]][::-1]:
            ending_at[spans.end[span]].append(span)

        votes: dict[int, Counter[int]] = defaultdict(Counter)
        for span in short:
            text = tokens.text(spans.start[span], spans.end[span])
            for long in ending_at[spans.start[span] - 1]:
                if abbreviates(text, tokens.text(spans.start[long], spans.end[long])):
                    votes[task.item[span]][task.item[long]] += 1
                    break
        meant = np.arange(task.size)
        for item, long_forms in votes.items():
            meant[item] = min(long_forms, key=lambda long: (-long_forms[long], long))
        return meant
