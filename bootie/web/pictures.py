"""Where things go in the pictures of descent, growth and relations. The templates draw them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import networkx as nx

from bootie.results import Derivation
from bootie.web.summaries import Edge, Growth

ROW_HEIGHT, COLUMNS = 104, (370, 120, 620)
PLOT_LEFT, PLOT_WIDTH = 40, 410
SCORES_BASE, PLOT_HEIGHT = 232, 80
NODE_HEIGHT, BEND_WIDTH, CHARACTER_WIDTH, MOST_CHARACTERS, PADDING = 38, 64, 7.4, 30, 22

Ends = tuple[str, str]
# A term, or the room that an arrow needs to pass through a column.
Slot = str | tuple[Ends, int]


class Box(NamedTuple):
    x: int
    y: int
    text: str
    step: Derivation | None  # None for a supporter that is not followed further.
    is_on_path: bool


class Point(NamedTuple):
    x: float
    bar_height: float
    y: float | None  # Its score's.
    is_named: bool  # Whether there is room for its number on the axis.
    growth: Growth


class Chart(NamedTuple):
    points: list[Point]
    bar_width: float
    most: int
    top_score: float


def descent(chain: Sequence[Derivation]) -> list[list[Box]]:
    """Make rows from the seed down. Each row's boxes all spoke for the first box of the next."""
    rows: list[list[tuple[str, Derivation | None]]] = [[(chain[0].text, chain[0])]]
    for step, parent in zip(chain, [*chain[1:], None], strict=True):
        others = [reason.text for reason in step.reasons]
        if parent is None or parent.text not in others:
            # The way back goes through a pattern that was not itself promoted.
            rows += [[(text, None) for text in others[: len(COLUMNS)]]] * bool(others)
            others = []
        if parent:
            others = [text for text in others if text != parent.text][: len(COLUMNS) - 1]
            rows.append([(parent.text, parent), *((text, None) for text in others)])
    return [
        [
            Box(COLUMNS[n], depth * ROW_HEIGHT + 34, text, step, n == 0)
            for n, (text, step) in enumerate(row)
        ]
        for depth, row in enumerate(reversed(rows))
    ]


def chart(course: Sequence[Growth]) -> Chart:
    step = PLOT_WIDTH / len(course)
    most = max(1, *(growth.total for growth in course))
    top_score = max(1, *(growth.score or 0 for growth in course))
    every = -(-len(course) // 10)
    points = [
        Point(
            round(PLOT_LEFT + step * (place + 0.5), 1),
            round(PLOT_HEIGHT * growth.total / most, 1),
            None
            if growth.score is None
            else round(SCORES_BASE - PLOT_HEIGHT * max(growth.score, 0) / top_score, 1),
            growth.iteration % every == 0,
            growth,
        )
        for place, growth in enumerate(course)
    ]
    return Chart(points, round(min(step * 0.7, 36), 1), most, top_score)


class Node(NamedTuple):
    name: str
    x: float  # Of its left side.
    y: float  # Of its middle.
    width: float


class Arrow(NamedTuple):
    path: str
    x: float  # Where its label goes.
    y: float
    edges: list[Edge]  # One for each relation from its head to its tail.
    is_backward: bool  # As one arrow of each cycle must be.


class Cluster(NamedTuple):
    nodes: list[Node]
    arrows: list[Arrow]
    width: float
    height: float


def clusters(edges: Sequence[Edge]) -> list[Cluster]:
    """Draw each connected group, the largest first."""
    joining: dict[Ends, list[Edge]] = defaultdict(list)
    for edge in edges:
        if edge.head != edge.tail:
            joining[edge.head, edge.tail].append(edge)
    connected: Iterable[set[str]] = nx.connected_components(nx.Graph(list(joining)))
    group_of = {name: number for number, group in enumerate(connected) for name in group}
    groups: dict[int, dict[Ends, list[Edge]]] = defaultdict(dict)
    for ends, own in joining.items():
        groups[group_of[ends[0]]][ends] = own
    return sorted(map(_drawn, groups.values()), key=lambda cluster: -len(cluster.nodes))


def _columns(links: Sequence[Ends]) -> dict[str, int]:
    """Put each head before its tail, and as near to it as can be, unless that closes a cycle."""
    after: nx.DiGraph[str] = nx.DiGraph()
    after.add_nodes_from(name for ends in links for name in ends)
    for head, tail in links:
        after.add_edge(*((tail, head) if nx.has_path(after, tail, head) else (head, tail)))
    generations = enumerate(nx.topological_generations(after))
    columns = {name: column for column, names in generations for name in names}
    for name in reversed(list(columns)):
        columns[name] = min((columns[other] - 1 for other in after[name]), default=columns[name])
    return columns


def _stacks(columns: dict[str, int], routes: Sequence[list[Slot]]) -> list[list[Slot]]:
    """Order each column by where its neighbours are, so that few arrows cross."""
    stacks: list[list[Slot]] = [[] for _ in range(max(columns.values()) + 1)]
    neighbours: dict[Slot, list[Slot]] = defaultdict(list)
    for first, second in (step for route in routes for step in pairwise(route)):
        neighbours[first].append(second)
        neighbours[second].append(first)
    for slot in neighbours:
        stacks[columns[slot] if isinstance(slot, str) else slot[1]].append(slot)
    place = {slot: (row + 0.5) / len(stack) for stack in stacks for row, slot in enumerate(stack)}
    for stack in (stacks + stacks[::-1]) * 2:
        stack.sort(key=lambda slot: fmean(place[other] for other in neighbours[slot]))
        place |= {slot: (row + 0.5) / len(stack) for row, slot in enumerate(stack)}
    return stacks


def _drawn(joining: dict[Ends, list[Edge]]) -> Cluster:
    columns = _columns(list(joining))
    routes: dict[Ends, list[Slot]] = {}
    for ends in joining:
        left, right = sorted(ends, key=columns.__getitem__)
        routes[ends] = [left, *((ends, n) for n in range(columns[left] + 1, columns[right])), right]
    stacks = _stacks(columns, list(routes.values()))
    names = {ends: ", ".join(edge.label for edge in own) for ends, own in joining.items()}
    arriving = defaultdict(set)
    for ends, route in routes.items():
        arriving[route[-1]].add(names[ends])

    # Arrows run level at their right end, under their label. If different relations share that
    # end, their labels need a level stretch at the left end.
    label_width = max(map(_width, names.values()))
    lead = label_width * any(len(own) > 1 for own in arriving.values())
    height, gap = NODE_HEIGHT * max(map(len, stacks)), lead + BEND_WIDTH + label_width
    nodes, x = {}, 2.0
    for stack in stacks:
        width, step = (
            max(_width(s) if isinstance(s, str) else 0 for s in stack),
            height / len(stack),
        )
        for row, slot in enumerate(stack):
            nodes[slot] = Node(slot if isinstance(slot, str) else "", x, step * (row + 0.5), width)
        x += width + gap

    arrows = []
    for ends, route in routes.items():
        stops = [nodes[slot] for slot in route]
        start = stops[0].x + stops[0].width
        path = f"M{start} {stops[0].y}" + "".join(_bend(*step, lead) for step in pairwise(stops))
        place = stops[-1].x - label_width / 2 - 3, stops[-1].y - 5
        if len(arriving[route[-1]]) > 1:
            place = stops[-2].x + stops[-2].width + lead / 2, stops[-2].y - 5
        arrows.append(Arrow(path, *place, joining[ends], route[0] != ends[0]))
    return Cluster([node for node in nodes.values() if node.name], arrows, x - gap + 2, height)


def _bend(left: Node, right: Node, lead: float) -> str:
    start = left.x + left.width + lead
    middle, end = start + BEND_WIDTH / 2, start + BEND_WIDTH
    return f"H{start}C{middle} {left.y} {middle} {right.y} {end} {right.y}H{right.x}"


def _width(text: str) -> float:
    return round(PADDING + CHARACTER_WIDTH * min(len(text), MOST_CHARACTERS))
