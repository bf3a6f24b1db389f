"""Progress bars, which are drawn only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from bootie.stages import listening


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[..., None]]:
    """Give a function that takes the steps done, their total, and perhaps a new description.

    A stage of the work borrows the bar.
    """
    with _bar(description) as update:

        def show_stage(stage: str, done: int, total: int) -> None:
            update(*((done, total, stage) if done < total else (0, 0)))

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
