"""The pairs, as a table or as a graph."""

from typing import Any

from bootie.coupling import SIDES
from bootie.entries import HELD
from bootie.errors import BootieError, count
from bootie.export.formats import Request
from bootie.export.lexicon import write_records, write_rows
from bootie.results import PAIR_COLUMNS, Export
from bootie.safe_text import harmless
from bootie.store import pairs, reports


def write_table(request: Request) -> Export:
    rows = _held_pairs(request)
    write_rows(request.path, rows, PAIR_COLUMNS)
    return _pairs_only(request, rows)


def write_json_lines(request: Request) -> Export:
    rows = _held_pairs(request)
    write_records(request.path, rows)
    return _pairs_only(request, rows)


def write_graph(request: Request) -> Export:
    import networkx

    if not (rows := pairs.edges(request.db)):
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
    return [row for row in pairs.rows(request.db, None) if row["status"] in HELD]


def _pairs_only(request: Request, rows: list[dict[str, Any]]) -> Export:
    terms = len(reports.labels_by_term(request.db))
    left_out = [f'{count(terms, "term")}, which "bootie terms --csv" lists']
    return Export(count(len(rows), "pair"), left_out if terms else [])
