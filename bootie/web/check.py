"""Review: confirming variants, and judging a sample to learn each label's precision."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from bootie.web.context import go_back, natural, project, tell, worker, writable

VARIANTS_SHOWN = 25
SAMPLE_SIZE = 30
VERDICTS = {"right": True, "wrong": False, "skipped": None}

views = Blueprint("check", __name__)


@views.get("/variants")
def variants() -> str:
    found = project().variants(request.args.get("label") or None)
    return render_template("variants.html", variants=found[:VARIANTS_SHOWN], total=len(found))


@views.post("/merge")
def merge() -> ResponseReturnValue:
    text, canonical = request.form["text"], request.form["canonical"]
    writable().merge(canonical, text)
    tell(f'"{text}" now counts as "{canonical}".', "undoable")
    return go_back()


@views.post("/separate")
def separate() -> ResponseReturnValue:
    text, canonical = request.form["text"], request.form["canonical"]
    writable().separate(canonical, text)
    tell(f'"{text}" and "{canonical}" stay apart.', "undoable")
    return go_back()


@views.get("/audit")
def audit() -> str:
    label, size = request.args.get("label") or None, request.args.get("size", SAMPLE_SIZE, natural)
    sample = project().audit_sample(size, label)
    return render_template("audit.html", sample=sample, size=size, rows=project().audit(label))


@views.post("/judge")
def judge() -> ResponseReturnValue:
    text, label, verdict = (request.form[name] for name in ("text", "label", "verdict"))
    if verdict not in VERDICTS:
        abort(400)
    writable().judge(text, label, VERDICTS[verdict])
    worker().is_unsettled = True
    tell(f'Marked "{text}" as {verdict} for {label}.', "undoable")
    return go_back()
