"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from bootie.project import DEFAULT_PATH, Project

Command = Callable[..., Any]
# It is only for completion. A file that cannot be read gets bootie's own message.
PATH = click.Path(readable=False)
db = click.option(
    "--db",
    type=PATH,
    metavar="PATH",
    default=DEFAULT_PATH,
    envvar="BOOTIE_DB",
    show_envvar=True,
    help="The project file.",
)
seeds = click.option(
    "--seeds",
    type=PATH,
    metavar="PATH",
    multiple=True,
    help="A seed file or folder. May be repeated.",
)
corpus = click.option(
    "--corpus",
    type=PATH,
    metavar="PATH",
    multiple=True,
    help="A corpus file or folder. May be repeated.",
)
encoding = click.option("--encoding", metavar="NAME", default="UTF-8", help="The files' encoding.")
text_field = click.option(
    "--text-field", metavar="NAME", default="text", help="The field with the text."
)
as_json = click.option("--json", "form", flag_value="json", help="Print JSON.")
# A pattern may begin with a hyphen. Commands that write need "--" before one, so that a mistyped
# option is never taken for a term.
TAKES_TEXT = {"ignore_unknown_options": True}


def together(*options: Command) -> Command:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


workers = together(
    click.option("--workers", metavar="N", type=click.IntRange(1), help="Use N cores, not all."),
    click.option("--scheduler", metavar="ADDRESS", help="Use the Dask cluster at this address."),
)

reading = together(
    text_field,
    click.option("--id-field", metavar="NAME", help='The field with the id, if it is not "id".'),
    encoding,
)

parsing = together(
    click.option("--skip-unreadable", is_flag=True, help="Leave out files that cannot be read."),
    workers,
)

form = together(as_json, click.option("--csv", "form", flag_value="csv", help="Print CSV."))


def label(help: str) -> Command:
    return click.option("--label", metavar="LABEL", help=help)


def with_project(command: Command) -> Command:
    """Add --db, and call the command with that project open."""

    @db
    @wraps(command)
    def opened(db: str, **arguments: Any) -> None:
        with Project(db) as project:
            command(project, **arguments)

    return opened
