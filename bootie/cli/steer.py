"""Commands that ask for the user's judgement, record it or take it back."""

import signal
import webbrowser
from contextlib import suppress
from typing import Any

import click

from bootie.cli import options
from bootie.cli.output import in_context, note, print_json, print_rows, say
from bootie.entries import (
    ACCEPTED,
    MERGED,
    REJECTED,
    REMOVED,
    SEED,
    SEPARATED,
    SKIPPED,
    WITHDRAWN,
    Entry,
)
from bootie.errors import count
from bootie.project import Project
from bootie.results import Question, Variant

_DONE = {
    ACCEPTED: 'accepted "{text}" as {label}',
    REJECTED: 'rejected "{text}" as {label}',
    SEED: 'added "{text}" to {label}',
    REMOVED: 'removed "{text}" from {label}',
    WITHDRAWN: 'thereby withdrew "{text}" from {label}',
    MERGED: 'merged "{text}" into "{label}"',
    SEPARATED: 'kept "{text}" apart from "{label}"',
    SKIPPED: 'skipped "{text}" in the audit of {label}',
}
things = options.together(
    click.argument("texts", metavar="[TEXT]...", nargs=-1),
    click.option(
        "--file",
        "files",
        type=options.PATH,
        metavar="PATH",
        multiple=True,
        help="A list or table of them. May be repeated.",
    ),
    options.encoding,
)
ANSWERS = {"y": True, "n": False, "s": None}
AUDIT_COLUMNS = ("label", "promoted", "judged", "right", "precision", "low", "high")
one_label = options.label("Only this label.")


@click.command()
@things
@options.label("The label to accept it as, if not the one it has.")
@options.with_project
def accept(project: Project, texts: tuple[str, ...], **arguments: Any) -> None:
    """Accept terms, patterns, pairs, keywords or documents, promoted or not."""
    _insist_on(texts or arguments["files"])
    report("You", project.accept(*texts, **arguments))


@click.command()
@things
@options.label("The label to bar it from, if not the one it has.")
@options.with_project
def reject(project: Project, texts: tuple[str, ...], **arguments: Any) -> None:
    """Reject them, and withdraw what rested on them alone."""
    _insist_on(texts or arguments["files"])
    report("You", project.reject(*texts, **arguments))


@click.command()
@options.with_project
def undo(project: Project) -> None:
    """Take back the last decision, merger, verdict or change of seeds."""
    report("Undone:", project.undo())


@click.command()
@click.argument("iteration", metavar="N", type=click.IntRange(0))
@options.with_project
def rewind(project: Project, iteration: int) -> None:
    """Set aside the iterations after N. Seeds and decisions stay."""
    set_aside = project.rewind(iteration)
    say(f"Set aside {count(set_aside, 'iteration')}; the next will be {iteration + 1}.")


def report(opening: str, decisions: list[Entry]) -> None:
    for decision in decisions:
        say(f"{opening} {_DONE[decision.status].format(**decision._asdict())}.")
    if not decisions:
        say("Nothing changed: that is already a seed.")


def _insist_on(given: tuple[str, ...]) -> None:
    if not given:
        raise click.UsageError("Give a term, pattern, pair or document, or --file.")


@click.command()
@click.option("--limit", metavar="N", type=click.IntRange(1), default=20, help="How many.")
@one_label
@options.form
@options.with_project
def queue(project: Project, limit: int, label: str | None, form: str | None) -> None:
    """List the items whose acceptance or rejection would teach the most."""
    questions = project.queue(limit, label)
    if form == "json":
        print_json(questions)
        return
    rows = [question._asdict() for question in questions]
    print_rows(rows, ["kind", "text", "label", "score", "reason"], form)


@click.command()
@click.option(
    "-n",
    metavar="N",
    type=click.IntRange(0),
    default=30,
    help="The sample for each label; 0 only reports.",
)
@one_label
@options.form
@options.with_project
def audit(project: Project, n: int, label: str | None, form: str | None) -> None:
    """Judge a random sample of the finds, and estimate each label's precision."""
    questions, answered = project.audit_sample(n, label), 0
    while questions and (answer := _ask(_described(questions[0], len(questions)))) != "q":
        project.judge(questions[0].text, questions[0].label, ANSWERS[answer])
        questions, answered = project.audit_sample(n, label), answered + 1
    if answered:
        project.settle()
    print_rows(rows := project.audit(label), AUDIT_COLUMNS, form)
    if waiting := sum(row["waiting"] for row in rows):
        note(f"{count(waiting, 'verdict')} cannot fairly count until you judge the newer finds.")
    if form is None:
        say("\nWith 95% confidence, the precision of what was promoted lies between low and high.")


@click.command()
@click.option("--confirm", is_flag=True, help="Ask about each, and merge those that you confirm.")
@one_label
@options.form
@options.with_project
def variants(project: Project, confirm: bool, label: str | None, form: str | None) -> None:
    """Suggest terms that name one thing."""
    found = project.variants(label)
    if not confirm:
        print_rows([variant._asdict() for variant in found], Variant._fields, form)
        return
    for text, canonical, _, reason in found:
        if (answer := _ask(f'Is "{text}" the same as "{canonical}" ({reason})?')) == "q":
            return
        if answer != "s":
            report("You", (project.merge if answer == "y" else project.separate)(canonical, text))


@click.command()
@click.argument("canonical")
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@options.with_project
def merge(project: Project, canonical: str, texts: tuple[str, ...]) -> None:
    """Give terms one canonical name, which may be a term or an id of your own."""
    report("You", project.merge(canonical, *texts))


@click.command()
@click.argument("first")
@click.argument("second")
@options.with_project
def separate(project: Project, first: str, second: str) -> None:
    """Say that two terms name different things, whether or not they were merged."""
    report("You", project.separate(first, second))


def _described(question: Question, left: int) -> str:
    examples = "".join(f"\n    {in_context(mention)}" for mention in question.examples)
    return f'\nIs "{question.text}" right as {question.label}? ({left:,} to go){examples}'


def _ask(question: str) -> str:
    """Take the end of the input, or Ctrl-C, as the wish to stop. Each answer is already stored."""
    note(question)
    choices = click.Choice([*ANSWERS, "q"], case_sensitive=False)
    try:
        return click.prompt(
            "[y]es, [n]o, [s]kip or [q]uit", type=choices, show_choices=False, err=True
        )
    except click.Abort:
        note("")
        return "q"


@click.command()
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    help="The port to listen on.  [default: 8765, or any that is free]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.db
def review(db: str, port: int | None, no_browser: bool) -> None:
    """Review, explore and steer the project in a local web page."""
    from bootie.web.app import Server

    # Being told to end is as good as Ctrl-C: the mentions must be brought up to date.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server = Server(db, port)
    with suppress(KeyboardInterrupt):
        say(f"Reviewing {db} at {server.url}")
        note("Press Ctrl-C to stop.")
        if not no_browser:
            server.open_with(webbrowser.open)
        server.run()
    note("Finishing. Your answers are already saved, so another Ctrl-C loses none.")
    server.close()
