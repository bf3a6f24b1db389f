"""How long the review page takes to answer, over HTTP.

`python -m benchmarks.page PROJECT` times a copy of a project of terms that is already made.
"""

import html
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from benchmarks.corpora import Corpora, Row
from benchmarks.costs import BOOTIE
from bootie.store import connection
from bootie.web.summaries import PageProject

REPEATS = 15
WAITING = 202


def rows(corpora: Corpora) -> Iterator[Row]:
    with corpora.project("bulk", corpora.seeds("conll2003")) as project:
        project.iterate(20)
    yield from timings(project.path)


def timings(path: Path) -> Iterator[Row]:
    yield "request", "first", "median", "slowest of the rest"
    with PageProject(path) as project:
        term = project.browse("terms", sort="-iteration").rows[0]["term"]
        common = project.browse("terms", sort="-mentions").rows[0]["term"]
        document = project.examples(common)[0].document
    command = [str(BOOTIE), "review", "--db", str(path), "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            visitor = Visitor(server.stdout.readline().split()[-1])
            yield _timed("terms, while the corpus loads", partial(visitor.get, "list/terms"))
            views = {
                "questions": "",
                "terms": "list/terms",
                "terms, searched and sorted": "list/terms?q=an&sort=-mentions&page=2",
                "patterns": "list/patterns",
                "documents": "list/documents?page=100",
                "documents, searched": "list/documents?q=harvest",
                "a document": f"document?{urlencode({'id': document})}",
                "descent": f"why?{urlencode({'text': term})}",
                "growth": "growth",
                "variants": "variants",
                "accuracy": "audit",
                "trying a pattern": f"try?{urlencode({'q': 'according to [X]'})}",
            }
            for name, view in views.items():
                yield _timed(name, partial(visitor.get, view))
            for name, view, action, fields in (
                ("accept", "", "accept", {}),
                ("reject", "", "reject", {}),
                ("undo", "", "undo", {}),
                ("a verdict", "audit", "judge", {"verdict": "right"}),
            ):
                visitor.get(view)
                yield _timed(f"{name}, and the next page", partial(visitor.submit, action, fields))
            # An acceptance changes the candidates, which must be found again for a search.
            yield _timed(
                "trying a pattern after those", partial(visitor.get, views["trying a pattern"])
            )
            yield _timed("working out why not", partial(visitor.get, "why?text=harvest&why_not=1"))
        finally:
            server.terminate()


class Visitor:
    def __init__(self, url: str) -> None:
        self.url, self.page = url, ""
        self._open = build_opener(ProxyHandler({})).open

    def get(self, view: str, form: dict[str, str] | None = None) -> None:
        """Fetch a page, following redirections and waiting as a browser would."""
        response = self._open(self.url + view, urlencode(form).encode() if form else None)
        while response.status == WAITING:
            time.sleep(0.3)
            response = self._open(response.url)
        self.page = response.read().decode()

    def submit(self, action: str, more: dict[str, str]) -> None:
        """Send the first form on the page that has some action."""
        form = self.page.split(f'action="/{action}"')[1].split("</form>")[0]
        fields = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
        self.get(action, {name: html.unescape(value) for name, value in fields} | more)
        if "notice fault" in self.page:
            raise RuntimeError(f"{action} was refused")


def _timed(name: str, request: Callable[[], None]) -> Row:
    seconds = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        request()
        seconds.append(time.perf_counter() - started)
    return name, *(f"{1000 * s:,.0f} ms" for s in (seconds[0], median(seconds), max(seconds[1:])))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, PageProject(sys.argv[1]) as original:
        connection.copy(original.db, Path(folder, "copy.db"))
        for row in timings(Path(folder, "copy.db")):
            print("|", " | ".join(map(str, row)), "|", flush=True)
