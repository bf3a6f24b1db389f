"""Reading labelled text (JSON, a table, CoNLL or a spaCy DocBin) in the project's own labels."""

import json
import logging
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, Self

from bootie.errors import BootieError, count, quoted
from bootie.labels import label_key
from bootie.readers.documents import as_paths, document_from
from bootie.readers.files import JSON_LINES, TABLES, find_files, format_of, read_lines
from bootie.readers.formats import Reading, read_records
from bootie.readers.records import Records, field_name, field_value, first_row
from bootie.text.words import TOKEN

CONLL = (".conll", ".iob", ".iob2", ".bio", ".txt", ".tsv")
FORMATS = (*JSON_LINES, ".json", *TABLES, ".spacy", *CONLL)
SPAN_FIELDS = ("spans", "entities", "ents", "labels", "label")

_TAG = re.compile(r"O|([BILUES])-(.+)", re.IGNORECASE)
# A CoNLL file has lost its spacing, and a tagger should see text as it is usually written.
_CLOSES = re.compile(r"[,.;:!?)\]%]|n't|['’](s|d|m|re|ve|ll)", re.IGNORECASE)
_OPENS = ("(", "[", "$")
_EXAMPLE = 'Write each as in "spans": [{"start": 0, "end": 12, "label": "people"}].'
_REMEDY = "Head the columns text, term and label; or text, start, end and label."

logger = logging.getLogger(__name__)


class GoldSpan(NamedTuple):
    start: int
    end: int
    label: str


class GoldRelation(NamedTuple):
    head: tuple[int, int]  # A start and an end.
    tail: tuple[int, int]
    label: str


class Gold(NamedTuple):
    """One document."""

    text: str
    spans: list[GoldSpan]
    unknown: list[tuple[int, int]]  # Stretches that were left unlabelled.
    relations: Sequence[GoldRelation] = ()

    def to_json(self) -> str:
        """Its relations are left out."""
        return json.dumps(self[:3])

    @classmethod
    def from_json(cls, stored: str) -> Self:
        text, spans, unknown = json.loads(stored)
        return cls(text, [GoldSpan(*span) for span in spans], [(a, b) for a, b in unknown])


def read_gold(path: Path, reading: Reading, with_relations: bool) -> Iterator[Gold]:
    kind = format_of(path)
    if kind == ".spacy":
        return _read_docbin(path)
    # CoNLL is often saved as .tsv too.
    is_table = kind in TABLES and (
        kind != ".tsv" or first_row(path, reading.encoding, [reading.text_field, "label"])
    )
    if not is_table and kind not in (*JSON_LINES, ".json"):
        return _read_conll(path, reading)
    unit, records = read_records(path, reading)
    records = joined_rows(path, records, reading) if is_table else records
    return _from_records(path, unit, records, reading, with_relations)


def _from_records(
    path: Path, unit: str, records: Records, reading: Reading, with_relations: bool
) -> Iterator[Gold]:
    has_field = Counter[bool]()
    for line, record in records:
        if record.get("answer") in ("reject", "ignore"):  # As Prodigy marks what is not gold.
            continue
        try:
            text = document_from(dict(record), reading, "", "").text
            field = next(filter(None, (field_name(record, name) for name in SPAN_FIELDS)), "")
            listed = record.get(field) or []
            if not isinstance(listed, list):
                raise BootieError(f'"{field}" is not a list of spans.\n{_EXAMPLE}')
            has_field[bool(field)] += 1
            spans = [_span(given, text) for given in listed]
            relations = field_value(record, "relations") or []
            yield Gold(
                text,
                sorted(set(spans)),
                [],
                _relations(relations, spans, text) if with_relations else (),
            )
        except BootieError as error:
            raise BootieError(f"{path}, {unit} {line}: {error}") from None
    if has_field[True] and has_field[False]:
        without = count(has_field[False], "record")
        logger.warning(f'{path}: took {without} without "spans" as having no mentions.')


def _span(given: Any, text: str) -> GoldSpan:
    fields = given
    if isinstance(given, dict):
        fields = [given.get(field_name(given, name)) for name in GoldSpan._fields]
    match fields:
        case [int() | float() as first, int() | float() as last, str(label)] if (
            label.strip() and first % 1 == last % 1 == 0
        ):
            start, end = int(first), int(last)
            words = text[start:end]
        case _:
            raise BootieError(f"{given} is not a span.\n{_EXAMPLE}")
    said = given.get("text", words) if isinstance(given, dict) else words
    if not 0 <= start < end <= len(text) or not words.strip() or said != words:
        raise BootieError(
            f"{given} does not fit the text, which has {len(text):,} characters and "
            f'"{words[:60]}" there.\nCount characters from 0, and end after the last one.'
        )
    start += len(words) - len(words.lstrip())
    return GoldSpan(start, start + len(words.strip()), label.strip())


def _relations(listed: Any, spans: list[GoldSpan], text: str) -> list[GoldRelation]:
    """Read relations whose ends index the spans, or, as Prodigy writes them, are spans."""
    found = []
    for given in listed if isinstance(listed, list) else [listed]:
        match {key.lower(): v for key, v in given.items()} if isinstance(given, dict) else None:
            case {"head_span": dict(head), "child_span": dict(tail), "label": str(label)}:
                ends = _span(head, text), _span(tail, text)
            case {"head": int(head), "tail": int(tail), "label": str(label)} if (
                0 <= min(head, tail) <= max(head, tail) < len(spans)
            ):
                ends = spans[head], spans[tail]
            case _:
                raise BootieError(
                    f"{given} is not a relation between two of the {len(spans):,} spans.\n"
                    'Count the spans from 0, as in {"head": 0, "tail": 1, "label": "works for"}.'
                )
        found.append(GoldRelation(ends[0][:2], ends[1][:2], label.strip()))
    return found


def _read_docbin(path: Path) -> Iterator[Gold]:
    from bootie.readers.docbin import read_docbin

    for doc in read_docbin(path):
        spans = doc.ents or doc.spans.get("sc", ())
        missing = [] if "sc" in doc.spans else [token for token in doc if not token.ent_iob]
        yield Gold(
            doc.text,
            sorted(GoldSpan(span.start_char, span.end_char, span.label_) for span in spans),
            [(token.idx, token.idx + len(token)) for token in missing],
        )


def _read_conll(path: Path, reading: Reading) -> Iterator[Gold]:
    """Read a token and its tag from each line. Without -DOCSTART- lines, each sentence is apart."""
    rows = [_cells(line) for line in read_lines(path, reading.encoding)]
    tagged = [row for row in rows if len(row) > 1 and row[0] != "-DOCSTART-" and row[0][:1] != "#"]
    if tagged and all(len(row) > 2 and row[0].isdigit() for row in tagged):
        for row in tagged:
            del row[0]  # The token's number.
    has_documents = any(row[:1] == ["-DOCSTART-"] for row in rows)

    def is_break(numbered: tuple[int, list[str]]) -> bool:
        return numbered[1][:1] == (["-DOCSTART-"] if has_documents else [])

    for at_break, lines in groupby(enumerate(rows, 1), is_break):
        if not at_break and (document := _conll_document(path, lines)).text:
            yield document


def _cells(line: str) -> list[str]:
    """Where tabs separate the cells, a label may have a space and a token may be one."""
    if "\t" in line.rstrip() and not line.startswith("-DOCSTART-"):
        return [cell.strip() for cell in line.rstrip().split("\t")]
    return line.split()


def _conll_document(path: Path, lines: Iterator[tuple[int, list[str]]]) -> Gold:
    text, gap, is_open = "", "", False
    spans: list[GoldSpan] = []
    for number, row in lines:
        tag = _TAG.fullmatch(row[-1]) if len(row) > 1 else None
        if not row or (tag is None and row[0].startswith("#")):
            gap, is_open = "\n\n" if text else "", False
            continue
        if tag is None:
            raise BootieError(
                f'{path}, line {number}: "{" ".join(row)[:60]}" is not a token and its tag.\n'
                "In CoNLL a line ends with O, B-LABEL or the like. Name JSON Lines *.jsonl and a "
                "DocBin *.spacy."
            )
        if not row[0]:
            continue
        text += "" if gap == " " and _CLOSES.fullmatch(row[0]) else gap
        position, label, start = (tag[1] or "O").upper(), tag[2], len(text)
        text += row[0]
        if position in "ILE" and is_open and spans[-1].label == label:
            start = spans.pop().start
        if label:
            spans.append(GoldSpan(start, len(text), label))
        gap, is_open = "" if row[0] in _OPENS else " ", position in "BI"
    return Gold(text, spans, [])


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
            texts.setdefault(_heading(text), _Text(line, text)).take(row)
        except BootieError as error:
            raise BootieError(f"{path}, line {line}: {error}") from None
    for each in texts.values():
        yield each.line, {reading.text_field: each.text, "spans": each.spans()}


def _places(term: str, text: str) -> list[tuple[int, int]]:
    whole = rf"(?<!\w){re.escape(_heading(term))}(?!\w)"
    if not (places := [found.span() for found in re.finditer(whole, _heading(text))]):
        raise BootieError(f'"{term}" is not in the text.\nCopy it from there, capitals and all.')
    return places


def _heading(text: str) -> str:
    return re.sub(r"\s", " ", text).replace("’", "'")


def gold_documents(
    given: Any,
    reading: Reading,
    labels: Collection[str],
    rename: Mapping[str, str],
    with_relations: bool = False,
) -> list[Gold]:
    """Read the files and folders in `given`. A list may also hold documents that are ready."""
    ready = [each for each in given if isinstance(each, Gold)] if isinstance(given, list) else []
    paths = as_paths([each for each in given if not isinstance(each, Gold)] if ready else given)
    listed = find_files(paths, FORMATS, "bootie")
    if skipped := [path.name for path in listed.skipped if path.name[0] != "."]:
        logger.warning(f"Skipped {quoted(skipped)} among the gold; to read one, name it itself.")
    documents = ready + [
        document for path in listed.files for document in read_gold(path, reading, with_relations)
    ]
    found = labels_of(documents)
    if not found and not (with_relations and any(each.relations for each in documents)):
        raise BootieError(
            f"There are no labelled spans in {', '.join(map(str, paths)) or '--gold'}.\n"
            'Give JSON Lines with "text" and "spans", a CoNLL file or a DocBin.'
        )
    _check_edges(documents)
    found = sorted({*found, *(r.label for document in documents for r in document.relations)})
    own = own_labels(found, labels, rename)
    return [
        document._replace(
            spans=[span._replace(label=own[span.label]) for span in document.spans],
            relations=[each._replace(label=own[each.label]) for each in document.relations],
        )
        for document in documents
    ]


def own_labels(
    found: list[str], labels: Collection[str], rename: Mapping[str, str]
) -> dict[str, str]:
    """Map each gold label to the project's, if it differs only in case or "_" or is renamed."""
    renamed = {label_key(old): new for old, new in rename.items()}
    if unknown := [old for old in rename if label_key(old) not in map(label_key, found)]:
        raise BootieError(
            f"The gold has no label {quoted(unknown)}; it has {quoted(found, 20)}.\n"
            "Put the gold's label first, as in --rename PER=people."
        )
    names = {label: renamed.get(label_key(label), label) for label in found}
    spelling = {label_key(label): label for label in (*names.values(), *labels)}
    return {label: spelling[label_key(name)] for label, name in names.items()}


def labels_of(documents: list[Gold]) -> list[str]:
    return sorted({span.label for document in documents for span in document.spans})


def no_shared_label(gold: Collection[str], own: Collection[str]) -> BootieError:
    return BootieError(
        f"The gold's labels are {quoted(sorted(gold), 20)}, and the project's are "
        f"{quoted(sorted(own), 20)}.\n"
        f'Say which are the same, as in --rename "{min(gold)}={min(own)}".'
    )


def _check_edges(documents: list[Gold]) -> None:
    """Spans that cut words are rare in true gold, and common if offsets are counted another way."""
    cutting = []
    for text, spans, *_ in documents:
        edges = {edge for token in TOKEN.finditer(text) for edge in token.span()} if spans else ()
        cutting += [text[start:end] for start, end, _ in spans if not {start, end}.issubset(edges)]
    found = f"Words are cut by {count(len(cutting), 'gold span')}: {quoted(cutting, 3)}."
    if 2 * len(cutting) > sum(len(document.spans) for document in documents):
        raise BootieError(f"{found}\nCount characters from 0, and end each after its last one.")
    if cutting:
        logger.warning(f"{found} The tagger can neither learn nor find such spans.")
