"""Every likely term of each label, with its probability, from the seeds and the user's answers.

Nothing that was promoted has any part in this, so a label cannot drift away from its seeds.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import expit

from bootie.entries import GIVEN, Entry, is_expression
from bootie.learn.similarity import unit
from bootie.loop.lexicon import best_first
from bootie.models.states import States, passages, sampled
from bootie.progress import stage
from bootie.tasks.terms import finder, networks
from bootie.tasks.terms.corpus import TermCorpus
from bootie.tasks.terms.likeness import Examples, like_examples, mean_state, summary
from bootie.tasks.terms.occurrences import LEAST_PROBABILITY, Occurrences
from bootie.tasks.terms.spelling import Forms
from bootie.tasks.terms.strings import Strings, span_vectors
from bootie.tasks.terms.token_views import TokenViews
from bootie.text.candidates import Names, find_candidates
from bootie.text.hashes import HashTable, among
from bootie.text.matching import find_terms
from bootie.text.spans import Spans, lies_within
from bootie.text.tokens import Tokens

# The encoder reads this many tokens at random, and the passages that have the examples.
READ_TOKENS = 64_000
# Then it reads this many for each of up to four labels, for the strings up to about this rank.
PROMISING_TOKENS, PROMISING_RANK = 4000, 150
UNREAD_TOKENS = 400_000  # With no encoder, a tagger learns from so many.
MOST_EXAMPLE_TERMS = 40
# With fewer seed terms than this, what a seed pattern extracts serves as examples too.
ENOUGH_SEEDS, MOST_EXTRACTED = 3, 10
# A seed pattern removes this share of the doubt about what it extracts.
PATTERN_TRUST = 0.5
# An abbreviation that the text defines gets at least this share of its long form's probability.
ABBREVIATION_TRUST = 0.9
MOST_KEPT_STATES = 4_000_000  # Tokens times labels. Past this, the first pass is run twice.
VIEW_WEIGHTS = (0.8, 0.45, 0.4)  # Of context, letters and company, in comparing whole terms.


class Originals:
    """The corpus with only the first copy of each sentence, since repetition is no evidence."""

    def __init__(self, corpus: TermCorpus) -> None:
        self._is_kept = corpus.tokens.is_original
        self._kept = np.flatnonzero(self._is_kept)
        self.names, self.candidates = corpus.names, corpus.candidates
        if not self._is_kept.all():
            self.names = Names(Tokens(corpus.tokens.parsed.where(self._is_kept)))
            self.candidates = find_candidates(self.names.tokens, self.names)

    def has(self, spans: Spans) -> np.ndarray:
        return spans.total(~self._is_kept) == 0

    def from_corpus(self, spans: Spans) -> Spans:
        return spans.where(self.has(spans)).within(self._is_kept)

    def to_corpus(self, spans: Spans) -> Spans:
        start = self._kept[spans.start]
        return Spans(start, start + spans.length)

    def is_unbroken(self, spans: Spans) -> np.ndarray:
        """Mark the spans that do not run across a copy that was left out."""
        return self._kept[spans.end - 1] == self._kept[spans.start] + spans.length - 1


class ScoredTerms:
    """Its items are the corpus's own, and then the other strings that were found.

    Its `tokens` and `spans` are those of the `originals`.
    """

    def __init__(
        self,
        corpus: TermCorpus,
        entries: Sequence[Entry],
        labels: list[str],
        rivals: np.ndarray,
        states: States | None,
        read_tokens: int = READ_TOKENS,
        also_read: Spans | None = None,
    ) -> None:
        self.corpus, self.patterns, self.originals = corpus, corpus.patterns, Originals(corpus)
        self.tokens, candidates = self.originals.names.tokens, self.originals.candidates
        self._whole = candidates.spans.where(candidates.is_whole)
        self._passages = passages(self.tokens)
        self._is_read = sampled(self.tokens, read_tokens if states else 0).cover(len(self.tokens))
        if states and also_read is not None:
            self._is_read |= self.originals.from_corpus(also_read).cover(len(self.tokens))
        given = [[e for e in entries if e.label == label and e.status in GIVEN] for label in labels]
        self.examples = [self._examples(own) for own in given]
        self.views = self._read(states)

        taught = [label for label, own in enumerate(self.examples) if own.spans.size]
        rivals = rivals[np.ix_(taught, taught)]
        mentions, strings, scores = self._find(taught, rivals, states)
        if states and (promising := self._promising(mentions, strings, scores)).size:
            self._is_read |= promising.cover(len(self.tokens))
            del self.views, strings  # Or two sets of views would be in memory at once.
            self.views = self._read(states)
            mentions, strings, scores = self._find(taught, rivals, states)
        self.mentions = dict(zip(taught, mentions, strict=True))
        vouched = [
            (label, 1.0 if is_expression(entry) else PATTERN_TRUST, self._extracted(entry))
            for label, own in enumerate(given)
            for entry in own
            if entry.kind == "pattern"
        ]
        is_unbroken = self.originals.is_unbroken(strings.occurrences)
        is_likely = scores.max(axis=0, initial=0) >= LEAST_PROBABILITY
        is_likely &= np.bincount(strings.string, is_unbroken, len(is_likely)) > 0
        likely = strings.occurrences.where(is_likely[strings.string])
        self._hashes, self._sought = corpus.hashes, set[str]()
        is_own = corpus.is_mention & self.originals.has(corpus.spans)
        self.spans = self.originals.from_corpus(corpus.spans.where(is_own))
        self.item = corpus.item[is_own]
        self._add(Spans.joined(likely, *(spans for *_, spans in vouched)))

        #: Labels by items.
        self.probability = np.zeros((len(labels), self.size), np.float32)
        places = np.ix_(taught, self.items_for(strings.hashes[is_likely]))
        self.probability[places] = scores[:, is_likely]
        self._spellings: dict[int, str] = {}  # A regex says which case it means.
        for label, trust, spans in vouched:
            items = self.items_at(spans)
            self.probability[label, items] += trust * (1 - self.probability[label, items])
            if trust == 1:
                texts = map(self.tokens.text, *spans, strict=True)
                self._spellings.update(zip(items.tolist(), texts, strict=True))
        own = self.probability[:, : corpus.size]
        np.maximum(own, ABBREVIATION_TRUST * own[:, Forms(corpus).meant], out=own)

    def include(self, entries: Sequence[Entry]) -> None:
        """Make items of any other terms that have a status, so that they can be compared."""
        new = [e for e in entries if e.kind == "term" and e.key not in self._sought]
        self._sought.update(entry.key for entry in new)
        if new := [entry for entry in new if self.find(entry.key) is None]:
            self._add(self.matches(new))
            self.probability = np.pad(
                self.probability, ((0, 0), (0, self.size - self.probability.shape[1]))
            )

    def find(self, term: str) -> int | None:
        (item,) = self.items_for(self.corpus.hash_of(term)).tolist()
        return None if item < 0 else item

    def matches(self, terms: Sequence[Entry]) -> Spans:
        return find_terms(self.tokens, self.originals.names, [term.text for term in terms])

    def items_for(self, hashes: np.ndarray) -> np.ndarray:
        return self._items.find(hashes)

    def items_at(self, spans: Spans) -> np.ndarray:
        return self.items_for(self.tokens.hashes(spans))

    def text(self, item: int) -> str:
        """Return the item's commonest spelling, where it is most like a term."""
        if item in self._spellings:
            return self._spellings[item]
        if item < self.corpus.size:
            return self.corpus.text(item)
        spans = self.occurrences(item)
        chances = self.chances(int(self.probability[:, item].argmax()), spans)
        spans = spans.where(chances >= chances.max() / 2)
        spellings = Counter(map(self.tokens.text, *spans, strict=True))
        return min(spellings, key=lambda text: (-spellings[text], text.isupper(), text))

    def occurrences(self, item: int) -> Spans:
        order, bounds = self._by_item
        return self.spans.where(order[bounds[item] : bounds[item + 1]])

    def best_mentions(self, label: int, item: int) -> tuple[Spans, np.ndarray]:
        """Return an item's places in the corpus, likeliest first, and each one's chance."""
        spans = self.occurrences(item)
        chances = self.chances(label, spans)
        order = np.argsort(-chances.round(3), kind="stable")
        return self.originals.to_corpus(spans.where(order)), chances[order]

    def chances(self, label: int, spans: Spans) -> np.ndarray:
        own = self.mentions.get(label)
        return own.chances_at(spans) if own else np.zeros(spans.size, np.float32)

    def has_mention(self, known: np.ndarray) -> np.ndarray:
        is_free = ~lies_within(self.spans, self.spans.where(known[self.item]))
        return np.bincount(self.item[is_free], minlength=self.size) > 0

    def count_extracted(self, items: np.ndarray) -> np.ndarray:
        return self.corpus.count_extracted(items[:, : self.corpus.size])

    def possible_mentions(
        self, chosen: np.ndarray, by_string: np.ndarray, is_given: np.ndarray
    ) -> Occurrences:
        """Take some of the spans. The last two arrays are labels by items."""
        spans, item = self.spans.where(chosen), self.item[chosen]
        return Occurrences(
            spans,
            item,
            self.tokens.parsed.document[spans.start],
            self.views.row[spans.start] >= 0,
            np.array([self.chances(label, spans) for label in range(len(by_string))]),
            by_string[:, item],
            is_given[:, item],
        )

    def teachable(self) -> np.ndarray:
        """Mark the tokens for a tagger to learn from: those that were read, or else a sample."""
        if len(self.views.read):
            return self.views.row >= 0
        examples = self.tokens.sentences_around(Spans.joined(*(e.spans for e in self.examples)))
        return Spans.joined(sampled(self.tokens, UNREAD_TOKENS), examples).cover(len(self.tokens))

    def vectors(self, items: np.ndarray) -> np.ndarray:
        """Give some items unit vectors, each from a few of its occurrences. Like items are near."""
        order, bounds = self._by_item
        place, at = Spans(
            bounds[items], np.minimum(bounds[items] + 4, bounds[items + 1])
        ).positions()
        parts = span_vectors(self.views, self.spans.where(order[at]))
        totals = [np.zeros((len(items), part.shape[1]), np.float32) for part in parts]
        for total, part in zip(totals, parts, strict=True):
            np.add.at(total, place, part)
        return unit(
            np.hstack([w * unit(total) for w, total in zip(VIEW_WEIGHTS, totals, strict=True)])
        )

    def _promising(
        self, mentions: Sequence[finder.Mentions], strings: Strings, scores: np.ndarray
    ) -> Spans:
        """Choose the passages that have the best strings of which no mention has been read."""
        spans, is_read = self._passages, self.views.row[strings.occurrences.start] >= 0
        is_unread = np.bincount(strings.string, is_read, len(strings.hashes)) == 0
        worth = np.zeros(spans.size)
        for own, row in zip(mentions, scores, strict=True):
            order = np.argsort(-own.chance, kind="stable")
            string, first = np.unique(
                np.searchsorted(strings.hashes, own.hashes[order]), return_index=True
            )
            rank = np.argsort(np.argsort(-row, kind="stable"))[string]
            passage = np.searchsorted(spans.end, own.spans.start[order[first]], side="right")
            np.add.at(worth, passage, is_unread[string] / (1 + (rank / PROMISING_RANK) ** 2))
        best = spans.where(best_first(100 * worth / spans.length, worth > 0, spans.size))
        return best.where(best.length.cumsum() <= PROMISING_TOKENS * min(len(mentions), 4))

    def _extracted(self, pattern: Entry) -> Spans:
        return self.originals.from_corpus(self.corpus.extracted(pattern.key))

    def _examples(self, given: Sequence[Entry]) -> Examples:
        corpus = self.corpus
        items = [corpus.find(entry.key) for entry in given if entry.kind == "term"]
        is_example = np.isin(corpus.item, [item for item in items if item is not None])
        matches = self._commonest(
            self.originals.from_corpus(corpus.spans.where(is_example)), MOST_EXAMPLE_TERMS
        )
        if len(np.unique(self.tokens.hashes(matches))) < ENOUGH_SEEDS:
            extracted = (self._extracted(entry) for entry in given if entry.kind == "pattern")
            matches = Spans.joined(
                matches, self._commonest(Spans.joined(*extracted), MOST_EXTRACTED)
            )
        seed = np.unique(self.tokens.hashes(matches), return_inverse=True)[1]
        return Examples.chosen(self._is_read, matches, seed, self._whole)

    def _commonest(self, spans: Spans, most: int) -> Spans:
        """Keep the spans that spell the commonest strings."""
        _, string, counts = np.unique(
            self.tokens.hashes(spans), return_inverse=True, return_counts=True
        )
        return spans.where(np.isin(string, np.argsort(-counts.clip(max=3), kind="stable")[:most]))

    def _read(self, states: States | None) -> TokenViews:
        names, candidates = self.originals.names, self.originals.candidates
        if not states:
            return TokenViews(names, candidates, np.zeros(0, int), np.zeros((0, 1), np.uint8))
        wanted = self._is_read | Spans.joined(*(e.spans for e in self.examples)).cover(
            len(self.tokens)
        )
        spans = self._passages.where(self._passages.total(wanted) > 0)
        return TokenViews(names, candidates, spans.positions()[1], states.read(self.tokens, spans))

    def _find(
        self, labels: list[int], rivals: np.ndarray, states: States | None
    ) -> tuple[list[finder.Mentions], Strings, np.ndarray]:
        """Return some labels' likely mentions, their distinct strings, and the strings' scores."""
        views, weights = self.views, networks.shipped_weights()
        first = finder.FirstPass(views, weights, states.encoder if states else "")
        examples = [self.examples[label] for label in labels]
        about = [summary(views, own, among(own.spans.code, self._whole.code)) for own in examples]
        kept: dict[int, np.ndarray] = {}

        def hidden(number: int) -> np.ndarray:
            if number in kept:
                return kept.pop(number)
            state = mean_state(views, examples[number]) if states else None
            found = first.hidden(like_examples(views, examples[number]), about[number], state)
            if (number + 1) * len(self.tokens) <= MOST_KEPT_STATES:
                kept[number] = found.astype(np.float16)
            return found.astype(np.float16)

        numbers = stage("Comparing with the seeds", range(len(labels)), len(labels))
        guesses = finder.guesses(
            views, [finder.first_chances(weights, hidden(n)) for n in numbers], rivals
        )
        mentions = [
            finder.mentions_from(
                self.tokens, finder.second_odds(weights, hidden(number), guess, about[number])
            )
            for number, guess in enumerate(stage("Finding their like", guesses, len(labels)))
        ]
        strings = Strings(views, mentions)
        scores = np.zeros(strings.mean.shape, np.float32)
        for number, own in enumerate(examples):
            if mentions[number].spans.size:
                string, spans, features = strings.features(number, rivals[number], own)
                scores[number, string] = expit(networks.row_odds(weights, "term", features))
                scores[number, string] *= 1 - strings.runs_of_terms(spans, scores[number], own)
        return mentions, strings, scores

    def _add(self, spans: Spans) -> None:
        """Take in more occurrences. A string that is new gets the next number."""
        spans = spans.where(np.unique(spans.code, return_index=True)[1])
        spans = spans.where(~among(spans.code, self.spans.code) & self.originals.is_unbroken(spans))
        hashes = self.tokens.hashes(spans)
        self._hashes = np.concatenate(
            [self._hashes, np.unique(hashes[~among(hashes, self._hashes)])]
        )
        self.size, self._items = len(self._hashes), HashTable(self._hashes)
        self.spans = Spans.joined(self.spans, spans)
        self.item = np.concatenate([self.item, self.items_for(hashes)])
        self.__dict__.pop("_by_item", None)

    @cached_property
    def _by_item(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.lexsort((self.spans.code, self.views.row[self.spans.start] < 0, self.item))
        return order, np.searchsorted(self.item[order], np.arange(self.size + 1))
