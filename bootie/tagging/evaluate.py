"""Scoring the tagger and the lexicon against gold."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from sqlite_utils import Database

from bootie.entries import PROMOTED
from bootie.errors import quoted
from bootie.labels import Coupling
from bootie.parallel.workers import in_batches
from bootie.readers.gold import Gold, GoldSpan, labels_of, no_shared_label
from bootie.results import Evaluation
from bootie.store import connection, reports
from bootie.tagging.stored import tagged
from bootie.tagging.tagger import Tagger
from bootie.text.matching import PhraseIndex
from bootie.text.sentences import plain_tokens
from bootie.text.words import term_key, words_of

ERRORS_LISTED = 20
Errors = Counter[tuple[str, str, str]]  # By text, label, and what the other side has instead.

logger = logging.getLogger(__name__)


def evaluate(db: Database, tagger: Tagger, gold: list[Gold]) -> Evaluation:
    """Count a span as right if its start, end and label are all a gold span's."""
    scored_as = _scored_labels(tagger.labels, labels_of(gold), connection.coupling(db))
    right: Counter[str] = Counter()
    misses: Errors = Counter()
    false_alarms: Errors = Counter()
    taggings = tagged(tagger, (("", document.text) for document in gold))
    for document, (_, text, tagging) in zip(gold, taggings, strict=True):
        wanted = {span for span in document.spans if span.label in scored_as.values()}
        marked = {GoldSpan(*s[:2], scored_as.get(s.label, s.label)) for s in tagging.spans}
        found = {span for span in marked if span.label in scored_as.values()}
        right.update(span.label for span in wanted & found)
        misses.update(_described(text, wanted - found, marked))
        judged = (span for span in found - wanted if not _touched(span, document.unknown))
        false_alarms.update(_described(text, judged, document.spans))

    labels = sorted(set(scored_as.values()))
    iterations = list(_by_iteration(db, gold, scored_as))
    return scored_by_label(labels, right, misses, false_alarms)._replace(iterations=iterations)


def scored_by_label(
    labels: list[str], right: Counter[str], misses: Errors, false_alarms: Errors
) -> Evaluation:
    def scores(name: str, labels: Iterable[str]) -> dict[str, Any]:
        missed, false = (
            sum(number for (_, label, _), number in errors.items() if label in labels)
            for errors in (misses, false_alarms)
        )
        return {"label": name} | measures(sum(right[label] for label in labels), false, missed)

    by_label = [scores(label, [label]) for label in labels]
    errors = _commonest(misses, "tagged"), _commonest(false_alarms, "gold")
    return Evaluation(by_label, scores("all", labels), *errors, [])


def measures(right: int, false: int, missed: int) -> dict[str, float]:
    """
    >>> measures(right=3, false=1, missed=3)
    {'precision': 0.75, 'recall': 0.5, 'f1': 0.6, 'gold': 6, 'tagged': 4, 'right': 3}
    """
    gold, found = right + missed, right + false
    shares = {"precision": found, "recall": gold, "f1": (gold + found) / 2}
    counts = {"gold": gold, "tagged": found, "right": right}
    return {name: round(right / (whole or 1), 4) for name, whole in shares.items()} | counts


def _scored_labels(own: list[str], gold: list[str], coupling: Coupling) -> dict[str, str]:
    """Score each label as itself, or else as the nearest that contains it and that the gold has."""
    scored_as = {}
    for label in own:
        if lineage := [other for other in (label, *coupling.above(label)) if other in gold]:
            scored_as[label] = min(lineage, key=lambda other: len(coupling.within(other)))
    if not scored_as:
        raise no_shared_label(gold, own)
    if extra := sorted(set(gold) - set(scored_as.values())):
        logger.warning(f"Not scored, as the tagger has no such label: {quoted(extra, 20)}.")
    if extra := sorted(set(own) - set(scored_as)):
        logger.warning(f"Not scored, as the gold has no such label: {quoted(extra, 20)}.")
    return scored_as


def _touched(span: GoldSpan, others: Iterable[Any]) -> list[Any]:
    return [other for other in others if other[0] < span.end and span.start < other[1]]


def _described(
    text: str, spans: Iterable[GoldSpan], others: Iterable[GoldSpan]
) -> Iterator[tuple[str, str, str]]:
    """Yield each span's words and label, and what the other side has in its place."""

    def words(span: GoldSpan) -> str:
        return " ".join(text[span.start : span.end].split())

    for span in spans:
        instead = (f"{words(other)} ({other.label})" for other in sorted(_touched(span, others)))
        yield words(span), span.label, ", ".join(instead)


def _commonest(errors: Errors, other_side: str) -> list[dict[str, Any]]:
    ranked = sorted(errors.items(), key=lambda pair: (-pair[1], pair[0]))[:ERRORS_LISTED]
    return [
        {"text": text, "label": label, "count": number, other_side: instead}
        for (text, label, instead), number in ranked
    ]


def _by_iteration(
    db: Database, gold: list[Gold], scored_as: dict[str, str]
) -> Iterator[dict[str, Any]]:
    """Judge the promoted terms that occur in the gold text, by their commonest gold label."""
    rows = [
        r for r in reports.terms(db, None) if r["status"] == PROMOTED and r["label"] in scored_as
    ]
    index, present = PhraseIndex(words_of(row["term"]) for row in rows), set()
    for batch in in_batches((document.text for document in gold), len, 1_000_000):
        tokens = plain_tokens(enumerate(batch))
        present |= set(map(term_key, map(tokens.text, *index.find(tokens), strict=True)))
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for document in gold:
        for span in document.spans:
            labels[term_key(document.text[span.start : span.end])][span.label] += 1

    verdicts: dict[int, list[bool]] = defaultdict(list)
    for row in rows:
        if (key := term_key(row["term"])) in present:
            most = max(labels[key].values(), default=1)
            verdicts[row["iteration"]].append(labels[key][scored_as[row["label"]]] == most)
    promoted = Counter(row["iteration"] for row in rows)
    for iteration, found in sorted(verdicts.items()):
        counts = {"terms": promoted[iteration], "judged": len(found), "right": sum(found)}
        yield {"iteration": iteration, **counts, "precision": round(sum(found) / len(found), 4)}
