"""Running each method from the seeds, on a copy of the project, and scoring it."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bootie.results import Evaluation
from bootie.store import connection

if TYPE_CHECKING:
    from bootie.project import Project


def compare(
    project: Project, methods: Sequence[str], n: int, evaluate: Callable[[Project], Evaluation]
) -> Iterator[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        connection.copy(project.db, Path(folder, "copy.db"))
        with type(project)(Path(folder, "copy.db")) as copy:
            for method in methods:
                copy.rewind(0)
                started = time.perf_counter()
                copy.iterate(n, method=method)
                seconds, found = round(time.perf_counter() - started, 1), evaluate(copy)
                row = {name: found.overall[name] for name in ("precision", "recall", "f1")}
                if found.iterations or (copy.task == "terms" and not copy.status().relations):
                    right, judged = (
                        sum(r[k] for r in found.iterations) for k in ("right", "judged")
                    )
                    row["term precision"] = round(right / (judged or 1), 4)
                yield {"method": method, **row, "seconds": seconds}
