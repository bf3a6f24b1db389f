"""Reading records from JSON, and finding their fields."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from bootie.corpus.opening import read_lines, read_text
from bootie.errors import BootieError

Records = Iterator[tuple[int, dict[str, Any]]]  # Each with its line, or its place in an array.

_VALUE = re.compile(r"\S")
_JSON = json.JSONDecoder(parse_constant=lambda _: None)


def read_json(path: Path, encoding: str, text_field: str) -> Records:
    """Read an array of records or strings, which may be in a wrapper, or one record or several."""
    text, values, at = read_text(path, encoding), [], 0
    try:
        while found := _VALUE.search(text, at):
            value, at = _JSON.raw_decode(text, found.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        raise BootieError(
            f"{path}, line {getattr(error, 'lineno', 1)}: not valid JSON "
            f'({getattr(error, "msg", error)}).\nWrite an array, as in [{{"text": "…"}}].'
        ) from error
    match values:
        case [list(items)]:
            values = items
        case [dict(wrapper)] if not field_name(wrapper, text_field):
            arrays = [
                v
                for v in wrapper.values()
                if isinstance(v, list) and v and isinstance(v[0], dict | str)
            ]
            values = arrays[0] if len(arrays) == 1 else values
    for number, value in enumerate(values, 1):
        yield number, value if isinstance(value, dict) else {text_field: value}


def read_json_lines(path: Path, encoding: str) -> Records:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            continue
        try:
            record = _JSON.decode(line)
        except (ValueError, RecursionError) as error:
            raise BootieError(
                f"{path}, line {number}: not valid JSON ({getattr(error, 'msg', error)}).\n"
                "Each line must be one whole JSON object."
            ) from error
        if not isinstance(record, dict):
            raise BootieError(
                f"{path}, line {number}: not a JSON object.\n"
                'Write one record a line, as in {"text": "…"}.'
            )
        yield number, record


def field_name(record: Iterable[str], wanted: str) -> str | None:
    """Find a field as it is spelled, or else in another case."""
    matches = [name for name in record if name.strip().casefold() == wanted.casefold()]
    return wanted if wanted in matches else next(iter(matches), None)


def field_value(record: dict[str, Any], wanted: str) -> Any:
    return record.get(field_name(record, wanted) or wanted)
