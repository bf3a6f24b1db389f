"""The labels of a project of topics or senses."""

from collections import defaultdict
from typing import Any

from bootie.entries import held_labels
from bootie.errors import BootieError, count
from bootie.export.formats import Request
from bootie.export.tables import write_records, write_rows
from bootie.results import Export
from bootie.store import labellings, log, texts

COLUMNS = ("document", "label", "iteration", "score", "start_char", "end_char")


def write_table(request: Request) -> Export:
    rows = _rows(request)
    write_rows(request.path, rows, COLUMNS)
    return Export(count(len(rows), "label"), [])


def write_json_lines(request: Request) -> Export:
    """Write records that bootie can take again, as seeds or as gold."""
    text_of = dict(texts.all_documents(request.db))
    records = [
        {"id": row["document"], "text": text_of[row["document"]]}
        | {"label": row["label"], "score": row["score"]}
        | (
            {}
            if row["start_char"] is None
            else {"start": row["start_char"], "end": row["end_char"]}
        )
        for row in _rows(request)
    ]
    write_records(request.path, records)
    return Export(count(len(records), "labelled record"), [])


def write_docbin(request: Request) -> Export:
    """Write `doc.cats` for spaCy's text categoriser. Senses are summed up for each document."""
    from spacy.tokens import DocBin

    from bootie.export.pipelines import blank_pipeline
    from bootie.export.training_data import dev_documents, draw

    totals: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in (rows := _rows(request)):
        totals[row["document"]][row["label"]] += row["score"]
    labels, nlp = sorted({row["label"] for row in rows}), blank_pipeline(request.db)
    is_alone = len(held_labels(log.entries(request.db))) == 1
    in_dev = dev_documents(request) if request.dev else set()
    parts = {path: DocBin([], store_user_data=True) for path in (request.path, request.dev) if path}
    for id_, text in texts.all_documents(request.db):
        # What a lone label was not given to is an example too.
        if (scores := totals.get(id_, {})) or is_alone:
            doc = nlp.tokenizer(text)
            doc.user_data["id"] = id_
            best = max(scores, key=scores.__getitem__, default=None)
            doc.cats = {label: float(label == best) for label in labels}
            parts[request.dev if request.dev and draw(text) in in_dev else request.path].add(doc)
    for path, docbin in parts.items():
        docbin.to_disk(path)
    return Export(" and ".join(count(len(docbin), "document") for docbin in parts.values()), [])


def _rows(request: Request) -> list[dict[str, Any]]:
    if not (rows := labellings.rows(request.db)):
        raise BootieError('No document has a label yet.\nRun "bootie iterate" first.')
    return rows
