"""Review: questions, seeds, more iterations, variants and the audit."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from bootie.entries import ACCEPTED, REJECTED, WITHDRAWN, Entry
from bootie.errors import BootieError, count, quoted
from bootie.project import Project
from bootie.results import Question
from bootie.web.context import go_back, natural, outline, project, tell, worker, writable
from bootie.web.worker import CHOOSING

QUESTIONS_SHOWN = 8

views = Blueprint("review", __name__)
VARIANTS_SHOWN = 25
SAMPLE_SIZE = 30
VERDICTS = {"right": True, "wrong": False, "skipped": None}


@views.get("/")
def review() -> str:
    if outline().spec.fills_values:
        return render_template("overview.html", status=project().status())
    if not outline().labels:
        return render_template("welcome.html")
    label = request.args.get("label") or None
    kinds = (None,) if outline().spec.finds_spans else ("term", "document")
    skipped = {kind: request.args.get(f"skip_{kind or 'any'}", 0, natural) for kind in kinds}

    def questions(loaded: Project) -> dict[str, list[Question]]:
        return {
            kind or "any": loaded.queue(start + QUESTIONS_SHOWN, label, kind)[start:]
            for kind, start in skipped.items()
        }

    queues = worker().ask(CHOOSING, questions, label, *skipped.values())
    return render_template("review.html", queues=queues)


@views.post("/accept")
def accept() -> ResponseReturnValue:
    text, label = request.form["text"], request.form["label"]
    return _decided(writable().accept(text, label=label, settle=False))


@views.post("/reject")
def reject() -> ResponseReturnValue:
    text, label = request.form["text"], request.form["label"]
    return _decided(writable().reject(text, label=label, settle=False))


@views.post("/undo")
def undo() -> ResponseReturnValue:
    texts = list(dict.fromkeys(entry.text for entry in writable().undo(settle=False)))
    worker().is_unsettled = True
    tell(f"Took back your answer{f' about {quoted(texts[:1])}' * bool(texts)}.")
    return go_back()


@views.post("/seeds")
def add_seeds() -> ResponseReturnValue:
    texts = [line for line in request.form["text"].splitlines() if line.strip()]
    label = " ".join(request.form["label"].split())
    if not texts or not label:
        raise BootieError("A seed needs some text and a label.\nFill in both.")

    def add(loaded: Project) -> str:
        added = loaded.add(*texts, label=label).seeds
        return f"Added {count(added, 'seed')} to {label}." if added else "That is already a seed."

    worker().change("Adding your seeds", add)
    return redirect(url_for("review.when_done", back=go_back().location), 303)


@views.post("/rewind")
def rewind() -> ResponseReturnValue:
    iteration = _number("iteration", 0)

    def set_aside(loaded: Project) -> str:
        return f"Set aside {count(loaded.rewind(iteration), 'iteration')}."

    worker().change("Going back", set_aside)
    return redirect(url_for("review.when_done", back=go_back().location), 303)


@views.get("/when-done")
def when_done() -> ResponseReturnValue:
    """Wait for a change, so that the page to go back to shows it."""
    return (render_template("waiting.html"), 202) if worker().is_writing else go_back()


@views.post("/run")
def start() -> ResponseReturnValue:
    writable()
    worker().iterate(_number("n", 1), _number("per_iteration", 1))
    return redirect(url_for("review.run"), 303)


@views.get("/run")
def run() -> str:
    return render_template("run.html", progress=worker().progress)


@views.post("/stop")
def stop() -> ResponseReturnValue:
    if progress := worker().progress:
        progress.is_stopping = True
    return redirect(url_for("review.run"), 303)


@views.get("/activity")
def activity() -> ResponseReturnValue:
    """Tell a waiting page what the worker is doing, and how far any run has got."""
    progress = worker().progress
    done = len(progress.iterations) if progress and not progress.is_over else None
    return {"activity": worker().activity, "iterations": done}


def _number(name: str, least: int) -> int:
    number = request.form.get(name, type=int)
    return abort(400) if number is None or number < least else number


def _decided(entries: list[Entry]) -> ResponseReturnValue:
    worker().is_unsettled = True
    accepted, rejected, withdrawn = (
        [entry for entry in entries if entry.status == status]
        for status in (ACCEPTED, REJECTED, WITHDRAWN)
    )
    if not (decided := accepted or rejected):
        tell("Nothing changed: that is already so.")
        return go_back()
    report = f'{decided[0].status.capitalize()} "{decided[0].text}" as {decided[0].label}.'
    if withdrawn:
        report += f" Withdrew what rested on it: {quoted([entry.text for entry in withdrawn])}."
    tell(report, "undoable")
    return go_back()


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
