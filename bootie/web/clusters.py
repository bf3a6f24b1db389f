"""Laying out the graph of relations: a picture for each connected group, heads to the left.

Columns and rows, unlike a simulation of springs, never put one name on top of another.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bootie.actions.browse import Edge

ROW_HEIGHT, CHARACTER_WIDTH, MOST_CHARACTERS, PADDING = 40, 7.4, 30, 22


class Node(NamedTuple):
    name: str
    x: float  # Of its left side.
    y: float  # Of its middle.
    width: float


class Arrow(NamedTuple):
    path: str
    x: float  # Where its label goes.
    y: float
    edges: list[Edge]  # One for each relation that the two terms have.


class Cluster(NamedTuple):
    nodes: list[Node]
    arrows: list[Arrow]
    width: float
    height: float


def clusters(edges: Sequence[Edge]) -> list[Cluster]:
    """Draw each connected group, the largest first."""
    joining: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    neighbours: dict[str, dict[str, int]] = defaultdict(dict)
    for edge in edges:
        joining[edge.head, edge.tail].append(edge)
        neighbours[edge.head].setdefault(edge.tail, 1)
        neighbours[edge.tail].setdefault(edge.head, -1)
    found = [
        _drawn(columns, {ends: own for ends, own in joining.items() if ends[0] in columns})
        for columns in _groups(neighbours)
    ]
    return sorted(found, key=lambda cluster: -len(cluster.nodes))


def _groups(neighbours: dict[str, dict[str, int]]) -> Iterator[dict[str, int]]:
    """Yield each group's terms with their columns, depth first so that neighbours stay near."""
    placed: set[str] = set()
    for root in sorted(neighbours, key=lambda name: -len(neighbours[name])):
        columns, waiting = {}, [(root, 0)]
        while waiting:
            name, column = waiting.pop()
            if name not in placed:
                placed.add(name)
                columns[name] = column
                onward = sorted(neighbours[name].items(), key=lambda n: -len(neighbours[n[0]]))
                waiting += [(other, column + step) for other, step in onward]
        if columns:
            yield columns


def _drawn(columns: dict[str, int], joining: dict[tuple[str, str], list[Edge]]) -> Cluster:
    stacks = [
        [n for n in columns if columns[n] == column] for column in sorted({*columns.values()})
    ]
    height = ROW_HEIGHT * max(map(len, stacks))
    gap = 70 + max(_width(", ".join(edge.label for edge in own)) for own in joining.values())
    nodes, x = {}, 2.0
    for stack in stacks:
        width, step = max(map(_width, stack)), height / len(stack)
        nodes |= {name: Node(name, x, step * (row + 0.5), width) for row, name in enumerate(stack)}
        x += width + gap
    leaving = defaultdict[str, int](int)
    for head, _ in joining:
        leaving[head] += 1
    arrows = [
        _arrow(nodes[head], nodes[tail], own, fans_out=leaving[head] > 1)
        for (head, tail), own in joining.items()
    ]
    return Cluster(list(nodes.values()), arrows, x - gap + 2, height)


def _arrow(head: Node, tail: Node, edges: list[Edge], *, fans_out: bool) -> Arrow:
    """Run level at the end that no other arrow shares, and put the label there."""
    start, end = head.x + head.width, tail.x
    if tail.x <= head.x:  # Against the flow, as in a cycle.
        start, end = head.x, tail.x + tail.width * (tail.x < head.x)
        middle, low = (start + end) / 2, (head.y + tail.y) / 2 + ROW_HEIGHT * 0.8
        return Arrow(f"M{start} {head.y} Q{middle} {low} {end} {tail.y}", middle, low - 4, edges)
    if fans_out:
        bend = f"C{start + 35} {head.y} {start + 25} {tail.y} {start + 60} {tail.y}"
        return Arrow(f"M{start} {head.y} {bend} H{end}", (start + 55 + end) / 2, tail.y - 5, edges)
    bend = f"C{end - 35} {head.y} {end - 45} {tail.y} {end - 10} {tail.y}"
    path = f"M{start} {head.y} H{end - 70} {bend} H{end}"
    return Arrow(path, (start + end - 60) / 2, head.y - 5, edges)


def _width(text: str) -> float:
    return round(PADDING + CHARACTER_WIDTH * min(len(text), MOST_CHARACTERS))
