"""Terms and pairs as tables, as a graph, or as seeds for another project."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from bootie.entries import ARROW, HELD, REJECTED, SEED, WITHDRAWN, Entry
from bootie.errors import BootieError, count, quoted
from bootie.export.formats import Request
from bootie.labels import FILE_NAME, SIDES, Declarations
from bootie.results import PAIR_COLUMNS, TERM_COLUMNS, Export
from bootie.safe_text import harmless, write_csv
from bootie.seeds import is_comment, seeds_from
from bootie.store import aliases, connection, log, reports


def write_table(request: Request) -> Export:
    if reports.relations(request.db):
        return _write_pair_table(request)
    rows = _held_terms(request)
    write_rows(request.path, rows, TERM_COLUMNS)
    return _terms_only(request, rows)


def write_json_lines(request: Request) -> Export:
    if reports.relations(request.db):
        return _write_pair_lines(request)
    rows = _held_terms(request)
    write_records(request.path, rows)
    return _terms_only(request, rows)


def write_rows(path: Path, rows: list[dict[str, Any]], columns: Sequence[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, rows, columns)


def write_records(path: Path, records: list[dict[str, Any]]) -> None:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def write_seeds(request: Request) -> Export:
    standing = [entry for entry in log.entries(request.db) if entry.status != WITHDRAWN]
    entries = [entry for entry in standing if entry.kind != "document"]
    lines = {entry: "!" * (entry.status == REJECTED) + _as_typed(entry) for entry in entries}
    lost = [entry for entry, line in lines.items() if not _reads_back(entry, line)]
    request.path.mkdir()
    for label in sorted({entry.label for entry in entries}):
        if Path(label).name != label or label.startswith("."):
            raise BootieError(f'The label "{label}" cannot name a file.\nExport csv instead.')
        own = (line for entry, line in lines.items() if entry.label == label and entry not in lost)
        (request.path / f"{label}.txt").write_text("\n".join(own) + "\n", encoding="utf-8")
    if declarations := connection.coupling(request.db).declarations:
        (request.path / FILE_NAME).write_text(_toml(declarations), encoding="utf-8")
    left_out = [
        f"{quoted([entry.text for entry in lost])}, which a seed file would misread"
    ] * bool(lost)
    if named := len(aliases.canonical_names(request.db)):
        left_out.append(f"the canonical names of {count(named, 'term')}, which csv holds")
    if documents := len(standing) - len(entries):
        left_out.append(f"{count(documents, 'labelled document')}, which jsonl holds")
    return Export(count(len(entries) - len(lost), "seed"), left_out)


def _held_terms(request: Request) -> list[dict[str, Any]]:
    return [row for row in reports.terms(request.db, None) if row["status"] in HELD]


def _terms_only(request: Request, rows: list[dict[str, Any]]) -> Export:
    patterns = reports.count_held(request.db, "pattern")
    left_out = [f'{count(patterns, "pattern")}, which "bootie patterns --csv" lists']
    return Export(count(len(rows), "term"), left_out if patterns else [])


def _as_typed(entry: Entry) -> str:
    return entry.text.replace(ARROW, "\t", 1) if entry.kind == "pair" else entry.text


def _reads_back(entry: Entry, line: str) -> bool:
    with suppress(BootieError):
        (seed,) = seeds_from({entry.label: line})
        status = REJECTED if entry.status == REJECTED else SEED
        return not is_comment(line) and (seed.key, seed.status) == (entry.key, status)
    return False


def _toml(declarations: Declarations) -> str:
    """JSON's strings and lists are TOML's too."""
    return "\n".join(
        f"[{json.dumps(label, ensure_ascii=False)}]\n"
        + "".join(f"{key} = {json.dumps(v, ensure_ascii=False)}\n" for key, v in table.items())
        for label, table in declarations.items()
    )


def _write_pair_table(request: Request) -> Export:
    rows = _held_pairs(request)
    write_rows(request.path, rows, PAIR_COLUMNS)
    return _pairs_only(request, rows)


def _write_pair_lines(request: Request) -> Export:
    rows = _held_pairs(request)
    write_records(request.path, rows)
    return _pairs_only(request, rows)


def write_graph(request: Request) -> Export:
    import networkx

    if not (rows := reports.pair_edges(request.db)):
        raise BootieError(
            'The project has no pairs.\nGive it some seeds for a relation with "bootie add".'
        )
    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    labels = reports.labels_by_term(request.db)
    for number, row in enumerate(rows):
        for side in SIDES:
            if row[f"{side}_key"] not in graph:
                kinds = ", ".join(labels.get(row[f"{side}_term"], ()))
                graph.add_node(row[f"{side}_key"], label=harmless(row[side]), type=harmless(kinds))
        values = {name: row[name] for name in ("iteration", "score", "mentions")} | {
            "label": harmless(row["label"])
        }
        graph.add_edge(row["head_key"], row["tail_key"], f"e{number}", **values)
    # A node's id may have no spaces.
    networkx.write_graphml(
        networkx.relabel_nodes(graph, {k: f"n{n}" for n, k in enumerate(graph)}), request.path
    )
    return Export(f"{count(len(rows), 'pair')} of {count(len(graph), 'term')}", [])


def _held_pairs(request: Request) -> list[dict[str, Any]]:
    return [row for row in reports.pair_rows(request.db, None) if row["status"] in HELD]


def _pairs_only(request: Request, rows: list[dict[str, Any]]) -> Export:
    terms = len(reports.labels_by_term(request.db))
    left_out = [f'{count(terms, "term")}, which "bootie terms --csv" lists']
    return Export(count(len(rows), "pair"), left_out if terms else [])
