"""What the commands print in a project of attributes."""

from collections import Counter

import click

from bootie.cli import options
from bootie.cli.output import print_rows, say
from bootie.errors import BootieError, count
from bootie.project import Project
from bootie.results import ATTRIBUTE_COLUMNS, Infoboxes, ProjectStatus, Run

ATTRIBUTES_SHOWN = 12
SCHEMA_COLUMNS = ("infobox", "articles", "attribute", "given", "examples", "filled")


@click.command()
@options.form
@options.with_project
def attributes(project: Project, form: str | None) -> None:
    """List the attribute values that were filled in."""
    if not project.spec.fills_values:
        raise BootieError(
            f'The task here is {project.task}.\nMake one with "bootie init --task attributes".'
        )
    print_rows(project.attributes(), ATTRIBUTE_COLUMNS if form else ATTRIBUTE_COLUMNS[:4], form)


def print_made(db: str, documents: int, infoboxes: Infoboxes) -> None:
    classes = len({row["infobox"] for row in infoboxes.schemas})
    say(
        f"Made {db} from {count(documents, 'article')}, {infoboxes.given:,} with attributes, "
        f"in {classes:,} {'class' if classes == 1 else 'classes'}."
    )


def print_run(project: Project, run: Run) -> None:
    for iteration in run.iterations:
        rows = project.attributes()
        articles = count(len({row["document"] for row in rows}), "article")
        say(f"Iteration {iteration.number} filled in {count(len(rows), 'value')} in {articles}.")
        counts = sorted(Counter(row["name"] for row in rows).items(), key=lambda p: (-p[1], p[0]))
        for name, number in counts[:ATTRIBUTES_SHOWN]:
            say(f"  {name}: {number:,}")
        if more := len(counts[ATTRIBUTES_SHOWN:]):
            say(f'  and {count(more, "other attribute")}; see "bootie status"')
    if run.stop:
        say(f"Stopped: {run.stop.reason}.")


def print_status(
    project: Project, status: ProjectStatus, infoboxes: Infoboxes, form: str | None
) -> None:
    if form:
        print_rows(infoboxes.schemas, SCHEMA_COLUMNS, form)
        return
    articles, iterations = count(status.documents, "article"), count(status.iterations, "iteration")
    say(f"{project.path}: {articles}, {infoboxes.given:,} with attributes, {iterations}")
    say(f"Tags from {status.model}, extractors {infoboxes.extractors}, task attributes\n")
    rows = [row | {"infobox": row["infobox"] or "(none)"} for row in infoboxes.schemas]
    print_rows(rows, SCHEMA_COLUMNS, form)
    if infoboxes.extractors != "trained":
        say('\nRun "bootie iterate" to learn from the articles as they now are.')
