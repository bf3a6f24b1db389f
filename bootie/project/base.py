"""An open project file, and its transactions."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

from bootie.actions.jobs import Job, job_for
from bootie.entries import Entry
from bootie.errors import takes_no_seeds
from bootie.store import connection, reports

if TYPE_CHECKING:
    from bootie.actions.term_job import TermJob
    from bootie.corpus.workers import Workers

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Seeds = Paths | Mapping[str, Iterable[str]]
Progress = Callable[[int, int], None]

DEFAULT_PATH = "patterns.db"


class Base:
    def __init__(self, path: PathLike = DEFAULT_PATH) -> None:
        """Open an existing project."""
        self.path = Path(path)
        self.db = connection.open_project(self.path)
        self._folder = self.path.parent.absolute()
        self._started: Job | None = None
        self.task: str = connection.task(self.db)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _allow(self, texts: tuple[str, ...]) -> None:
        if texts and self.task == "attributes":
            raise takes_no_seeds()

    def _label(self, label: str | None) -> str | None:
        return None if label is None else reports.known_label(self.db, label)

    @property
    def _job(self) -> Job:
        self._started = self._started or job_for(self.db, self.task)
        return self._started

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[None]:
        try:
            with connection.transaction(self.db, self.path, writes=writes):
                yield
        except BaseException:
            # It may hold changes that were just rolled back.
            self._started = None
            raise

    def _index(self, new: Sequence[Entry] = (), workers: Workers = None) -> None:
        """Bring the mentions into line with a change, inside its transaction."""
        from bootie.actions.index import Indexer

        Indexer(self.db, workers).update(new)
        if self._started and self.task == "terms":
            cast("TermJob", self._started).forget_mentions()
