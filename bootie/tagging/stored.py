"""A project's tagger: making it from the lexicon, storing it, and running it on any text."""

import io
import json
import logging
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from sqlite_utils import Database

from bootie.entries import DEFAULT_METHOD, GIVEN, HELD, REGEX, REJECTED
from bootie.errors import BootieError, no_terms
from bootie.labels import Coupling
from bootie.models.embeddings import Embeddings
from bootie.parallel.workers import Workers, here_or_cluster, in_batches, in_workers
from bootie.store import connection, reports, taggers
from bootie.store.reports import Row
from bootie.tagging.rules import Rule, RuleTagger
from bootie.tagging.tagger import ENCODER, Dictionary, State, Tagger, Tagging, Term
from bootie.text.candidates import ONE_KIND

# The lexicon's tagger parses, and so is worth a process for each core. A trained one is not.
PARSED_AT_ONCE, READ_AT_ONCE, TAGGED_AT_ONCE = 60_000, 30_000, 300_000
# Only the default method's scores are probabilities.
UNKNOWN_SCORE = 0.5
FORMAT = 3
OUTDATED = (
    "The tagger is older than the lexicon, and of the changes since it heeds only your "
    'rejections. Run "bootie train" again, or use the lexicon with --untrained.'
)

logger = logging.getLogger(__name__)


def current_tagger(db: Database, untrained: bool) -> Tagger:
    """Return the trained tagger if there is one, or else the lexicon and patterns."""
    if untrained or (blob := taggers.read(db)) is None:
        return rule_tagger(db)
    tagger = from_bytes(blob)
    if taggers.state(db) == "outdated":
        logger.warning(OUTDATED)
        known = tagger.dictionary
        tagger.dictionary = Dictionary(known.terms, rejections(db), known.expressions)
    return tagger


def tagged(
    tagger: Tagger, documents: Iterable[tuple[str, str]], workers: Workers = None
) -> Iterator[tuple[str, str, Tagging]]:
    """Yield each id and text with its tagging, in order."""
    if isinstance(tagger, RuleTagger):
        most, model = PARSED_AT_ONCE, tagger.model
    else:
        most, model = READ_AT_ONCE if tagger.reads else TAGGED_AT_ONCE, None
        workers = here_or_cluster(workers)
    for batch, taggings in by_batch(tagger.tag, documents, most, workers, model):
        for document, tagging in zip(batch, taggings, strict=True):
            yield *document, tagging


def by_batch[Result](
    function: Callable[[list[str]], Result],
    documents: Iterable[tuple[str, str]],
    most: int,
    workers: Workers,
    model: str | None,
) -> Iterator[tuple[list[tuple[str, str]], Result]]:
    """Yield batches of ids and texts, each with what the function made of its texts."""
    waiting: deque[list[tuple[str, str]]] = deque()

    def texts() -> Iterator[list[str]]:
        for batch in in_batches(documents, lambda document: len(document[1]) + 1, most):
            waiting.append(batch)
            yield [text for _, text in batch]

    for result in in_workers(function, texts(), workers, model):
        yield waiting.popleft(), result


def rule_tagger(db: Database) -> RuleTagger:
    rows, found = reports.scored_entries(db), dictionary(db)
    labels = sorted({row["label"] for row in rows if row["status"] in HELD})
    if not labels:
        raise no_terms(bool(reports.relations(db)))
    rules = [
        Rule(row["text"], row["label"], _score(row), row["status"] in GIVEN)
        for row in _narrowest(rows, "pattern", connection.coupling(db))
        if not row["key"].startswith(REGEX)
    ]
    takes_names = {
        label: _mostly(_is_name(term) for term in found.terms if term.label == label)
        for label in labels
    }
    return RuleTagger(connection.settings(db)["model"], takes_names, found, rules)


def dictionary(db: Database) -> Dictionary:
    rows, coupling = reports.scored_entries(db), connection.coupling(db)
    spellings: dict[str, dict[str, bool]] = defaultdict(dict)
    for key, spelling, is_mid_sentence in reports.spellings(db):
        spellings[key][" ".join(spelling.split())] = is_mid_sentence
    held = _narrowest(rows, "term", coupling)
    words = [row for row in held if " " not in row["key"]]
    shown = {row["key"]: _shows_capital(spellings[row["key"]]) for row in words}
    twins = {row["key"].lower() for row in words if row["key"] != row["key"].lower()}
    by_label = {
        label: _mostly(shown[row["key"]] for row in words if row["label"] == label)
        for label in {row["label"] for row in words}
    }

    def keeps_case(row: Row) -> bool:
        """Where the corpus does not show whether a word's capital matters, its label does."""
        if row["key"] not in shown or row["text"] == row["text"].lower():
            return False
        if row["key"].lower() in twins:
            return True
        if shown[row["key"]] is None:
            return row["text"].isupper() or by_label[row["label"]] is not False
        return bool(shown[row["key"]])

    terms = [
        Term(
            row["text"],
            row["label"],
            _score(row),
            row["status"] in GIVEN,
            [row["text"]]
            if row["key"].lower() in twins
            else sorted({row["text"], row["text"].upper(), *spellings[row["key"]]}),
            keeps_case(row),
        )
        for row in held
    ]
    patterns = _narrowest(rows, "pattern", coupling)
    expressions = [(row["key"], row["label"]) for row in patterns if row["key"].startswith(REGEX)]
    return Dictionary(terms, rejections(db), expressions)


def rejections(db: Database) -> list[tuple[str, str]]:
    """List each rejected term with each label that it is barred from."""
    coupling = connection.coupling(db)
    return [
        (row["text"], label)
        for row in reports.scored_entries(db)
        if row["kind"] == "term" and row["status"] == REJECTED
        for label in sorted({row["label"], *coupling.within(row["label"])})
    ]


def _narrowest(rows: list[Row], kind: str, coupling: Coupling) -> list[Row]:
    """Keep one label for each held term or pattern: the innermost, and of those the surest."""
    held = [row for row in rows if row["kind"] == kind and row["status"] in HELD]
    depth = {label: len(coupling.above(label)) for label in {row["label"] for row in held}}
    best: dict[str, Row] = {}
    for row in sorted(held, key=lambda row: (-depth[row["label"]], -_score(row))):
        best.setdefault(row["key"], row)
    return list(best.values())


def _score(row: Row) -> float:
    if row["status"] in GIVEN:
        return 1.0
    return row["score"] if row["method"] == DEFAULT_METHOD else UNKNOWN_SCORE


def _shows_capital(spellings: dict[str, bool]) -> bool | None:
    """Say whether a word's mentions always have a capital, if there are any that tell."""
    if any(spelling == spelling.lower() for spelling in spellings):
        return False
    return True if any(spellings.values()) else None


def _is_name(term: Term) -> bool:
    """A seed may be typed in lower case, so it is judged by its spellings in the corpus."""
    seen = set(term.spellings) - {term.text, term.text.upper()} if term.is_given else set()
    return all(spelling != spelling.lower() for spelling in seen or [term.text])


def _mostly(answers: Iterable[bool | None]) -> bool | None:
    """Return the answer that most give, if they mostly agree."""
    known = [answer for answer in answers if answer is not None]
    return next((x for x in (True, False) if known.count(x) >= ONE_KIND * len(known) > 0), None)


def to_bytes(tagger: Tagger, *, with_encoder: bool = False) -> bytes:
    values, arrays = tagger.state()
    return packed(values | {"is_trained": not tagger.parses}, arrays, with_encoder=with_encoder)


def from_bytes(blob: bytes) -> Tagger:
    values, arrays = unpacked(blob)
    if not values["is_trained"]:
        return RuleTagger.from_state(values)
    from bootie.tagging.trained import TrainedTagger

    return TrainedTagger.from_state(values, arrays)


def packed(values: dict[str, Any], arrays: dict[str, np.ndarray], *, with_encoder: bool) -> bytes:
    text = json.dumps(values | {"format": FORMAT})
    named: dict[str, Any] = {"values": np.frombuffer(text.encode(), np.uint8)}
    file, save = io.BytesIO(), np.savez_compressed
    if with_encoder and "encoder" in values:
        from bootie.models.encoder import model_arrays

        Embeddings(values["encoder"], None).loaded()  # Refuses a model that has changed.
        own = model_arrays(values["encoder"]["encoder"])
        named |= {ENCODER + name: array for name, array in own.items()}
        save = np.savez  # Its weights hardly compress.
    save(file, **named, **arrays)
    return file.getvalue()


def unpacked(blob: bytes) -> State:
    with np.load(io.BytesIO(blob), allow_pickle=False) as file:
        arrays = dict(file)
    values = json.loads(arrays.pop("values").tobytes())
    if values["format"] > FORMAT:
        raise BootieError("This tagger was made by a later bootie.\nUpgrade, or train it again.")
    return values, arrays
