"""Made-up jobs to fit the default method on: some labels of a corpus, and a few seeds for each."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import MODELS, Corpora
from bootie.models.defaults import MULTILINGUAL
from bootie.models.states import in_random_order, passages
from bootie.tasks.terms.lexicon import LoadedTerms
from bootie.tasks.terms.likeness import Examples, like_examples, mean_state, summary
from bootie.tasks.terms.token_views import TokenViews
from bootie.text.candidates import Names, find_candidates
from bootie.text.hashes import among
from bootie.text.matching import PhraseIndex
from bootie.text.spans import Spans
from bootie.text.tokens import Tokens

# These English sets are also read by the multilingual encoder, which has few sets of its own.
ALSO_MULTILINGUAL = ("crossner-science", "materials", "legal-india")
READ_TOKENS, FEWER_READ_TOKENS, UNREAD_TOKENS = {"redocred": 40_000}, 24_000, 24_000
LEAST_STRINGS = 20


class Way(NamedTuple):
    """A way in which a user's corpus may be read."""

    episodes: int
    read_one_in: int = 1  # Of the passages within the budget; 0 for no encoder.
    has_parse: bool = True
    tokens: int | None = None


WAYS = (
    *(Way(3), Way(1, 3), Way(1, has_parse=False), Way(1, 0), Way(1, 0, has_parse=False)),
    *(Way(3, tokens=350_000), Way(1, 0, tokens=350_000)),
    *(Way(2, tokens=6000), Way(1, 0, has_parse=False, tokens=6000)),
    *(Way(2, tokens=500), Way(2, 0, has_parse=False, tokens=500)),
)


class Text:
    """Some of a corpus, read in one way, with its gold spans."""

    def __init__(
        self, name: str, encoder: str, views: TokenViews, whole: Spans, gold: dict[str, Spans]
    ) -> None:
        self.name, self.encoder, self.views, self.whole, self.gold = (
            name,
            encoder,
            views,
            whole,
            gold,
        )
        hashes = {label: views.tokens.hashes(spans).tolist() for label, spans in gold.items()}
        counts = Counter((each, label) for label, own in hashes.items() for each in own)
        #: Each gold string's commonest label.
        self.label_of = {each: label for (each, label), _ in reversed(counts.most_common())}
        self.counts = counts
        every = Spans.joined(*gold.values())
        self.read = set(views.tokens.hashes(every.where(views.row[every.start] >= 0)).tolist())


class Lesson(NamedTuple):
    """One label of one episode, as the first pass sees it."""

    label: str
    examples: Examples
    seed_spans: Spans  # Every match of a seed. They are not learned from.
    likeness: np.ndarray
    about: np.ndarray
    state: np.ndarray


def texts(
    corpora: Corpora, name: str, loaded: LoadedTerms, most: int
) -> Iterator[tuple[Text, int]]:
    """Yield some of a corpus in each of the `WAYS`, with its number of episodes."""
    whole, encoder = loaded.tokens, loaded.embeddings.encoder
    spans = passages(whole)
    spans = spans.where(in_random_order(whole, spans))
    taken = spans.length.cumsum()
    to_read = spans.where(taken <= most)
    states, at = loaded.states.read(whole, to_read), to_read.positions()[1]
    row, passage = np.full((2, len(whole)), -1)
    row[at], passage[at] = np.arange(len(at)), to_read.positions()[0]
    for way in WAYS:
        is_kept = spans.where(taken <= (way.tokens or most + UNREAD_TOKENS)).cover(len(whole))
        parsed = whole.parsed.where(is_kept)
        is_visitor = encoder == MULTILINGUAL and name not in MODELS
        if is_visitor and (way.read_one_in != 1 or (way.tokens or 0) > most):
            continue
        if not way.has_parse or is_visitor:
            nothing = {
                column: 0 * getattr(parsed, column) for column in ("pos", "relation", "head")
            }
            parsed = replace(parsed, relations=[""], **nothing)
        tokens = Tokens(parsed)
        names = Names(tokens)
        candidates = find_candidates(tokens, names)
        is_read = (row >= 0) & (passage % max(way.read_one_in, 1) == 0) & bool(way.read_one_in)
        views = TokenViews(
            names, candidates, np.flatnonzero(is_read[is_kept]), states[row[is_read & is_kept]]
        )
        gold, units = (
            _gold(corpora, name, loaded, tokens),
            candidates.spans.where(candidates.is_whole),
        )
        yield Text(name, encoder, views, units, gold), way.episodes


def episode(text: Text, chance: random.Random) -> list[Lesson]:
    views = text.views
    strings: dict[str, list[tuple[int, int]]] = {}
    for (each, label), count in text.counts.most_common():
        if text.label_of[each] == label:
            strings.setdefault(label, []).append((each, count))
    labels = sorted(
        label
        for label, own in strings.items()
        if len(own) >= min(LEAST_STRINGS, 4 + len(views.tokens) // 1000)
    )
    # A label with more strings is more like one that a user would want.
    order = sorted(labels, key=lambda label: chance.expovariate(min(len(strings[label]), 150)))
    size, commonest = chance.choice([2, 3, 5, 5, 5, 5, 5, 10, 10, 20]), chance.random() < 0.25
    lessons = []
    for label in order[: chance.choice([2, 3, 4, 5, 6, 8])]:
        pool = [each for n, (each, count) in enumerate(strings[label]) if count > 1 or n < 30]
        pool = [each for each in pool if each in text.read] or pool  # Seeds are always read.
        seeds = np.array(
            pool[:size] if commonest else chance.sample(pool, min(size, len(pool))), np.uint64
        )[: len(strings[label]) // 2]
        gold = text.gold[label].where(among(views.tokens.hashes(text.gold[label]), seeds))
        matches = PhraseIndex.of_spans(views.tokens, gold).find(views.tokens)
        seed = np.unique(views.tokens.hashes(matches), return_inverse=True)[1]
        examples = Examples.chosen(views.row >= 0, matches, seed, text.whole)
        state = mean_state(views, examples) if len(views.read) else np.zeros(768, np.float32)
        about = summary(views, examples, among(examples.spans.code, text.whole.code))
        likeness = like_examples(views, examples).astype(np.float16)
        lessons.append(Lesson(label, examples, matches, likeness, about, state))
    return lessons


def _gold(corpora: Corpora, name: str, loaded: LoadedTerms, tokens: Tokens) -> dict[str, Spans]:
    number = dict(loaded.db.execute("select id, number from documents").fetchall())
    at = np.arange(len(tokens))
    document = tokens.parsed.document.tolist()
    starts, ends = (
        dict(zip(zip(document, edge.tolist(), strict=True), at.tolist(), strict=True))
        for edge in tokens.characters(Spans(at, at + 1))
    )
    places: dict[str, set[tuple[int, int]]] = {}
    for (id_, start, end), label in corpora.gold(name).spans.items():
        first, last = starts.get((number.get(id_), start)), ends.get((number.get(id_), end))
        if first is not None and last is not None and 0 <= last - first < 30:
            places.setdefault(label, set()).add((first, last + 1))
    return {label: Spans(*np.array(sorted(own), np.int32).T) for label, own in places.items()}
