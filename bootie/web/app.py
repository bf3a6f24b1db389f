"""Putting the page together, and keeping other sites out: any of them can call this port."""

import errno
import logging
import re
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from threading import Thread

from flask import Flask, Response, abort, render_template, request
from flask.typing import ResponseReturnValue
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from bootie.entries import ARROW, HELD
from bootie.errors import BootieError, count
from bootie.project import PathLike, Project
from bootie.web import context, explore, review
from bootie.web.context import around, colour, drained, menu, noun, pieces, sure
from bootie.web.worker import Busy, Notice, Worker

MOST_BYTES = 2**21
_FAULTS = {
    404: "There is no such page.",
    500: "That failed, through a fault in bootie.\nYour earlier answers are safe.",
}
_LOCAL = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
LOOPBACK, USUAL_PORT = "127.0.0.1", 8765
# SQLite gives up the interpreter for every row, and would wait 5 ms a time for the worker.
SWITCH_SECONDS = 0.0002


def create_app(worker: Worker) -> Flask:
    app = Flask(__name__)
    app.extensions["worker"] = worker
    app.config.update(MAX_CONTENT_LENGTH=MOST_BYTES, MAX_FORM_MEMORY_SIZE=MOST_BYTES)
    app.before_request(refuse_strangers)
    app.before_request(_forget_stale_answers)
    app.after_request(add_headers)
    app.teardown_request(context.close_project)
    for part in (review, explore):
        app.register_blueprint(part.views)
    app.register_error_handler(Busy, lambda _: (render_template("waiting.html"), 202))
    app.register_error_handler(BootieError, _explain)
    app.register_error_handler(HTTPException, _apologise)

    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        ARROW=ARROW,
        HELD=HELD,
        count=count,
        colour=colour,
        menu=menu,
        noun=noun,
        outline=context.outline,
        project_name=Path(worker.path).name,
        this_page=context.this_page,
        worker=worker,
    )
    app.jinja_env.filters.update(
        around=around,
        pieces=pieces,
        drained=drained,
        percent="{:.0%}".format,
        sure=sure,
    )
    return app


def _forget_stale_answers() -> None:
    if request.method == "POST":
        context.worker().forget_answers()


def _explain(error: BootieError) -> ResponseReturnValue:
    if request.method == "POST":
        context.tell(str(error), "fault")
        return context.go_back()
    try:
        return render_template("fault.html", fault=Notice(str(error))), 400
    except BootieError:  # Without the project, not even the menu can be made.
        return Response(str(error), 503, mimetype="text/plain")


def _apologise(error: HTTPException) -> ResponseReturnValue:
    text = _FAULTS.get(error.code or 500, "That request could not be understood.")
    return render_template("fault.html", fault=Notice(text)), error.code or 500


def refuse_strangers() -> None:
    # A hostile site can point its own name at this machine, but cannot choose the Host header.
    host = request.headers.get("Host", "")
    if not _LOCAL.fullmatch(host):
        abort(Response("This page answers only to 127.0.0.1 and localhost.", 403))
    if request.method in ("GET", "HEAD"):
        return
    # Browsers say where a form came from. A request with neither header is from no browser.
    own = f"http://{host}"
    site = request.headers.get("Sec-Fetch-Site", "same-origin")
    if request.headers.get("Origin", own) != own or site != "same-origin":
        abort(Response("Only this page may change the project.", 403))


def add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        # Going back must not show a question that has since been answered.
        response.cache_control.no_store = True
    return response


class Server:
    def __init__(self, path: PathLike, port: int | None) -> None:
        Project(path).close()  # A missing project is reported before a port is taken.
        listener = _listen(port)
        self.url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        self._worker = Worker(path)
        app = create_app(self._worker)
        # Later they would be compiled while the corpus loads, and keep the first visits waiting.
        for name in app.jinja_env.list_templates():
            app.jinja_env.get_template(name)
        self._server = create_server(app, sockets=[listener], ident="bootie")
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)

    def open_with(self, browser: Callable[[str], object]) -> None:
        # A browser that runs in the terminal does not return until it is closed.
        Thread(target=browser, args=[self.url], daemon=True).start()

    def run(self) -> None:
        """Serve until Ctrl-C."""
        sys.setswitchinterval(SWITCH_SECONDS)
        self._worker.prepare()
        self._server.run()

    def close(self) -> None:
        self._server.close()
        self._worker.close()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        fault = "is in use" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise BootieError(
            f"Port {port} {fault}.\nGive another --port, or leave it out for one that is free."
        ) from error
