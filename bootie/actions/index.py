"""Keeping the mentions in line with the text and the lexicon, a part of the corpus at a time."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sqlite_utils import Database

from bootie.actions import sample
from bootie.actions.hits import Hits
from bootie.actions.index_part import Part, Request, index_part, near_in_part, search_part
from bootie.actions.item_checks import check_entries
from bootie.corpus.text import term_key
from bootie.corpus.workers import Workers, in_batches, in_workers
from bootie.entries import ARROW, GIVEN, HELD, REJECTED, SEED, Entry, is_relational
from bootie.errors import BootieError, quoted
from bootie.seeds import with_tab
from bootie.stages import stage
from bootie.store import connection, index, log, pairs, texts
from bootie.tasks.near import nearest

# Of stored parse: about half a million words, which is enough to show how a word is mostly written.
PART_BYTES = 2_200_000
# Past this many, a seed that is missing is only counted, and a part is not searched for hints.
MOST_NAMED, MOST_PARTS_FOR_HINTS = 20, 8

logger = logging.getLogger(__name__)


class Indexer(NamedTuple):
    db: Database
    workers: Workers = None

    def update(self, new: Sequence[Entry] = (), *, needs_one: bool = False) -> None:
        """Find the mentions in new text and of what has changed, and name the `new` that have none.

        With `needs_one`, it is a fault if that is all of them.
        """
        db, task = self.db, connection.task(self.db)
        if task == "attributes":
            return
        if task != "terms":
            check_entries(db, new)
        new = list({entry.key: entry for entry in new if entry.kind != "document"}.values())
        batches = index.batches(db)
        parts = _parts(batches)
        # New text changes what the old shows about its words, and one part is quick to do again.
        fresh = {batch.id for batch in batches if len(parts) == 1 or batch.tokens is None}
        request = _request(db, fresh, new)
        if fresh:
            index.clear_other_batches(db, {batch.id for batch in batches} - fresh)
        index.clear_keys(db, request.keys)

        has_changed = any(entry.key in request.keys for entry in request.entries)
        if not (has_changed or new):
            parts = [part for part in parts if fresh.intersection(part)]
        seeds = [entry.key for entry in request.sought if entry.status == SEED]
        found = self._index(request, parts, until_found=not (has_changed or fresh or seeds))
        index.save_seed_batches(db, {key: found[key] for key in seeds})
        sample.choose_sample(db)
        if missing := [entry for entry in new if not found[entry.key]]:
            is_fatal = needs_one and len(missing) == len(new)
            _report(missing, self._hints(request, missing, parts), is_fatal)

    def note_iteration(self) -> None:
        """Mark what an iteration changed, so that it is found again even if it changes back."""
        indexed = index.indexed(self.db)
        changed = indexed ^ set(map(_identity, _entries(self.db)))
        index.save_indexed(self.db, indexed | {(kind, key, "unknown") for kind, key, _ in changed})

    def update_outside_sample(self) -> None:
        """Catch up with iterations, which find their terms' mentions only in the sample."""
        request = _request(self.db, set(), [])._replace(sought=[])
        index.clear_keys(self.db, request.keys, outside_sample=True)
        rest = [batch for batch in index.batches(self.db) if batch.is_left_out]
        self._index(request, _parts(rest) if request.keys else [], until_found=False)

    def absent(self, entries: list[Entry]) -> list[Entry]:
        """Return those of some entries that match nothing in the corpus."""
        request = _request(self.db, set(), [])._replace(keys=set(), sought=entries)
        parts = _parts(index.batches(self.db)) if entries else []
        found = self._each(index_part, request, parts)
        present = {key for part in found for key, batches in part.batches.items() if batches}
        return [entry for entry in entries if entry.key not in present]

    def search(self, sought: Entry, limit: int) -> Iterator[Hits]:
        request = _request(self.db, set(), [])._replace(sought=[sought])
        return self._each(partial(search_part, limit), request, _parts(index.batches(self.db)))

    def _index(
        self, request: Request, parts: list[list[int]], *, until_found: bool
    ) -> dict[str, set[int]]:
        """Store the mentions, and return the batches that have each key that was sought."""
        batches: dict[str, set[int]] = defaultdict(set)
        for found in self._each(index_part, request, parts):
            index.save_sizes(self.db, found.sizes)
            index.insert_mentions(self.db, found.keys, found.places)
            index.insert_statements(self.db, found.stated)
            for key, own in found.batches.items():
                batches[key] |= own
            if until_found and all(batches[entry.key] for entry in request.sought):
                break
        index.save_indexed(self.db, set(map(_identity, request.entries)))
        return batches

    def _hints(
        self, request: Request, missing: list[Entry], parts: list[list[int]]
    ) -> dict[str, list[str]]:
        terms = [entry for entry in missing[:MOST_NAMED] if entry.kind != "pattern"]
        parts = parts[:MOST_PARTS_FOR_HINTS] if terms else []
        near = list(self._each(near_in_part, request._replace(sought=terms), parts))

        def spellings(entry: Entry) -> Iterator[str]:
            for term in entry.text.split(ARROW):
                found = nearest(term, [text for own in near for text in own[term]])
                if entry.kind == "term" or term_key(term) not in map(term_key, found):
                    yield from found

        return {entry.text: list(spellings(entry)) for entry in terms}

    def _each[Result](
        self, function: Callable[[Request, Part], Result], request: Request, parts: list[list[int]]
    ) -> Iterator[Result]:
        stored = (texts.read_parses(self.db, part) for part in parts)
        found = in_workers(partial(function, request), map(list, stored), self.workers)
        return stage("Finding mentions", found, len(parts))


def _parts(batches: list[index.Batch]) -> list[list[int]]:
    """Share some batches out evenly, so that no part is too small to judge its words by."""
    total = sum(batch.stored_bytes for batch in batches)
    each = math.ceil(total / (total // PART_BYTES + 1))
    parts = in_batches(batches, lambda batch: batch.stored_bytes, each)
    return [[batch.id for batch in part] for part in parts]


def _request(db: Database, fresh: set[int], new: list[Entry]) -> Request:
    """Ask for the mentions of whatever has changed since they were last found."""
    entries = _entries(db)
    changed = index.indexed(db) ^ set(map(_identity, entries))
    keys = {key for _, key, _ in changed}
    seeds = [entry for entry in entries if entry.status == SEED and (fresh or entry.key in keys)]
    # A term hides those inside it, and a pair's patterns say which of its statements count.
    longer = "\n".join(f" {key} " for kind, key, _ in changed if kind == "term")
    has_new_pattern = any(
        kind == "pattern" and is_relational(kind, key) for kind, key, _ in changed
    )
    keys |= {e.key for e in entries if e.kind == "term" and f" {e.key} " in longer}
    keys |= {e.key for e in entries if e.kind == "pair" and has_new_pattern}
    has_keywords = connection.task(db) != "terms"
    return Request(has_keywords, entries, pairs.evidence(db), keys, fresh, new + seeds)


def _entries(db: Database) -> list[Entry]:
    """List those that bear on the mentions."""

    def bears(entry: Entry) -> bool:
        if entry.kind == "pattern":
            return entry.status in ((*HELD, REJECTED) if is_relational(*entry[:2]) else GIVEN)
        return entry.kind != "document" and entry.status in HELD

    return list(filter(bears, log.standing(db)))


def _identity(entry: Entry) -> tuple[str, str, str]:
    """A term's mentions are the same under any label, and a pair's are not."""
    label = entry.label if is_relational(*entry[:2]) else ""
    return entry.kind, entry.key, f"{entry.status} {label}"


def _report(missing: Sequence[Entry], near: dict[str, list[str]], is_fatal: bool) -> None:
    """Name the entries that match nothing. They are kept, as later documents may have them."""
    lines = ""
    for entry in missing[:MOST_NAMED]:
        hint = f" (the corpus has {quoted(near[entry.text])})" if near.get(entry.text) else ""
        if entry.kind == "pair":
            hint = hint or " (no sentence states it as a fact)"
        elif with_tab(entry.text) != entry.text:
            hint = " (in a file, a pair has a tab between its terms)"
        lines += f'\n  {entry.origin}{": " if entry.origin else ""}"{entry.text}"{hint}'
    if len(missing) > MOST_NAMED:
        lines += f"\n  and {len(missing) - MOST_NAMED:,} more"
    if is_fatal:
        raise BootieError(
            f"No seed is in the corpus:{lines}\nChoose seeds that occur in it. To look around "
            'first, run "bootie init" without --seeds, and then "bootie search".'
        )
    logger.warning(f"Not in the corpus, but kept for later documents:{lines}")
