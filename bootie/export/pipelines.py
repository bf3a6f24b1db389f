"""The lexicon as patterns for spaCy's EntityRuler, and the tagger as a spaCy pipeline."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import spacy
from spacy.language import Language
from sqlite_utils import Database

from bootie.errors import count
from bootie.export.formats import Request
from bootie.export.tables import write_records
from bootie.results import Export
from bootie.store import aliases, connection, reports
from bootie.tagging import component
from bootie.tagging.stored import current_tagger, dictionary, to_bytes
from bootie.tagging.tagger import Term
from bootie.text.annotate import load_pipeline
from bootie.text.words import term_key

# spaCy makes a token of a line break, or of a second space.
ANY_SPACE = {"IS_SPACE": True, "OP": "?"}


def blank_pipeline(db: Database) -> Language:
    return spacy.blank(load_pipeline(connection.settings(db)["model"]).meta["lang"])


def write_patterns(request: Request) -> Export:
    nlp, terms = blank_pipeline(request.db), dictionary(request.db).terms
    names = aliases.canonical_names(request.db)
    records = [
        {
            "label": term.label,
            "pattern": pattern,
            "id": names.get(term_key(term.text), (0, term.text))[1],
        }
        for term in sorted(terms, key=lambda term: (term.label, term.text))
        for pattern in _patterns(nlp, term)
    ]
    write_records(request.path, records)

    left_out = []
    if patterns := reports.count_held(request.db, "pattern"):
        left_out.append(f"{count(patterns, 'pattern')}, of which a ruler has only the finds")
    held = reports.count_held(request.db, "term")
    if more := held - len(terms):
        left_out.append(f"{count(more, 'second label')}, as an entity has only one")
    return Export(f"{count(len(records), 'rule')} for {count(len(terms), 'term')}", left_out)


def _patterns(nlp: Language, term: Term) -> Iterator[list[dict[str, Any]]]:
    """Yield a pattern for each way that spaCy cuts the term, which depends on its case."""
    spellings = set(term.spellings)
    if not term.keeps_case:
        spellings |= {term.text.lower(), term.text.title(), term.text.capitalize()}
    spellings |= {text.replace(*marks) for text in spellings for marks in ("'’", "’'")}
    attribute = "ORTH" if term.keeps_case else "LOWER"
    cuts = {
        tuple((token.text if term.keeps_case else token.lower_, token.whitespace_) for token in doc)
        for doc in map(nlp.tokenizer, spellings)
    }
    for cut in sorted(cuts):
        yield [part for word, gap in cut for part in [{attribute: word}, *[ANY_SPACE] * len(gap)]]


def write_pipeline(request: Request) -> Export:
    nlp, tagger = blank_pipeline(request.db), current_tagger(request.db, request.untrained)
    nlp.add_pipe(component.NAME).from_bytes(to_bytes(tagger, with_encoder=True))  # type: ignore[attr-defined]
    needs = f"Needs bootie {version('bootie')} or later, installed from its source, not from PyPI."
    nlp.meta |= {"name": "bootie_tagger", "description": needs}
    nlp.to_disk(request.path)

    kind, left_out = "trained", []
    if tagger.parses:
        kind, model = "untrained", connection.settings(request.db)["model"]
        if not model.startswith("blank:"):
            left_out = [
                f'{model}, which must be installed beside it; "bootie train" ends that need'
            ]
    return Export(f"the {kind} tagger, with {count(len(tagger.labels), 'label')},", left_out)
