"""Explore, Understand and Try: lists, documents and their gold, pictures, and search."""

import json
from collections.abc import Callable
from typing import Any

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from bootie.errors import BootieError
from bootie.web import pictures
from bootie.web.context import go_back, natural, outline, project, tell, worker, writable
from bootie.web.pictures import clusters
from bootie.web.worker import Notice

TERMS_SHOWN = 40

views = Blueprint("explore", __name__)
EDGES_SHOWN = 150


# By argument, the column that it narrows a list to, and the type of its values.
FILTERS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "label": ("label", str),
    "status": ("status", str),
    "iteration": ("iteration", natural),
    "attribute": ("name", str),
    "corrected": ("corrected", natural),
}


@views.get("/list/<any(terms, patterns, pairs, documents, labelled, attributes):name>")
def listing(name: str) -> str:
    given = request.args
    only: dict[str, Any] = {
        column: given.get(argument, type=kind)
        for argument, (column, kind) in FILTERS.items()
        if given.get(argument)
    }
    search, sort, number = (
        given.get("q", "").strip(),
        given.get("sort", ""),
        given.get("page", 1, natural),
    )
    page = project().browse(name, search=search, sort=sort, page=number, **only)
    gold = project().gold_count() if name == "documents" else 0
    return render_template(
        "listing.html", name=name, page=page, is_narrowed=bool(search or only), gold=gold
    )


@views.get("/document")
def document() -> str:
    part, at = request.args.get("part", 1, natural), request.args.get("at", type=natural)
    passage = project().passage(request.args["id"], part, at=at)
    labels = [*outline().plain_labels, *sorted(project().gold_labels() - {*outline().labels})]
    return render_template("document.html", passage=passage, labels=labels, at=at)


@views.post("/gold")
def save_gold() -> ResponseReturnValue:
    """Answer the editor's script, which keeps the corrections on screen if they are refused."""
    id_, part = request.form["id"], request.form.get("part", 1, natural)
    try:
        if project().passage(id_, part).document.digest != request.form["digest"]:
            raise BootieError("The document's text has changed.\nOpen it again.")
        writable().save_gold(id_, _triples("spans"), _triples("relations"), part)
    except BootieError as error:
        return {"fault": " ".join(Notice(str(error)).lines)}, 409
    tell("Saved as gold.")
    return {}


@views.post("/gold/discard")
def discard_gold() -> ResponseReturnValue:
    writable().discard_gold(request.form["id"], request.form.get("part", 1, natural))
    tell("Discarded your corrections. This is what bootie finds.")
    return go_back()


@views.get("/gold.jsonl")
def download_gold() -> Response:
    lines = (f"{json.dumps(record)}\n" for record in project().gold())
    headers = {"Content-Disposition": "attachment; filename=gold.jsonl"}
    return Response("".join(lines), mimetype="application/jsonl", headers=headers)


@views.get("/try")
def try_out() -> str:
    if not (text := request.args.get("q", "").strip()):
        return render_template("try.html", text=text)
    try:
        found = worker().ask(
            "Searching your text", lambda loaded: loaded.search(text, in_sample=True), text
        )
    except BootieError as error:
        return render_template("try.html", text=text, fault=Notice(str(error)))
    terms = found.terms[:TERMS_SHOWN]
    labels = project().labels_of(term for term, _ in terms)
    return render_template("try.html", text=text, found=found, terms=terms, labels=labels)


def _triples(field: str) -> list[tuple[int, int, str]]:
    """Read a JSON list whose items are two whole numbers and a label."""
    try:
        triples = [
            (first, second, label) for first, second, label in json.loads(request.form[field])
        ]
    except TypeError, ValueError:
        abort(400)
    return triples if all([*map(type, each)] == [int, int, str] for each in triples) else abort(400)


@views.get("/why")
def why() -> str:
    text = request.args["text"]
    if project().is_known(text):
        explanation = project().why(text)
    elif not request.args.get("why_not"):
        # Scoring it afresh takes seconds in a big project, and would hold up the questions.
        return render_template("unlabelled.html", text=text, why_not=[])
    else:
        explanation = worker().ask("Working out why", lambda loaded: loaded.why(text), text)
    if explanation.why_not:
        return render_template("unlabelled.html", text=text, why_not=explanation.why_not)
    descents = [(chain, pictures.descent(chain)) for chain in explanation.chains]
    examples = project().examples(text) if descents else []
    return render_template(
        "why.html", explanation=explanation, descents=descents, examples=examples
    )


@views.get("/growth")
def growth() -> str:
    courses = project().growth() if outline().iterations else {}
    charts = {label: pictures.chart(course) for label, course in courses.items()}
    return render_template("growth.html", courses=courses, charts=charts)


@views.get("/graph")
def graph() -> str:
    edges = project().graph(request.args.get("label") or None, request.args.get("q", "").strip())
    shown = edges[:EDGES_SHOWN]
    return render_template(
        "graph.html", pictures=clusters(shown), shown=len(shown), total=len(edges)
    )
