"""The items that get labels, which are documents or occurrences of a word, and their words."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sqlite_utils import Database

from bootie.entries import HELD, Entry
from bootie.errors import BootieError, quoted
from bootie.index.mentions import PartSearch
from bootie.index.search import near_words
from bootie.parallel.workers import in_batches
from bootie.readers.documents import Document
from bootie.store import texts
from bootie.text.hashes import extend_hashes
from bootie.text.matching import PhraseIndex, keyword_mentions
from bootie.text.sentences import plain_tokens
from bootie.text.spans import Spans
from bootie.text.tokens import Tokens
from bootie.text.words import words_of

# A title or first sentence says most about a topic.
OPENING_WEIGHT, OPENING_TOKENS = 4, 20
NEAR, WIDE = 3, 50
ENCODED_CHARACTERS, CONTEXT_CHARACTERS = 600, 200
AT_ONCE = 500_000  # Characters.


class Bag(NamedTuple):
    """One view: which item has which feature, and how much of it."""

    item: np.ndarray
    feature: np.ndarray  # Hashes.
    weight: np.ndarray


@dataclass(frozen=True)
class Items:
    """Documents, or occurrences of a word. Each array or list has an entry for each."""

    document: np.ndarray  # Its number.
    start: np.ndarray  # In characters, like `end`.
    end: np.ndarray
    context: Spans  # The tokens in which its keywords count.
    views: dict[str, Bag]
    passages: list[str]  # What the encoder reads.

    def __len__(self) -> int:
        return len(self.document)


def topic_items(tokens: Tokens, documents: dict[int, Document], names: Sequence[str]) -> Items:
    """Make an item of each document. `names` are the records' own views, if they have any."""
    numbers = np.array(list(documents), np.int64)
    texts, extent = [document.text for document in documents.values()], _extents(tokens, numbers)
    views = {"text": _words(tokens, extent, OPENING_WEIGHT)} if not names else {}
    for name in names:
        given = ((views_in(each) or {name: each.text}).get(name, "") for each in documents.values())
        own = plain_tokens(enumerate(given))
        views[name] = _words(own, _extents(own, np.arange(len(numbers))), OPENING_WEIGHT)
    ends, passages = np.array(list(map(len, texts)), int), [t[:ENCODED_CHARACTERS] for t in texts]
    return Items(numbers, 0 * ends, ends, extent, views, passages)


def sense_items(tokens: Tokens, documents: dict[int, Document], words: Sequence[str]) -> Items:
    """Make an item of each occurrence of a word, or of the one that its record picks."""
    numbers = np.array(list(documents), np.int64)
    extent = _extents(tokens, numbers)
    found = PhraseIndex(forms_of(words)).find(tokens)
    found = found.where(found.best_apart(found.length))
    bounds = np.searchsorted(found.start, np.array(extent))
    places: list[tuple[int, int, int]] = []
    for row, document in enumerate(documents.values()):
        own = Spans(*(edge[slice(*bounds[:, row])] for edge in found))
        if document.start:
            at = np.arange(extent.start[row], extent.end[row])
            starts, ends = tokens.characters(Spans(at, at + 1))
            low, high = picked(document, words) or (0, 0)
            inside = at[(ends > low) & (starts < high)]
            own = Spans(inside[:1], inside[-1:] + 1)
        places += [(row, start, end) for start, end in zip(*own, strict=True)]

    rows, first, after = np.array(places, np.int64).reshape(-1, 3).T
    spans, extent = Spans(first, after), extent.where(rows)
    near, wide = (
        Spans(np.maximum(first - reach, extent.start), np.minimum(after + reach, extent.end))
        for reach in (NEAR, WIDE)
    )
    start, end = tokens.characters(spans)
    places_in_text = zip(numbers[rows].tolist(), start.tolist(), end.tolist(), strict=True)
    passages = [_around(documents[number].text, *edges) for number, *edges in places_in_text]
    views = {"nearby": _nearby(tokens, spans, near), "context": _words(tokens, wide, 1)}
    return Items(numbers[rows], start, end, wide, views, passages)


def picked(document: Document, words: Sequence[str]) -> tuple[int, int] | None:
    """Return the characters that a record picks, unless it picks none or some other word."""
    meta = json.loads(document.meta)
    if not document.start or words_of(str(meta.get("word") or words[0])) not in forms_of(words):
        return None
    try:
        start, end = int(meta["start"]), int(meta["end"])
    except KeyError, TypeError, ValueError:
        start = end = 0
    if not 0 <= start < end <= len(document.text) or not words_of(document.text[start:end]):
        raise BootieError(
            f'{document.source}: "start" and "end" pick no word of the text.\n'
            "Count characters from 0, and end after the word's last one."
        )
    return start, end


def views_in(document: Document) -> dict[str, str]:
    """Return a record's own views of itself. A list of texts is named by their places."""
    views = json.loads(document.meta).get("views") if '"views"' in document.meta else None
    named = dict(enumerate(views)) if isinstance(views, list) else views
    if not isinstance(named, dict):
        return {}
    return {str(name): text for name, text in named.items() if isinstance(text, str)}


def forms_of(words: Sequence[str]) -> set[tuple[str, ...]]:
    return {words_of(word + end) for word in words for end in ("", "s", "es")}


def _extents(tokens: Tokens, numbers: np.ndarray) -> Spans:
    """Return the tokens of each numbered document."""
    present, start, size = np.unique(tokens.parsed.document, return_index=True, return_counts=True)
    place = np.where(np.isin(numbers, present), np.searchsorted(present, numbers), -1)
    return Spans(np.append(start, 0)[place], np.append(start + size, 0)[place])


def _words(tokens: Tokens, spans: Spans, opening_weight: int) -> Bag:
    item, at = spans.positions()
    item, at = item[tokens.has_letter[at]], at[tokens.has_letter[at]]
    opens = tokens.sentence[at] == tokens.sentence[spans.start[item]]
    opens &= at < spans.start[item] + OPENING_TOKENS
    weight = np.where(opens, opening_weight, 1).astype(np.float32)
    return Bag(item, tokens.word_hashes[tokens.word[at]], weight)


def _nearby(tokens: Tokens, spans: Spans, near: Spans) -> Bag:
    """List the words near each span, and the runs of up to two that touch it, with their side."""
    item, at = near.positions()
    items, features = [item], [tokens.word_hashes[tokens.word[at]]]
    for side, (before, after) in enumerate(((1, 0), (2, 0), (0, 1), (0, 2))):
        run = Spans(spans.start - before, spans.end + after)
        fits = np.flatnonzero((run.start >= near.start) & (run.end <= near.end))
        items.append(fits)
        features.append(extend_hashes(tokens.hashes(run.where(fits)), np.uint64(side)))
    item = np.concatenate(items)
    return Bag(item, np.concatenate(features), np.ones(len(item), np.float32))


def _around(text: str, start: int, end: int) -> str:
    """Cut out an occurrence's context, with a tab before the occurrence and nowhere else."""
    before, after = (
        text[max(start - CONTEXT_CHARACTERS, 0) : start],
        text[start : end + CONTEXT_CHARACTERS],
    )
    return "\t".join(part.replace("\t", " ") for part in (before, after))


def check_word_occurs(db: Database, words: Sequence[str]) -> None:
    records = (Document(*record) for record in texts.all_records(db))
    for batch in in_batches(records, lambda document: len(document.text), AT_ONCE):
        tokens = plain_tokens(enumerate(document.text for document in batch))
        if len(sense_items(tokens, dict(enumerate(batch)), words)):
            return
    raise BootieError(f"{quoted(words)} is not in the corpus.\nCorrect --word.")


def keywords_in(
    tokens: Tokens, items: Items, keywords: Sequence[Entry], stop_words: Sequence[str] = ()
) -> sparse.csr_array:
    """Items by keywords: 1 where the item's context has the keyword."""
    keys = np.array([entry.key for entry in keywords], object)
    distinct, first, column = np.unique(keys, return_index=True, return_inverse=True)
    spans, key = keyword_mentions(tokens, [keywords[number].text for number in first], stop_words)
    item, mention = Spans(*np.searchsorted(spans.start, np.array(items.context))).positions()
    found = sparse.csr_array(
        (np.ones(len(item)), (item, key[mention])), (len(items), len(distinct))
    )
    return found.sign()[:, column]


class KeywordSearch(PartSearch):
    """A keyword matches wherever its words stand, even inside another."""

    def mentions(self, keys: list[str]) -> tuple[list[str], Spans]:
        spelled = {e.key: e.text for e in self.request.entries if e.status in HELD}
        spans, which = keyword_mentions(self.tokens, [spelled[key] for key in keys])
        return [keys[number] for number in which.tolist()], spans

    def term_matches(self, terms: Sequence[Entry]) -> Spans:
        return keyword_mentions(self.tokens, [term.text for term in terms])[0]

    def near_spellings(self, term: str) -> list[str]:
        return near_words(self.tokens, term)
