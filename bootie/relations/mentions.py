"""The statements that go with the pairs and patterns that a project holds."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from bootie.corpus.stored import StoredTokens
from bootie.entries import ARROW, GIVEN, HELD, REJECTED, SEED, Entry, is_relational
from bootie.patterns.pair_notation import parse_pair_pattern
from bootie.store.index import Stated
from bootie.tasks.pairs import PairTask
from bootie.tasks.terms import TermTask

Evidence = Mapping[tuple[str, str], set[str]]


def sides_of(text: str, separator: str = ARROW) -> tuple[str, str]:
    head, _, tail = text.partition(separator)
    return head, tail


def given_of(entries: Sequence[Entry]) -> list[Entry]:
    """Pick out the user's word on relations, which is all that their task depends on."""
    return sorted(
        entry
        for entry in entries
        if is_relational(*entry[:2])
        and (entry.status in GIVEN or (entry.kind, entry.status) == ("pattern", REJECTED))
    )


def pair_task(terms: TermTask, given: Sequence[Entry]) -> PairTask:
    found = sorted({sides_of(entry.text) for entry in given if entry.kind == "pair"})
    patterns = {(e.key, e.status) for e in given if e.kind == "pattern"}
    wanted, rejected = (
        list(map(parse_pair_pattern, sorted({k for k, s in patterns if (s == REJECTED) == is_out})))
        for is_out in (False, True)
    )
    return PairTask(terms.tokens, terms.names, terms.candidates, found, wanted, rejected)


def pair_task_with(terms: TermTask, entries: Sequence[Entry], seeds: Sequence[Entry]) -> PairTask:
    """Make the task as it would be with more seeds, so that all their matches are in it."""
    return pair_task(terms, given_of([*entries, *(seed._replace(status=SEED) for seed in seeds)]))


def statements_for(task: PairTask, kind: str, text: str) -> np.ndarray:
    """Return the statements that have a pair, or that a pattern fits."""
    if kind == "pair":
        (item,) = task.items_for([sides_of(text)])
        return task.statements_of(item) if item >= 0 else np.empty(0, int)
    return task.statements.matches(parse_pair_pattern(text))


def stated(
    task: PairTask, tokens: StoredTokens, entries: Sequence[Entry], evidence: Evidence
) -> list[Stated]:
    rows = list(_stated(task, entries, evidence))
    statements, chosen = task.statements, [row[-1] for row in rows]
    heads, tails = (
        tokens.places(statements.arguments.spans.where(side[chosen]))
        for side in (statements.head, statements.tail)
    )
    placed = zip(rows, heads, tails, strict=True)
    return [Stated(*row[:3], head, tail, row[3]) for row, head, tail in placed]


def _stated(
    task: PairTask, entries: Sequence[Entry], evidence: Evidence
) -> Iterator[tuple[str, str, str, bool, int]]:
    """Yield each held pair's statements that a held pattern, or one of its own, fits.

    Two terms also meet in sentences about other things. Those are listed only for the user's own
    pairs, and only if no such pattern fits any statement.
    """
    table, held = task.patterns, [e for e in entries if is_relational(*e[:2]) and e.status in HELD]
    patterns = [entry for entry in held if entry.kind == "pattern"]
    columns = table.columns_for([parse_pair_pattern(entry.key) for entry in patterns]).tolist()
    is_held = {(column, entry.label) for column, entry in zip(columns, patterns, strict=True)}
    text_of = cache(lambda column: str(table.pattern(column)))

    def rank(pair: Entry, column: int) -> tuple[bool, bool, int]:
        holds = (column, pair.label) in is_held
        speaks = holds or text_of(column) in evidence.get((pair.key, pair.label), ())
        return speaks, holds, -table.shape[column]

    for pair in (entry for entry in held if entry.kind == "pair"):
        best = {
            statement: max(fits, key=lambda column: rank(pair, column))
            for statement in statements_for(task, "pair", pair.text).tolist()
            if (fits := table.of(statement).tolist())
        }
        spoken = [statement for statement, column in best.items() if rank(pair, column)[0]]
        for statement in spoken or (best if pair.status in GIVEN else ()):
            yield pair.key, pair.label, text_of(best[statement]), bool(spoken), statement
