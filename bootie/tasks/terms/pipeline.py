"""Exporting the taggers for terms and for relations as a spaCy pipeline."""

from importlib.metadata import version

from bootie.errors import count
from bootie.export.formats import Request
from bootie.export.pipelines import blank_pipeline
from bootie.results import Export
from bootie.store import connection
from bootie.tagging import component
from bootie.tagging.stored import to_bytes
from bootie.tasks.base import spec_of
from bootie.tasks.relations import component as for_relations
from bootie.tasks.terms.task import TermsTask


def write_pipeline(request: Request) -> Export:
    db, nlp = request.db, blank_pipeline(request.db)
    terms, relations = TermsTask(spec_of(db), db).taggers(request.untrained)
    parts, left_out = [], []
    if terms:
        nlp.add_pipe(component.NAME).from_bytes(to_bytes(terms, with_encoder=True))  # type: ignore[attr-defined]
        kind = "untrained" if terms.parses else "accurate" if terms.reads else "fast"
        parts.append(f"the {kind} tagger, with {count(len(terms.labels), 'label')},")
    if relations:
        nlp.add_pipe(for_relations.NAME).from_bytes(relations.to_bytes(with_models=True))  # type: ignore[attr-defined]
        parts.append(f"a tagger for {count(len(relations.labels), 'relation')}")
    needs = f"Needs bootie {version('bootie')} or later, installed from its source, not from PyPI."
    nlp.meta |= {"name": "bootie_tagger", "description": needs}
    nlp.to_disk(request.path)

    model = connection.settings(db)["model"]
    if (relations or (terms and terms.parses)) and not model.startswith("blank:"):
        remedy = "" if relations else '; "bootie train" ends that need'
        left_out = [f"{model}, which must be installed beside it{remedy}"]
    return Export(" and ".join(parts), left_out)
