"""The tagger as a folder that spaCy can load."""

from importlib.metadata import version

from bootie.actions.tag import current_tagger
from bootie.errors import count
from bootie.export.formats import Request
from bootie.export.language import blank_pipeline
from bootie.results import Export
from bootie.store import connection
from bootie.tagging import component
from bootie.tagging.tagger import to_bytes


def write_pipeline(request: Request) -> Export:
    nlp, tagger = blank_pipeline(request.db), current_tagger(request.db, request.untrained)
    nlp.add_pipe(component.NAME).from_bytes(to_bytes(tagger))  # type: ignore[attr-defined]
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
