"""What every view needs: the project, the worker, and the way back to the user's page."""

import re
from typing import Any
from urllib.parse import urlencode

from flask import current_app, g, redirect, request, url_for
from werkzeug import Response

from bootie.actions.browse import Outline
from bootie.errors import BootieError
from bootie.project import Project
from bootie.web.notices import Notice
from bootie.web.worker import Worker

# "//host" and "/\host" would lead to another site.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


def worker() -> Worker:
    return current_app.extensions["worker"]


def project() -> Project:
    """Open the project for this request. It is for quick methods; the worker has the rest."""
    if "project" not in g:
        g.project = Project(worker().path)
    return g.project


def writable() -> Project:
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
        return url_for("steer.review")
    arguments = {name: value for name, value in (request.args.to_dict() | changes).items() if value}
    return request.path + f"?{urlencode(arguments)}" * bool(arguments)
