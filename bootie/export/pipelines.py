"""The lexicon as patterns for spaCy's EntityRuler."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import spacy
from spacy.language import Language
from sqlite_utils import Database

from bootie.errors import count
from bootie.export.formats import Request
from bootie.export.tables import write_records
from bootie.results import Export
from bootie.store import aliases, connection, reports
from bootie.tagging.stored import dictionary
from bootie.tagging.tagger import Term
from bootie.text.annotate import load_pipeline
from bootie.text.words import GLUED_ENDING, term_key

# spaCy makes a token of a line break, or of a second space.
ANY_SPACE = {"IS_SPACE": True, "OP": "?"}
ENDINGS = (".", "[1]")  # One of each kind of `GLUED_ENDING`.

type Cut = tuple[tuple[str, str], ...]  # Each token's text, and the space after it.


def blank_pipeline(db: Database) -> Language:
    return spacy.blank(load_pipeline(connection.settings(db)["model"]).meta["lang"])


def write_patterns(request: Request) -> Export:
    nlp, terms = blank_pipeline(request.db), dictionary(request.db).terms
    names = aliases.canonical_names(request.db)
    records, glued = [], defaultdict[tuple[str, bool, str], set[str]](set)
    for term in sorted(terms, key=lambda term: (term.label, term.text)):
        _, canonical = names.get(term_key(term.text), ("", ""))
        rules = [_pattern(cut, term) for cut in _cuts(nlp, term)]
        for *before, (last, _) in _cuts(nlp, term, ENDINGS):
            if before:
                rules.append([*_pattern(before, term), _with_ending([last], term.keeps_case)])
            else:
                glued[term.label, term.keeps_case, canonical].add(last)
        name = canonical or term.text
        records += [{"label": term.label, "pattern": each, "id": name} for each in rules]
    # A ruler tries each pattern's first regex on every token, so terms with no id share one.
    records += [
        {"label": label, "pattern": [_with_ending(words, keeps_case)]}
        | ({"id": id_} if id_ else {})
        for (label, keeps_case, id_), words in glued.items()
    ]
    write_records(request.path, records)

    left_out = []
    if patterns := reports.count_held(request.db, "pattern"):
        left_out.append(f"{count(patterns, 'pattern')}, of which a ruler has only the finds")
    held = reports.count_held(request.db, "term")
    if more := held - len(terms):
        left_out.append(f"{count(more, 'second label')}, as an entity has only one")
    return Export(f"{count(len(records), 'rule')} for {count(len(terms), 'term')}", left_out)


def _cuts(nlp: Language, term: Term, endings: Sequence[str] = ("",)) -> list[Cut]:
    """List the ways that spaCy cuts a term, which depend on its case.

    With `endings`, list those where one of them stays in the term's last token, and leave it off.
    """
    spellings = set(term.spellings)
    if not term.keeps_case:
        spellings |= {term.text.lower(), term.text.title(), term.text.capitalize()}
    spellings |= {text.replace(*marks) for text in spellings for marks in ("'’", "’'")}
    cuts = set()
    for text, ending in product(spellings, endings):
        tokens = [token for token in nlp.tokenizer(text + ending) if token.idx < len(text)]
        if not ending or tokens[-1].idx + len(tokens[-1]) > len(text):
            words = ((text[t.idx : t.idx + len(t)], t.whitespace_) for t in tokens)
            cuts.add(tuple((word if term.keeps_case else word.lower(), gap) for word, gap in words))
    return sorted(cuts)


def _pattern(cut: Iterable[tuple[str, str]], term: Term) -> list[dict[str, Any]]:
    attribute = "ORTH" if term.keeps_case else "LOWER"
    parts: list[dict[str, Any]] = []
    for word, gap in cut:
        parts += [{attribute: word}, *[ANY_SPACE] * len(gap)]
    return parts


def _with_ending(words: Iterable[str], keeps_case: bool) -> dict[str, Any]:
    either = "|".join(map(re.escape, sorted(words)))
    return {"TEXT" if keeps_case else "LOWER": {"REGEX": f"^(?:{either}){GLUED_ENDING}"}}
