"""Printing. Results go to stdout and notices to stderr, and the user's text stays text."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import click

from bootie.entries import ARROW
from bootie.results import Mention
from bootie.safe_text import harmless, write_csv

CONTEXT_CHARACTERS = 60

INDEXING = "Finding mentions"


def say(text: str = "") -> None:
    click.echo(_printable(text))


def note(text: str) -> None:
    # Not err=True, which goes round the stand-in that keeps a notice clear of a progress bar.
    click.echo(harmless(text), file=sys.stderr)


def print_json(value: Any) -> None:
    click.echo(json.dumps(_plain(value), indent=2))


def print_json_line(value: Any) -> None:
    click.echo(json.dumps(_plain(value)))


def print_rows(rows: Sequence[dict[str, Any]], columns: Sequence[str], form: str | None) -> None:
    if form == "json":
        print_json(rows)
    elif form == "csv":
        write_csv(sys.stdout, rows, columns)
    else:
        aligned = [_aligned(column, [row[column] for row in rows]) for column in columns]
        say("\n".join("  ".join(cells).rstrip() for cells in zip(*aligned, strict=True)))


def in_context(mention: Mention) -> str:
    """Show a mention in brackets, within as much of its sentence as fits on a line."""
    before, term, after = (re.sub(r"\s+", " ", part) for part in mention.parts)
    if len(before) > CONTEXT_CHARACTERS:
        before = "…" + before[-CONTEXT_CHARACTERS:].split(" ", 1)[-1]
    if term and len(after) > CONTEXT_CHARACTERS:
        after = after[:CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + "…"
    return f"{before}[{term}]{after}" if term else before + after


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[..., None]]:
    """Give a function that takes the steps done, their total, and perhaps a new description."""
    if not sys.stderr.isatty():
        yield lambda *_, **__: None
        return
    from rich import progress
    from rich.console import Console
    from rich.text import Text

    class TimeLeft(progress.TimeRemainingColumn):
        def render(self, task: progress.Task) -> Text:
            return super().render(task) + " left" if task.time_remaining else Text()

    with progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        TimeLeft(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,  # Results must not follow the bar to stderr.
    ) as bar:
        task, shown = bar.add_task(description, total=None), description

        def update(done: int, total: int, stage: str = description) -> None:
            nonlocal task, shown
            if stage != shown:
                bar.remove_task(task)
                task, shown = bar.add_task(stage, total=None), stage
            bar.update(task, completed=done, total=total or None)

        yield update


def _printable(text: str) -> str:
    """Windows gives a redirected stream an encoding that has no arrow."""
    has_arrow = (sys.stdout.encoding or "").lower().startswith("utf")
    return harmless(text if has_arrow else text.replace(ARROW, " -> "))


def _aligned(heading: str, values: list[Any]) -> list[str]:
    cells = [
        f"{value:.2f}" if isinstance(value, float) else "-" if value is None else str(value)
        for value in values
    ]
    width = max(map(len, [heading, *cells]))
    align = str.rjust if values and isinstance(values[0], int | float) else str.ljust
    return [align(cell, width) for cell in (heading, "-" * width, *cells)]


def _plain(value: Any) -> Any:
    """Turn named tuples into dictionaries, at any depth."""
    if hasattr(value, "_asdict"):
        return {name: _plain(field) for name, field in value._asdict().items()}
    return [_plain(element) for element in value] if isinstance(value, list) else value


@contextmanager
def indexing_bar() -> Iterator[Callable[[int, int], None]]:
    """Give a function that shows a bar only while the corpus is being searched for mentions."""
    with ExitStack() as shown:
        bar = cache(lambda: shown.enter_context(progress_bar(INDEXING)))

        def update(done: int, total: int) -> None:
            if done < total and total > 1:
                bar()(done, total)
            else:
                shown.close()
                bar.cache_clear()

        yield update
