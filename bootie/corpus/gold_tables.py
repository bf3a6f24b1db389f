"""Gold as a spreadsheet holds it: a row for each span, beside its text."""

import re
from pathlib import Path
from typing import Any

from bootie.corpus.formats import Reading
from bootie.corpus.records import Records, field_name, field_value
from bootie.errors import BootieError

_REMEDY = "Head the columns text, term and label; or text, start, end and label."


def joined_rows(path: Path, rows: Records, reading: Reading) -> Records:
    """Give a record for each text. A row with no text belongs to the one above it."""
    records: dict[str, tuple[int, dict[str, Any]]] = {}
    text = ""
    for line, row in rows:
        text = field_value(row, reading.text_field) or text
        new: dict[str, Any] = {reading.text_field: text, "spans": []}
        _, record = records.setdefault(_plain(text), (line, new))
        try:
            record["spans"] += _spans(row, text)
        except BootieError as error:
            raise BootieError(f"{path}, line {line}: {error}") from None
    for line, record in records.values():
        yield line, record | {"spans": _outermost(record["spans"])}


def _outermost(spans: list[Any]) -> list[Any]:
    """A term is not meant where it is only part of a longer one."""
    places = [span[:2] for span in spans if isinstance(span, list)]

    def is_inside(start: int, end: int) -> bool:
        return any(
            low <= start and end <= high and high - low > end - start for low, high in places
        )

    return [span for span in spans if not (isinstance(span, list) and is_inside(*span[:2]))]


def _spans(row: dict[str, Any], text: str) -> list[Any]:
    if not field_name(row, "label"):
        raise BootieError(f'there is no "label".\n{_REMEDY}')
    term, start, end, label = (
        (field_value(row, name) or "").strip() for name in ("term", "start", "end", "label")
    )
    if start or end:
        try:
            span = {"start": float(start), "end": float(end), "label": label}
            return [span | ({"text": term} if term else {})]
        except ValueError:
            raise BootieError(f'"{start}" and "{end}" are not both offsets.\n{_REMEDY}') from None
    if bool(label) != bool(term):
        raise BootieError(f'"{term or label}" needs both a term and a label.\n{_REMEDY}')
    return [[*place, label] for place in _places(term, text)] if term else []


def _places(term: str, text: str) -> list[tuple[int, int]]:
    whole = rf"(?<!\w){re.escape(_plain(term))}(?!\w)"
    if not (places := [found.span() for found in re.finditer(whole, _plain(text))]):
        raise BootieError(f'"{term}" is not in the text.\nCopy it from there, capitals and all.')
    return places


def _plain(text: str) -> str:
    return re.sub(r"\s", " ", text).replace("’", "'")
