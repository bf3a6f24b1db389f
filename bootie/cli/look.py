"""Commands that only read."""

from collections.abc import Sequence
from typing import Any

import click

from bootie.cli import attributes, options
from bootie.cli.explanation import explanation_lines
from bootie.cli.output import in_context, print_json, print_rows, say
from bootie.entries import ARROW
from bootie.errors import count, quoted
from bootie.project import Project
from bootie.results import PAIR_COLUMNS, TERM_COLUMNS

TERMS_SHOWN = 15

one_label = options.label("Show only this label.")
merged = click.option("--merged", is_flag=True, help="Give one row for each canonical name.")


@click.command()
@one_label
@options.form
@options.with_project
def status(project: Project, label: str | None, form: str | None) -> None:
    """Sum up the project."""
    status = project.status(label)
    if form == "json":
        print_json(status)
        return
    if status.infoboxes:
        attributes.print_status(project, status, status.infoboxes, form)
        return
    if form is None:
        documents = count(status.documents, "document")
        iterations = count(status.iterations, "iteration")
        say(f"{project.path}: {documents}, {iterations}")
        task = f"tagger {status.tagger}" if status.task == "terms" else f"task {status.task}"
        say(f"Parser {status.model}, encoder {status.encoder}, {task}\n")
    found = ["terms", "patterns"] if status.task == "terms" else ["terms", "labelled"]
    found[1:1] = ["pairs"] * bool(status.relations)
    rows = [row | {"labelled": status.labelled.get(row["label"], 0)} for row in status.labels]
    print_rows(rows, ["label", "seeds", *found, "rejected", "withdrawn"], form)
    if form is None and status.sample:
        say(f"\nLearning uses a sample of {status.sample[0]:,} of {status.sample[1]:,} tokens.")
    if form is None and status.stop_reason:
        say(f"\nThe last run stopped: {status.stop_reason}.")
    if form is None and status.unmatched_seeds:
        say(f"\nSeeds with no mentions: {quoted(status.unmatched_seeds, 10)}.")
    if form is None and status.doubted_seeds:
        say('\nSeeds unlike the rest of their label (see "bootie search" and "bootie remove"):')
        for seed in status.doubted_seeds[:TERMS_SHOWN]:
            say(f'  "{seed["term"]}" under {seed["label"]}: {seed["cause"]}')


@click.command()
@one_label
@options.form
@merged
@options.with_project
def terms(project: Project, label: str | None, form: str | None, merged: bool) -> None:
    """List the terms."""
    _print_named(project.terms(label, merged=merged), TERM_COLUMNS, form)


@click.command()
@one_label
@options.form
@options.with_project
def patterns(project: Project, label: str | None, form: str | None) -> None:
    """List the patterns."""
    print_rows(project.patterns(label), ["pattern", "label", "iteration", "score", "status"], form)


@click.command()
@one_label
@options.form
@merged
@options.with_project
def pairs(project: Project, label: str | None, form: str | None, merged: bool) -> None:
    """List the pairs of each relation."""
    _print_named(project.pairs(label, merged=merged), PAIR_COLUMNS, form)


@click.command(context_settings=options.TAKES_TEXT)
@click.argument("text")
@options.as_json
@options.with_project
def why(project: Project, text: str, form: str | None) -> None:
    """Explain a term, a pattern, a pair or a document's label, back to the seeds."""
    explanation = project.why(text)
    if form == "json":
        print_json(explanation)
    else:
        say("\n".join(explanation_lines(explanation)))


@click.command(context_settings=options.TAKES_TEXT)
@click.argument("text")
@click.option("--limit", metavar="N", type=click.IntRange(0), default=20, help="Mentions to show.")
@options.as_json
@options.with_project
def search(project: Project, text: str, limit: int, form: str | None) -> None:
    """Show where a term occurs, or what a pattern would extract."""
    found = project.search(text, limit)
    if form == "json":
        print_json(found)
        return
    if not found.total:
        near = f" It has {quoted(found.near_spellings)}." if found.near_spellings else ""
        say(f'"{text}" matches nothing in the corpus.{near}')
        return
    listed = ", ".join(f"{term} ({number:,})" for term, number in found.terms[:TERMS_SHOWN])
    more = ", …" if len(found.terms) > TERMS_SHOWN else ""
    noun = "pair" if all(ARROW in term for term, _ in found.terms) else "term"
    say(f"{count(found.total, 'mention')} of {count(len(found.terms), noun)}: {listed}{more}\n")
    for mention in found.mentions:
        say(f"{mention.document}: {in_context(mention)}")
    if found.total > len(found.mentions):
        say(f"… and {found.total - len(found.mentions):,} more; see --limit.")


def _print_named(rows: list[dict[str, Any]], columns: Sequence[str], form: str | None) -> None:
    """Leave the canonical names out of a plain table in which they only repeat the terms."""
    columns = list(rows[0]) if rows else columns
    plain = {"canonical": "term", "canonical_head": "head", "canonical_tail": "tail"}
    if not form and all(row[n] == row[plain[n]] for row in rows for n in plain if n in row):
        columns = [name for name in columns if name not in plain]
    print_rows(rows, columns, form)
