"""Putting the page together: its views, its guards, and what its templates may call."""

from pathlib import Path

from flask import Flask, Response, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from bootie.entries import ARROW, HELD
from bootie.errors import BootieError, count
from bootie.web import check, context, display, explore, guards, steer, understand
from bootie.web.notices import Notice
from bootie.web.worker import Busy, Worker

MOST_BYTES = 2**21
_FAULTS = {
    404: "There is no such page.",
    500: "That failed, through a fault in bootie.\nYour earlier answers are safe.",
}


def create_app(worker: Worker) -> Flask:
    app = Flask(__name__)
    app.extensions["worker"] = worker
    app.config.update(MAX_CONTENT_LENGTH=MOST_BYTES, MAX_FORM_MEMORY_SIZE=MOST_BYTES)
    app.before_request(guards.refuse_strangers)
    app.before_request(_forget_stale_answers)
    app.after_request(guards.add_headers)
    app.teardown_request(context.close_project)
    for part in (steer, check, explore, understand):
        app.register_blueprint(part.views)
    app.register_error_handler(Busy, lambda _: (render_template("waiting.html"), 202))
    app.register_error_handler(BootieError, _explain)
    app.register_error_handler(HTTPException, _apologise)

    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        ARROW=ARROW,
        HELD=HELD,
        count=count,
        colour=display.colour,
        menu=display.menu,
        noun=display.noun,
        outline=context.outline,
        project_name=Path(worker.path).name,
        this_page=context.this_page,
        worker=worker,
    )
    app.jinja_env.filters.update(
        around=display.around,
        pieces=display.pieces,
        drained=display.drained,
        percent="{:.0%}".format,
        sure=display.sure,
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
