"""Printing, and progress bars.

Results go to stdout and notices to stderr, and the user's text stays text.
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import click

from bootie.entries import ARROW
from bootie.progress import listening
from bootie.results import Mention
from bootie.safe_text import harmless, write_csv

CONTEXT_CHARACTERS = 60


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
    before, term, after = mention.clipped(CONTEXT_CHARACTERS)
    return f"{before}[{term}]{after}" if term else before + after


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
def progress_bar(description: str) -> Iterator[Callable[..., None]]:
    """Show a bar until the work is done. Each stage of it borrows the bar."""
    with _bar(description) as update:

        def show_stage(stage: str, done: int, total: int) -> None:
            update(*((0, 0) if done == total > 0 else (done, total, stage)))

        with listening(show_stage):
            yield update


@contextmanager
def _bar(description: str) -> Iterator[Callable[..., None]]:
    if not sys.stderr.isatty():
        yield lambda *_: None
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


@contextmanager
def bars_for_stages() -> Iterator[None]:
    """Show a bar for as long as any stage lasts, and none otherwise."""
    with ExitStack() as shown:
        bar = cache(lambda stage: shown.enter_context(_bar(stage)))

        def show_stage(stage: str, done: int, total: int) -> None:
            bar(stage)(done, total)
            if done == total:
                shown.close()
                bar.cache_clear()

        with listening(show_stage):
            yield
