"""Understand: where an item came from, how each label grew, and the graph of relations."""

from flask import Blueprint, render_template, request

from bootie.web import pictures
from bootie.web.clusters import clusters
from bootie.web.context import outline, project, worker

EDGES_SHOWN = 150

views = Blueprint("understand", __name__)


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
