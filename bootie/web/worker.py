"""The one thread that holds the corpus in memory, and its notices for the next page."""

import logging
import re
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Lock, Thread, get_ident
from typing import Any, NamedTuple

from bootie.errors import BootieError
from bootie.project import PathLike, Project
from bootie.results import Iteration, Stop

PATIENCE_SECONDS = 0.7
CHOOSING = "Reading your text, to choose the most useful questions"

logger = logging.getLogger(__name__)


class Notice(NamedTuple):
    text: str
    kind: str = "done"  # Or "warning", "fault", or "undoable" for a decision.

    @property
    def lines(self) -> list[str]:
        """Leave out any remedy that needs a terminal."""
        first, *rest = self.text.splitlines()
        return [first, *(line for line in rest if not re.search(r'"bootie \w| --\w', line))]


class Warnings(logging.Handler):
    """While it is open, turns what its thread logs into notices."""

    def __init__(self, notices: list[Notice]) -> None:
        super().__init__(logging.WARNING)
        self._notices, self._thread = notices, get_ident()

    def __enter__(self) -> None:
        logger.addHandler(self)

    def __exit__(self, *_: object) -> None:
        logger.removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._notices.append(Notice(record.getMessage(), "warning"))


class Busy(Exception):
    """The answer is being worked out. Ask again."""


@dataclass
class Progress:
    """How far a run of iterations has got."""

    wanted: int
    iterations: list[Iteration] = field(default_factory=list)
    stop: Stop | None = None
    is_stopping: bool = False
    is_over: bool = False


class _Job(NamedTuple):
    activity: str
    work: Callable[[Project], Any]
    result: Future[Any]
    writes: bool


class Worker:
    """Does the slow work in order, and keeps what there is to tell the user."""

    def __init__(self, path: PathLike) -> None:
        self.path = path
        self.notices: list[Notice] = []
        self.progress: Progress | None = None
        self.is_unsettled = False  # Whether the mentions lag behind some decision.
        self._answers: dict[Hashable, Future[Any]] = {}
        self._submitted: list[_Job] = []
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._submitting = Lock()
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def activity(self) -> str | None:
        return next((job.activity for job in self._unfinished), None)

    @property
    def is_writing(self) -> bool:
        return any(job.writes for job in self._unfinished)

    def ask[T](self, activity: str, work: Callable[[Project], T], *key: Hashable) -> T:
        """Return what `work` gives if that is quick. Else raise `Busy`, and keep it under `key`."""
        patience = 0 if self.activity else PATIENCE_SECONDS
        answer = self._answers.get((activity, key)) or self._submit(activity, work, writes=False)
        self._answers[activity, key] = answer
        if not wait([answer], patience).done:
            raise Busy
        self._answers.pop((activity, key), None)
        return answer.result()

    def forget_answers(self) -> None:
        self._answers.clear()

    def change(self, activity: str, work: Callable[[Project], str | None]) -> None:
        """Start a change. What it returns, or its fault, becomes a notice."""

        def reporting(project: Project) -> None:
            try:
                if report := work(project):
                    self.notices.append(Notice(report))
            except BootieError as error:
                self.notices.append(Notice(str(error), "fault"))
            except Exception:
                self.notices.append(Notice("That failed, through a fault in bootie.", "fault"))
                logging.getLogger("waitress").exception(activity)

        wait([self._submit(activity, reporting, writes=True)], 0.1)

    def prepare(self) -> None:
        """Score the corpus before the first question is wanted."""
        self._submit(CHOOSING, lambda project: project.queue(1), writes=False)

    def iterate(self, n: int, per_iteration: int) -> None:
        progress = self.progress = Progress(n)

        def run(project: Project) -> None:
            self.is_unsettled = True
            try:
                while len(progress.iterations) < n and not (progress.stop or progress.is_stopping):
                    done, progress.stop = project.iterate(per_iteration=per_iteration, settle=False)
                    progress.iterations += done
                project.settle()
                self.is_unsettled = False
            finally:
                progress.is_over = True

        self.change("Looking for more", run)
        self.prepare()

    def close(self) -> None:
        """Finish the iteration in hand and any other change, and bring the mentions up to date."""
        if self.progress:
            self.progress.is_stopping = True
        for job in self._unfinished:
            if not job.writes:
                job.result.cancel()
        if self.is_unsettled:
            self._submit("Finishing", Project.settle, writes=True).result()
        self._jobs.put(None)
        self._thread.join()

    @property
    def _unfinished(self) -> list[_Job]:
        return [job for job in self._submitted if not job.result.done()]

    def _submit[T](self, activity: str, work: Callable[[Project], T], *, writes: bool) -> Future[T]:
        job = _Job(activity, work, Future(), writes)
        with self._submitting:
            self._submitted = [*self._unfinished, job]
            self._jobs.put(job)
        return job.result

    def _work(self) -> None:
        with Project(self.path) as project, Warnings(self.notices):
            while job := self._jobs.get():
                if job.result.set_running_or_notify_cancel():
                    try:
                        job.result.set_result(job.work(project))
                    except Exception as error:
                        job.result.set_exception(error)
