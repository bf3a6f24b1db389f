"""Gold as a spreadsheet holds it: a row for each span, beside its text."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bootie.corpus.formats import Reading
from bootie.corpus.records import Records, field_name, field_value
from bootie.errors import BootieError

_REMEDY = "Head the columns text, term and label; or text, start, end and label."


@dataclass
class _Text:
    line: int
    text: str
    by_offsets: list[dict[str, Any]] = field(default_factory=list)
    by_terms: list[tuple[int, int, str]] = field(default_factory=list)

    def take(self, row: dict[str, Any]) -> None:
        if not field_name(row, "label"):
            raise BootieError(f'there is no "label".\n{_REMEDY}')
        term, start, end, label = (
            (field_value(row, name) or "").strip() for name in ("term", "start", "end", "label")
        )
        if start or end:
            try:
                span = {"start": float(start), "end": float(end), "label": label}
            except ValueError:
                raise BootieError(
                    f'"{start}" and "{end}" are not both offsets.\n{_REMEDY}'
                ) from None
            self.by_offsets.append(span | ({"text": term} if term else {}))
        elif bool(label) != bool(term):
            raise BootieError(f'"{term or label}" needs both a term and a label.\n{_REMEDY}')
        elif term:
            self.by_terms += [(*place, label) for place in _places(term, self.text)]

    def spans(self) -> list[Any]:
        """A term is not meant where it is only part of a longer one."""

        def is_inside(start: int, end: int) -> bool:
            around = (high - low for low, high, _ in self.by_terms if low <= start and end <= high)
            return max(around) > end - start

        return [*self.by_offsets, *(span for span in self.by_terms if not is_inside(*span[:2]))]


def joined_rows(path: Path, rows: Records, reading: Reading) -> Records:
    """Give a record for each text. A row with no text belongs to the one above it."""
    texts: dict[str, _Text] = {}
    text = ""
    for line, row in rows:
        text = field_value(row, reading.text_field) or text
        try:
            texts.setdefault(_plain(text), _Text(line, text)).take(row)
        except BootieError as error:
            raise BootieError(f"{path}, line {line}: {error}") from None
    for each in texts.values():
        yield each.line, {reading.text_field: each.text, "spans": each.spans()}


def _places(term: str, text: str) -> list[tuple[int, int]]:
    whole = rf"(?<!\w){re.escape(_plain(term))}(?!\w)"
    if not (places := [found.span() for found in re.finditer(whole, _plain(text))]):
        raise BootieError(f'"{term}" is not in the text.\nCopy it from there, capitals and all.')
    return places


def _plain(text: str) -> str:
    return re.sub(r"\s", " ", text).replace("’", "'")
