"""Turning the project's terms and patterns into a tagger."""

from collections import defaultdict
from collections.abc import Iterable

from sqlite_utils import Database

from bootie.coupling import Coupling
from bootie.entries import GIVEN, HELD, REJECTED
from bootie.errors import no_terms
from bootie.loop.methods import DEFAULT_METHOD
from bootie.store import connection, reports
from bootie.store.reports import Row
from bootie.tagging.dictionary import Dictionary, Term
from bootie.tagging.rules import Rule, RuleTagger
from bootie.tasks.terms import ONE_KIND

# Only the default method's scores are probabilities.
UNKNOWN_SCORE = 0.5


def rule_tagger(db: Database) -> RuleTagger:
    rows, found = reports.scored_standing(db), dictionary(db)
    labels = sorted({row["label"] for row in rows if row["status"] in HELD})
    if not labels:
        raise no_terms(bool(reports.relations(db)))
    rules = [
        Rule(row["text"], row["label"], _score(row), row["status"] in GIVEN)
        for row in _narrowest(rows, "pattern", connection.coupling(db))
    ]
    takes_names = {
        label: _mostly(_is_name(term) for term in found.terms if term.label == label)
        for label in labels
    }
    return RuleTagger(connection.settings(db)["model"], takes_names, found, rules)


def dictionary(db: Database) -> Dictionary:
    rows, coupling = reports.scored_standing(db), connection.coupling(db)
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
    return Dictionary(terms, rejections(db))


def rejections(db: Database) -> list[tuple[str, str]]:
    """List each rejected term with each label that it is barred from."""
    coupling = connection.coupling(db)
    return [
        (row["text"], label)
        for row in reports.scored_standing(db)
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
