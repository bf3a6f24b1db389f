"""What every view and template needs: the project, the worker, the menu and the way back."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from flask import current_app, g, redirect, request, url_for
from werkzeug import Response

from bootie.errors import BootieError
from bootie.results import Mention
from bootie.steering.gold import Mark, Passage
from bootie.web.summaries import Outline, PageProject
from bootie.web.worker import Notice, Worker

# "//host" and "/\host" would lead to another site.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
COLOURS = 8
CONTEXT_CHARACTERS = 130


def worker() -> Worker:
    return current_app.extensions["worker"]


def project() -> PageProject:
    """Open the project for this request. It is for quick methods; the worker has the rest."""
    if "project" not in g:
        g.project = PageProject(worker().path)
    return g.project


def writable() -> PageProject:
    if worker().is_writing:
        raise BootieError("bootie is changing the project just now.\nTry again when it is done.")
    return project()


def close_project(_: BaseException | None) -> None:
    if "project" in g:
        g.project.close()


def outline() -> Outline:
    if "outline" not in g:
        g.outline = project().outline()
    return g.outline


def natural(text: str) -> int:
    """Read a number from an address. Flask takes the default for one that is refused."""
    if not 0 <= (number := int(text)) < 10**9:
        raise ValueError(text)
    return number


def tell(text: str, kind: str = "done") -> None:
    worker().notices.append(Notice(text, kind))


def go_back() -> Response:
    """Return to the page that a form names."""
    path = request.values.get("back", "")
    return redirect(path if _OWN_PATH.fullmatch(path) else "/", 303)


def this_page(**changes: Any) -> str:
    """Return the present address, with some of its arguments changed or, by None, left out."""
    if request.endpoint is None or request.method != "GET":
        return url_for("review.review")
    arguments = {name: value for name, value in (request.args.to_dict() | changes).items() if value}
    return request.path + f"?{urlencode(arguments)}" * bool(arguments)


def colour(label: str) -> str:
    """Name a label's class in the stylesheet. Its name is always shown as well."""
    labels = outline().labels
    return f"c{labels.index(label) % COLOURS}" if label in labels else "c-other"


def noun(kind: str = "term") -> str:
    """Return what this task calls a kind of item."""
    return outline().spec.nouns.get(kind, kind)


def menu() -> dict[str, dict[str, str]]:
    """Return the titles and addresses of this task's views, in groups."""
    spec, relations = outline().spec, outline().relations

    def lists(**titles: str) -> dict[str, str]:
        return {title: url_for("explore.listing", name=name) for name, title in titles.items()}

    review = {"Questions": url_for("review.review")}
    growth = {"Growth": url_for("explore.growth")}
    onward = {"Accuracy": url_for("review.audit"), "Look for more": url_for("review.run")}
    search = {"Search the text": url_for("explore.try_out")}
    if spec.fills_values:
        explore = lists(attributes="Attributes", documents="Articles")
        return {"Review": {"Overview": url_for("review.review")}, "Explore": explore, "Try": search}
    if spec.labels_documents:
        explore = lists(terms="Keywords", labelled="Labels", documents="Documents")
        return {
            "Review": review | onward,
            "Explore": explore,
            "Understand": growth,
            "Try": search,
        }
    pairs = lists(pairs="Pairs") if relations else {}
    return {
        "Review": review | {"Variants": url_for("review.variants")} | onward,
        "Explore": lists(terms="Terms", patterns="Patterns") | pairs | lists(documents="Documents"),
        "Understand": growth | ({"Graph": url_for("explore.graph")} if relations else {}),
        "Try": {"Try a pattern": url_for("explore.try_out")},
    }


def sure(score: float | None) -> str:
    """Some methods' scores are not probabilities, so none is shown as a percentage."""
    return "" if score is None else f"{score:.2f}"


def around(mention: Mention) -> tuple[str, str, str]:
    return mention.clipped(CONTEXT_CHARACTERS)


def pieces(passage: Passage) -> Iterator[tuple[str, Mark | None]]:
    """Yield the text before each span and the span's own, with one character for each stored one.

    HTML drops carriage returns and nulls, which would shift the offsets of what is selected.
    """
    text = re.sub("\r(?=\n)", "\u200b", passage.text).replace("\r", "\n").replace("\0", "\ufffd")
    done = 0
    for span in passage.spans:
        yield text[done : span.start], None
        yield text[span.start : span.end], span
        done = span.end
    yield text[done:], None


def drained(notices: list[Notice]) -> Iterator[Notice]:
    while notices:
        yield notices.pop(0)
