"""Commands that overrule the loop, or take something back."""

from typing import Any

import click

from bootie.cli import options
from bootie.cli.output import say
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
