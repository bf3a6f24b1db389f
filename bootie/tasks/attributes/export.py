"""The values of a project of attributes."""

import json
from collections import defaultdict
from typing import Any

from bootie.errors import BootieError, count
from bootie.export.formats import Request
from bootie.export.tables import write_records, write_rows
from bootie.readers.records import field_name
from bootie.results import ATTRIBUTE_COLUMNS, Export
from bootie.store import attributes, log, texts


def write_table(request: Request) -> Export:
    rows = _rows(request)
    write_rows(request.path, rows, ATTRIBUTE_COLUMNS)
    return Export(count(len(rows), "value"), [])


def write_articles(request: Request) -> Export:
    """Write each article with its given and filled values together, and name those it gained."""
    filled: dict[str, dict[str, str]] = defaultdict(dict)
    classes, records = attributes.classes(request.db), []
    for row in _rows(request):
        filled[row["document"]][row["name"]] = row["value"]
    for _, id_, text, _, fields in sorted(texts.by_content(request.db), key=lambda row: row[1]):
        meta = json.loads(fields)
        given = meta.pop(field_name(meta, "attributes"), None) or {}
        infobox = meta.pop(field_name(meta, "infobox"), None) or classes.get(id_, [""])[0] or None
        # A value that was given since one was accepted is the later word.
        gained = {
            name: value for name, value in filled[id_].items() if given.get(name) in (None, "")
        }
        added = {"infobox": infobox, "attributes": given | gained, "filled": list(gained)}
        records.append({"id": id_, "text": text} | meta | added)
    write_records(request.path, records)
    return Export(count(len(records), "article"), [])


def _rows(request: Request) -> list[dict[str, Any]]:
    if not log.last_iteration(request.db):
        raise BootieError('Nothing has been filled in yet.\nRun "bootie iterate" first.')
    return attributes.rows(request.db)
