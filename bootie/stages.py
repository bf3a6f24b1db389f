"""Telling whoever listens how far a long stage of some work has got."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# It gets a stage's name, the steps done, and their total.
Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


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
