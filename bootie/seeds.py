"""Reading seeds: from text files, tables, spaCy pattern files or Python lists."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from bootie.corpus.documents import Reading
from bootie.corpus.files import (
    JSON_LINES,
    TABLES,
    Found,
    field_name,
    find_files,
    format_of,
    read_json_lines,
    read_lines,
    read_table,
    uncompressed,
)
from bootie.corpus.text import term_key
from bootie.entries import REJECTED, SEED, WITHDRAWN, Entry, Kind
from bootie.errors import BootieError
from bootie.patterns.notation import is_pattern, parse_pattern

FORMATS = (".txt", *TABLES, *JSON_LINES)
LONGEST_TERM = 50

logger = logging.getLogger(__name__)


def identify(text: str) -> tuple[Kind, str, str]:
    """Return the kind, key and tidy text of a term or pattern."""
    if is_pattern(text):
        pattern = str(parse_pattern(text))
        return "pattern", pattern, pattern
    key = term_key(text)
    if not key:
        raise BootieError('The term is empty.\nGive a term, or a pattern such as "[X] was hired".')
    if key.count(" ") >= LONGEST_TERM:
        raise BootieError(
            f'"{text[:40]}…" is longer than {LONGEST_TERM} words and marks.\nPut one term a line.'
        )
    return "term", key, " ".join(text.split())


def seed_files(paths: Iterable[Path]) -> Found:
    found = []
    for path in paths:
        under_seeds = "seeds" / path
        found.append(under_seeds if not path.exists() and under_seeds.exists() else path)
    return find_files(found, FORMATS, "--seeds")


def read_seeds(files: Iterable[Path], encoding: str) -> list[Entry]:
    seeds = []
    for path in files:
        found = list(_read_file(path, encoding))
        if not found:
            logger.warning(f"Skipped {path}, which has no seeds.")
        seeds += found
    return seeds


def holds_documents(path: Path, reading: Reading) -> bool:
    """Say whether a seed file's records are labelled texts, and not terms."""
    first: dict[str, Any] = {}
    if format_of(path) in JSON_LINES:
        _, first = next(read_json_lines(path, reading.encoding), (0, {}))
    elif format_of(path) in TABLES:
        with suppress(BootieError):
            _, first = next(read_table(path, reading.encoding, [reading.text_field], ""), (0, {}))
    is_term = field_name(first, "term") or field_name(first, "pattern")
    return not is_term and field_name(first, reading.text_field) is not None


def seeds_from(lines_by_label: Mapping[str, Iterable[str]]) -> list[Entry]:
    return [
        _seed(line, label, f'the seeds for "{label}"')
        for label, lines in lines_by_label.items()
        for line in ([lines] if isinstance(lines, str) else lines)
    ]


def is_comment(line: str) -> bool:
    return not line.split()[0].strip("#")


def _read_file(path: Path, encoding: str) -> Iterator[Entry]:
    if format_of(path) in TABLES:
        remedy = "Head the columns term and label, or text and label; or save a list as LABEL.txt."
        records = read_table(path, encoding, ["term", "label"], remedy)
    elif format_of(path) in JSON_LINES:
        records = read_json_lines(path, encoding)
    else:
        label = uncompressed(path).stem
        for number, line in enumerate(read_lines(path, encoding), 1):
            if term_key(line) and not is_comment(line):
                yield _seed(line, label, f"{path}, line {number}")
        return
    for number, record in records:
        origin = f"{path}, line {number}"
        label = str(_field(record, "label") or "").strip()
        text = _field(record, "term") or _spacy_phrase(_field(record, "pattern"), origin)
        if not label or not str(text).strip():
            raise BootieError(f"{origin}: the term or its label is missing.\nFill in both.")
        # A table may be bootie's own output, with statuses, and a guard before formulas.
        seed = _seed(re.sub(r"^'(?=[=+@-])", "", str(text)), label, origin)
        status = str(_field(record, "status")).strip().lower()
        if status != WITHDRAWN:
            yield seed._replace(status=REJECTED) if status == REJECTED else seed


def _field(record: dict[str, Any], wanted: str) -> Any:
    return record.get(field_name(record, wanted) or wanted)


def _spacy_phrase(pattern: Any, origin: str) -> str:
    """Turn an entity ruler's pattern into the term that it matches."""
    if not isinstance(pattern, list):
        return str(pattern or "")
    words = []
    for token in pattern:
        match list(token.items()) if isinstance(token, dict) else None:
            case [("IS_SPACE", True), *_]:
                continue
            case [(attribute, str(word))] if attribute.upper() in ("LOWER", "TEXT", "ORTH"):
                words.append(word)
            case _:
                raise BootieError(
                    f"{origin}: {token} is not a fixed word.\n"
                    "Keep only the patterns that are made of LOWER, TEXT or ORTH strings."
                )
    return " ".join(words).replace(" n't", "n't")


def _seed(line: str, label: str, origin: str) -> Entry:
    text = line.strip()
    if "\t" in text:
        raise BootieError(
            f"{origin}: a tab makes this a pair, and relations are not supported.\n"
            "Put one term on a line, or name a table of terms and labels *.tsv."
        )
    # "! [X] said" is a pattern that begins with an exclamation mark.
    negated = text.startswith("!") and not (is_pattern(text) and text[1].isspace())
    try:
        kind, key, text = identify(text[1:] if negated else text)
    except BootieError as error:
        raise BootieError(f"{origin}: {error}") from None
    label = unicodedata.normalize("NFC", label)
    return Entry(kind, key, text, label, REJECTED if negated else SEED, origin)
