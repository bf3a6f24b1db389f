"""Reading seeds: from text files, tables, spaCy pattern files or Python lists."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sqlite_utils import Database

from bootie.entries import ARROW, REGEX, REJECTED, SEED, WITHDRAWN, Entry, Kind
from bootie.errors import BootieError, quoted
from bootie.labels import FILE_NAME, SIDES
from bootie.patterns.notation import is_pattern, parse_pattern
from bootie.patterns.pair_notation import is_pair_pattern, parse_pair_pattern
from bootie.readers.documents import as_paths
from bootie.readers.files import (
    JSON_LINES,
    TABLES,
    Found,
    find_files,
    format_of,
    read_lines,
    uncompressed,
)
from bootie.readers.formats import Reading
from bootie.readers.records import field_name, field_value, first_row, read_json_lines, read_table
from bootie.store import reports
from bootie.text.words import GLUED_ENDING, term_key

FORMATS = (".txt", *TABLES, *JSON_LINES)
LONGEST_TERM = 50

logger = logging.getLogger(__name__)


class Seed(NamedTuple):
    entry: Entry
    canonical: str  # The id or name that its table gives it, if any.


def identify(text: str) -> tuple[Kind, str, str]:
    """Return the kind, key and tidy text of a term, a pattern, or two terms and a tab."""
    if text.lstrip().lower().startswith(REGEX):
        from bootie.patterns.expressions import tidy_expression

        return "pattern", tidy_expression(text), tidy_expression(text)
    if is_pattern(text):
        pattern = str(parse_pair_pattern(text) if is_pair_pattern(text) else parse_pattern(text))
        return "pattern", pattern, pattern
    if len(cells := re.split(r"\s*\t\s*", text.strip())) > 2:
        raise BootieError(
            f'"{" | ".join(cells)[:60]}" has {len(cells)} cells, and a pair has two.\n'
            "Keep one tab between the two terms, or name a table with a header *.tsv."
        )
    if len(cells) == 1:
        return _identify_term(text)
    return identify_pair(*map(_unquoted, cells))


def identify_in(db: Database, text: str) -> tuple[Kind, str, str]:
    """As `identify`, but a project may have it as an exact seed, or as a pair with an arrow."""
    kind, key, tidy = identify(text)
    if kind == "term" and key != tidy and reports.is_decided(db, tidy):
        return kind, tidy, tidy
    if reports.relations(db) and not reports.entries(db, kind, key):
        kind, key, tidy = identify(with_tab(text))
        if kind == "pair" and not reports.entries(db, kind, key):
            meant = reports.pairs_written_as(db, *tidy.split(ARROW, 1))
            return (kind, *meant[0]) if len(meant) == 1 else (kind, key, tidy)
    return kind, key, tidy


def _unquoted(cell: str) -> str:
    """A spreadsheet puts quotes round some cells, and then doubles those within."""
    return re.sub(r'^"(.+)"$', lambda quoted: quoted[1].replace('""', '"'), cell)


def identify_pair(head: str, tail: str) -> tuple[Kind, str, str]:
    (_, head_key, head), (_, tail_key, tail) = _identify_term(head), _identify_term(tail)
    # The first spaced arrow must be the one between the terms.
    return "pair", f"{head_key}\t{tail_key}", re.sub(" ?→ ?", "→", head) + ARROW + tail


def with_tab(text: str) -> str:
    """Take "A → B" or "A -> B" as a pair, since a tab is hard to type in a command."""
    return text if is_pattern(text) or "\t" in text else re.sub(" (→|->) ", "\t", text)


def _identify_term(text: str) -> tuple[Kind, str, str]:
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


def read_seeds(files: Iterable[Path], encoding: str) -> list[Seed]:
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
        first = first_row(path, reading.encoding, [reading.text_field])
    is_term = any(field_name(first, name) for name in ("term", "pattern", "tail"))
    return not is_term and field_name(first, reading.text_field) is not None


def seeds_from(lines_by_label: Mapping[str, Iterable[str]]) -> list[Entry]:
    return [
        _seed(line, label, f'the seeds for "{label}"')
        for label, lines in lines_by_label.items()
        for line in ([lines] if isinstance(lines, str) else lines)
    ]


def is_comment(line: str) -> bool:
    return not line.split()[0].strip("#")


def is_entry(line: str) -> bool:
    """Say whether a line of a list is more than a blank, a comment or the heading of some pairs."""
    is_header = "\t" in line and tuple(line.casefold().split()) == SIDES
    return bool(term_key(line)) and not is_comment(line) and not is_header


def _read_file(path: Path, encoding: str) -> Iterator[Seed]:
    if format_of(path) in TABLES:
        records = _read_table(path, encoding)
    elif format_of(path) in JSON_LINES:
        records = read_json_lines(path, encoding)
    else:
        label = uncompressed(path).stem
        for number, line in enumerate(read_lines(path, encoding), 1):
            if is_entry(line):
                yield Seed(_seed(line, label, f"{path}, line {number}"), "")
        return
    rows = list(records)
    has_names = not _numbers_rows([cell(record, "id") for _, record in rows])
    for number, record in rows:
        match field_value(record, "pattern"):
            case [*_, {"LOWER": {"REGEX": str(regex)}} | {"TEXT": {"REGEX": str(regex)}}] if (
                regex.endswith(GLUED_ENDING)
            ):
                continue  # One of bootie's own rules, which only repeats a term.
        origin = f"{path}, line {number}"
        label = cell(record, "label")
        text = cell(record, "term") or _spacy_phrase(field_value(record, "pattern"), origin)
        cells = [text] if text else [cell(record, side) for side in SIDES]
        if not label or not all(cells):
            raise BootieError(f"{origin}: a term or its label is missing.\nFill it in.")
        seed, status = _seed("\t".join(cells), label, origin), listed_status(record)
        if status != WITHDRAWN:
            seed = seed._replace(status=REJECTED) if status == REJECTED else seed
            yield Seed(seed, cell(record, "canonical") or cell(record, "id") * has_names)


def listed_status(record: dict[str, Any]) -> str:
    """Return a row's status if bootie listed it. In another table it may be a drug's or a law's."""
    is_ours = field_name(record, "iteration") and field_name(record, "score")
    return cell(record, "status").lower() if is_ours else ""


def _numbers_rows(ids: list[str]) -> bool:
    """Say whether some ids only count their rows, of which a few may have been deleted.

    >>> [_numbers_rows(ids.split()) for ids in ("1 2 4", "8 7 9", "1 1 2", "7157 672", "Q1 Q2")]
    [True, True, False, False, False]
    """
    numbers = {int(float(id_)) for id_ in ids if re.fullmatch(r"\d{1,9}(\.0+)?", id_)}
    if not numbers or len(numbers) < len(ids):
        return False
    return max(numbers) <= 3 * len(ids) or 0 < max(numbers) - min(numbers) < 2 * len(ids)


def cell(record: dict[str, Any], name: str) -> str:
    """Return a field as one line, less the guard that bootie's tables put before a formula."""
    value = field_value(record, name)
    return re.sub(r"^'(?=[=+@-])", "", " ".join(str("" if value is None else value).split()))


def _read_table(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    remedy = (
        "Head the columns term and label; head, tail and label; or text and label. "
        "Or save a list as LABEL.txt."
    )
    if first := first_row(path, encoding, list(SIDES)):
        named = {} if field_name(first, "label") else {"label": uncompressed(path).stem}
        return ((line, row | named) for line, row in read_table(path, encoding, SIDES, remedy))
    return read_table(path, encoding, ["term", "label"], remedy)


def _spacy_phrase(pattern: Any, origin: str) -> str:
    """Turn an entity ruler's pattern into the term that it matches."""
    if not isinstance(pattern, list):
        return " ".join(str(pattern or "").split())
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
    # "! [X] said" is a pattern that begins with an exclamation mark.
    negated = text.startswith("!") and not (is_pattern(text) and text[1].isspace())
    try:
        kind, key, text = identify(text[1:] if negated else text)
    except BootieError as error:
        raise BootieError(f"{origin}: {error}") from None
    label = unicodedata.normalize("NFC", label)
    return Entry(kind, key, text, label, REJECTED if negated else SEED, origin)


class SeedFiles(NamedTuple):
    seeds: list[Entry]
    files: list[Path]
    label_files: list[Path]
    labelled_files: list[Path]  # Those of the files that hold documents.
    named: list[Seed]  # Those that came with a canonical name.


def read_seed_files(given: Any, reading: Reading) -> SeedFiles:
    """Read files and folders of seeds, or take lines by label."""
    if isinstance(given, Mapping):
        return SeedFiles(seeds_from(given), [], [], [], [])
    found = seed_files(as_paths(given))
    if others := [p.name for p in found.skipped if p.name != FILE_NAME and p.name[0] != "."]:
        logger.warning(f"Skipped {quoted(others)} among the seeds: name seed files *.txt.")
    beside = {path.with_name(FILE_NAME) for path in found.files}
    label_files = sorted(path for path in beside if path.exists())
    files = [path for path in found.files if path.name != FILE_NAME]
    labelled = [path for path in files if holds_documents(path, reading)]
    read = read_seeds([path for path in files if path not in labelled], reading.encoding)
    seeds = [seed.entry for seed in read]
    if given and not seeds and not labelled and (files or not label_files):
        raise BootieError(
            f"There are no seeds in {', '.join(map(str, as_paths(given)))}.\n"
            'Write one term, or one pattern such as "[X] was hired", on each line.'
        )
    return SeedFiles(seeds, files, label_files, labelled, [seed for seed in read if seed.canonical])
