"""Telling whoever listens how far a long stage of some work has got."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# It gets a stage's name, the steps done, and their total, or 0 if that is not known.
Listener = Callable[[str, int, int], None]


PARSING = "Parsing"

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def following(name: str, progress: Callable[[int, int], None] | None) -> Iterator[None]:
    """Give one stage's reports to `progress`, if there is one, and the rest to the listener."""
    outer = _listener.get()

    def pass_on(stage: str, done: int, total: int) -> None:
        if stage == name and progress:
            progress(done, total)
        elif outer:
            outer(stage, done, total)

    with listening(pass_on):
        yield


def report(stage: str, done: int = 0, total: int = 0) -> None:
    if listener := _listener.get():
        listener(stage, done, total)


def stage[Step](name: str, steps: Iterable[Step], total: int) -> Iterator[Step]:
    """Pass the steps on. The last report is of the total, even if they are not all taken.

    >>> with listening(print):
    ...     letters = list(stage("Spelling", "ab", 2))
    Spelling 0 2
    Spelling 1 2
    Spelling 2 2
    """
    if total < 2 or not (listener := _listener.get()):
        yield from steps
        return
    try:
        listener(name, 0, total)
        for done, step in enumerate(steps, 1):
            yield step
            if done < total:
                listener(name, done, total)
    finally:
        listener(name, total, total)
