"""Commands that overrule the loop, or take something back."""

import click

from bootie.cli import options
from bootie.cli.output import say
from bootie.entries import ACCEPTED, REJECTED, REMOVED, SEED, Entry
from bootie.errors import count
from bootie.project import Project

_DONE = {
    ACCEPTED: 'accepted "{text}" as {label}',
    REJECTED: 'rejected "{text}" as {label}',
    SEED: 'added "{text}" to {label}',
    REMOVED: 'removed "{text}" from {label}',
}


@click.command()
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@options.label("The label to accept it as, if not the one it has.")
@options.with_project
def accept(project: Project, texts: tuple[str, ...], label: str | None) -> None:
    """Accept terms or patterns, promoted or not."""
    _report("You", project.accept(*texts, label=label))


@click.command()
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@options.label("The label to bar it from, if not the one it has.")
@options.with_project
def reject(project: Project, texts: tuple[str, ...], label: str | None) -> None:
    """Reject terms or patterns, promoted or not."""
    _report("You", project.reject(*texts, label=label))


@click.command()
@options.with_project
def undo(project: Project) -> None:
    """Take back the last accept, reject or change of seeds."""
    _report("Undone:", project.undo())


@click.command()
@click.argument("iteration", metavar="N", type=click.IntRange(0))
@options.with_project
def rewind(project: Project, iteration: int) -> None:
    """Set aside the iterations after N. Seeds and decisions stay."""
    set_aside = project.rewind(iteration)
    say(f"Set aside {count(set_aside, 'iteration')}; the next will be {iteration + 1}.")


def _report(opening: str, decisions: list[Entry]) -> None:
    for decision in decisions:
        say(f"{opening} {_DONE[decision.status].format(**decision._asdict())}.")
    if not decisions:
        say("Nothing changed: that is already a seed.")
