"""Keeping the mentions in line with the text and the lexicon, a part of the corpus at a time."""

import logging
import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sqlite_utils import Database

from bootie.entries import ARROW, GIVEN, HELD, REJECTED, SEED, Entry, is_relational
from bootie.errors import BootieError, quoted
from bootie.index import sample
from bootie.index.search import Hits, nearest, phrase_hits
from bootie.parallel.workers import Workers, in_batches, in_workers
from bootie.progress import stage
from bootie.seeds import with_tab
from bootie.store import connection, index, log, reports, texts
from bootie.store.index import Stated
from bootie.store.texts import Place
from bootie.text.hashes import among
from bootie.text.matching import keyword_mentions, which_phrase
from bootie.text.spans import Spans
from bootie.text.tokens import StoredTokens
from bootie.text.words import term_key

# Of stored parse: about half a million words, which is enough to show how a word is mostly written.
PART_BYTES = 2_200_000
# Past this many, a seed that is missing is only counted, and a part is not searched for hints.
MOST_NAMED, MOST_PARTS_FOR_HINTS = 20, 8
Part = list[tuple[int, bytes]]  # Stored batches, with their ids.

logger = logging.getLogger(__name__)


class Request(NamedTuple):
    entries: list[Entry]
    evidence: dict[tuple[str, str], set[str]]  # The patterns that spoke for each pair.
    keys: set[str]  # The terms and pairs whose mentions are wanted in every batch.
    fresh: set[int]  # The batches in which all mentions are wanted.
    sought: list[Entry]  # Those whose batches are wanted.


class Indexed(NamedTuple):
    sizes: dict[int, int]
    keys: list[str]
    places: list[Place]
    stated: list[Stated]
    batches: dict[str, set[int]]  # Where each key that was sought occurs.


class PartSearch(ABC):
    """Finds mentions in one part of the corpus. It needs no project, so any worker can do it."""

    is_sampled = False  # Whether its task learns from only some of a large corpus.

    def __init__(self, request: Request, part: Part) -> None:
        self.request, self.tokens = request, StoredTokens(part)

    @abstractmethod
    def mentions(self, keys: list[str]) -> tuple[list[str], Spans]:
        """Find the mentions of some held terms, and perhaps of others. Give each one's key."""

    @abstractmethod
    def term_matches(self, terms: Sequence[Entry]) -> Spans: ...

    @abstractmethod
    def near_spellings(self, term: str) -> list[str]: ...

    def other_matches(self, entry: Entry) -> Spans:
        """Find where a pattern or a pair matches."""
        return Spans.joined()

    def statements(self, wants_all: bool) -> list[Stated]:
        return []

    def hits(self, limit: int) -> Hits:
        return phrase_hits(self.tokens, self.term_matches(self.request.sought), limit)

    def indexed(self) -> Indexed:
        request, tokens = self.request, self.tokens
        sizes = {batch: size for batch, size in tokens.sizes.items() if batch in request.fresh}
        held = {e.key for e in request.entries if e.kind == "term" and e.status in HELD}
        keys, spans = self.mentions(sorted(held if sizes else held & request.keys))
        places = zip(keys, tokens.batches(spans).tolist(), strict=True)
        wanted = [key in request.keys or batch in sizes for key, batch in places]
        statements = self.statements(bool(sizes))
        return Indexed(
            sizes,
            [key for key, is_wanted in zip(keys, wanted, strict=True) if is_wanted],
            tokens.places(spans.where(np.array(wanted, bool))),
            [row for row in statements if row.key in request.keys or row.head.batch in sizes],
            self._batches_with(request.sought),
        )

    def near(self) -> dict[str, list[str]]:
        """List the phrases that are spelled much like each sought term, or each side of a pair."""
        terms = [term for entry in self.request.sought for term in entry.text.split(ARROW)]
        return {term: self.near_spellings(term) for term in terms}

    def _batches_with(self, entries: Sequence[Entry]) -> dict[str, set[int]]:
        terms = [entry for entry in entries if entry.kind == "term"]
        keys, spans = [term.key for term in terms], self.term_matches(terms)
        which, batch = which_phrase(self.tokens, spans, keys), self.tokens.batches(spans)
        by_word = defaultdict(set)
        for number, batch_id in set(zip(which.tolist(), batch.tolist(), strict=True)):
            by_word[keys[number].lower()].add(batch_id)
        return {key: by_word[key.lower()] for key in keys} | {
            entry.key: set(self.tokens.batches(self.other_matches(entry)).tolist())
            for entry in entries
            if entry.kind != "term"
        }


class SampleMentions:
    """Writes an iteration's mentions in the text that it learned from, which is in memory."""

    def __init__(self, db: Database) -> None:
        self.db = db
        # What was last written, which holds until the text changes or another connection writes.
        self._last: tuple[StoredTokens, int, list[str], Spans] | None = None

    def write_terms(self, tokens: StoredTokens, keys: list[str], spans: Spans) -> None:
        version, old_keys, old = connection.data_version(self.db), list[str](), Spans.joined()
        if self._last and self._last[0] is tokens and self._last[1] == version:
            old_keys, old = self._last[2:]
        else:
            index.clear_sample_mentions(self.db)
        for change, own_keys, own, other in (
            (index.delete_mentions, old_keys, old, spans),
            (index.insert_mentions, keys, spans, old),
        ):
            differs = np.flatnonzero(~among(own.code, other.code))
            change(
                self.db, [own_keys[n] for n in differs.tolist()], tokens.places(own.where(differs))
            )
        self._last = tokens, version, keys, spans

    def write_keywords(self, tokens: StoredTokens, keywords: Sequence[Entry]) -> None:
        held, written = {entry.key: entry.text for entry in keywords}, index.mentioned(self.db)
        index.clear_keys(self.db, written - held.keys())
        keys = sorted(held.keys() - written)
        spans, which = keyword_mentions(tokens, [held[key] for key in keys])
        index.insert_mentions(self.db, [keys[n] for n in which.tolist()], tokens.places(spans))

    def write_statements(self, statements: Sequence[Stated]) -> None:
        index.clear_sample_statements(self.db)
        index.insert_statements(self.db, statements)


class Indexer(NamedTuple):
    db: Database
    search_type: type[PartSearch]
    workers: Workers = None

    def update(self, new: Sequence[Entry] = (), *, needs_one: bool = False) -> None:
        """Find the mentions in new text and of what has changed, and name the `new` that have none.

        With `needs_one`, it is a fault if that is all of them.
        """
        db = self.db
        new = list({entry.key: entry for entry in new if entry.kind != "document"}.values())
        batches = index.batches(db)
        parts = _parts(batches)
        # New text changes what the old shows about its words, and one part is quick to do again.
        fresh = {batch.id for batch in batches if len(parts) == 1 or batch.tokens is None}
        request = self._request(fresh, new)
        if fresh:
            index.clear_other_batches(db, {batch.id for batch in batches} - fresh)
        index.clear_keys(db, request.keys)

        has_changed = any(entry.key in request.keys for entry in request.entries)
        if not (has_changed or new):
            parts = [part for part in parts if fresh.intersection(part)]
        seeds = [entry.key for entry in request.sought if entry.status == SEED]
        found = self._index(request, parts, until_found=not (has_changed or fresh or seeds))
        index.save_seed_batches(db, {key: found[key] for key in seeds})
        if self.search_type.is_sampled:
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
        request = self._request(set(), [])._replace(sought=[])
        index.clear_keys(self.db, request.keys, outside_sample=True)
        rest = [batch for batch in index.batches(self.db) if batch.is_left_out]
        self._index(request, _parts(rest) if request.keys else [], until_found=False)

    def absent(self, entries: list[Entry]) -> list[Entry]:
        """Return those of some entries that match nothing in the corpus."""
        request = self._request(set(), [])._replace(keys=set(), sought=entries)
        parts = _parts(index.batches(self.db)) if entries else []
        found = self._each(self.search_type.indexed, request, parts)
        present = {key for part in found for key, batches in part.batches.items() if batches}
        return [entry for entry in entries if entry.key not in present]

    def search(self, sought: Entry, limit: int) -> Iterator[Hits]:
        request = self._request(set(), [])._replace(sought=[sought])
        return self._each(
            partial(self.search_type.hits, limit=limit), request, _parts(index.batches(self.db))
        )

    def _request(self, fresh: set[int], new: list[Entry]) -> Request:
        """Ask for the mentions of whatever has changed since they were last found."""
        db, entries = self.db, _entries(self.db)
        changed = index.indexed(db) ^ set(map(_identity, entries))
        keys = {key for _, key, _ in changed}
        seeds = [
            entry for entry in entries if entry.status == SEED and (fresh or entry.key in keys)
        ]
        # A term hides those inside it, and a pair's patterns say which of its statements count.
        longer = "\n".join(f" {key} " for kind, key, _ in changed if kind == "term")
        has_new_pattern = any(
            kind == "pattern" and is_relational(kind, key) for kind, key, _ in changed
        )
        keys |= {e.key for e in entries if e.kind == "term" and f" {e.key} " in longer}
        keys |= {e.key for e in entries if e.kind == "pair" and has_new_pattern}
        return Request(entries, reports.pair_evidence(db), keys, fresh, new + seeds)

    def _index(
        self, request: Request, parts: list[list[int]], *, until_found: bool
    ) -> dict[str, set[int]]:
        """Store the mentions, and return the batches that have each key that was sought."""
        batches: dict[str, set[int]] = defaultdict(set)
        for found in self._each(self.search_type.indexed, request, parts):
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
        near = list(self._each(self.search_type.near, request._replace(sought=terms), parts))

        def spellings(entry: Entry) -> Iterator[str]:
            for term in entry.text.split(ARROW):
                found = nearest(term, [text for own in near for text in own[term]])
                if entry.kind == "term" or term_key(term) not in map(term_key, found):
                    yield from found

        return {entry.text: list(spellings(entry)) for entry in terms}

    def _each[Result](
        self, function: Callable[[Any], Result], request: Request, parts: list[list[int]]
    ) -> Iterator[Result]:
        stored = (texts.read_parses(self.db, part) for part in parts)
        found = in_workers(
            partial(_in_part, self.search_type, function, request), map(list, stored), self.workers
        )
        return stage("Finding mentions", found, len(parts))


def _in_part[Result](
    search_type: type[PartSearch], method: Callable[[Any], Result], request: Request, part: Part
) -> Result:
    return method(search_type(request, part))


def _parts(batches: list[index.Batch]) -> list[list[int]]:
    """Share some batches out evenly, so that no part is too small to judge its words by."""
    total = sum(batch.stored_bytes for batch in batches)
    each = math.ceil(total / (total // PART_BYTES + 1))
    parts = in_batches(batches, lambda batch: batch.stored_bytes, each)
    return [[batch.id for batch in part] for part in parts]


def _entries(db: Database) -> list[Entry]:
    """List those that bear on the mentions."""

    def bears(entry: Entry) -> bool:
        if entry.kind == "pattern":
            return entry.status in ((*HELD, REJECTED) if is_relational(*entry[:2]) else GIVEN)
        return entry.kind != "document" and entry.status in HELD

    return list(filter(bears, log.entries(db)))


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
