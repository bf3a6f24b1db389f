"""Where things go in the pictures of descent and growth. The templates draw them."""

from collections.abc import Sequence
from typing import NamedTuple

from bootie.actions.browse import Growth
from bootie.results import Step

ROW_HEIGHT, COLUMNS = 104, (370, 120, 620)
PLOT_LEFT, PLOT_WIDTH = 40, 410
SCORES_BASE, PLOT_HEIGHT = 232, 80


class Box(NamedTuple):
    x: int
    y: int
    text: str
    step: Step | None  # None for a supporter that is not followed further.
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


def descent(chain: Sequence[Step]) -> list[list[Box]]:
    """Make rows from the seed down. Each row's boxes all spoke for the first box of the next."""
    rows: list[list[tuple[str, Step | None]]] = [[(chain[0].text, chain[0])]]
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
