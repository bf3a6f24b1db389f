"""Commands that take a project to new text, and to other programs."""

import sys
from contextlib import nullcontext
from typing import Any

import click
from click.core import ParameterSource

from bootie.cli import options
from bootie.cli.output import note, print_json, print_json_line, print_rows, progress_bar, say
from bootie.errors import count
from bootie.project import Project
from bootie.tasks.base import specs

ERRORS_SHOWN = 10
SAVED_GOLD = "\0"  # What --gold takes with no path, as no path can have this character.
untrained = click.option(
    "--untrained", is_flag=True, help="Use the lexicon and patterns, even after training."
)


def _pairs(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [[side.strip() for side in value.split("=", 1)] for value in values]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise click.BadParameter("put = between the two labels, as in PER=people.")
    return dict(pairs)


rename = click.option(
    "--rename",
    metavar="GOLD=LABEL",
    multiple=True,
    callback=_pairs,
    help="Take a gold label as one of the project's. May be repeated.",
)


@click.command()
@click.argument("paths", type=options.PATH, metavar="PATH...", nargs=-1, required=True)
@untrained
@click.option(
    "--min-score",
    metavar="X",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="Leave out spans and relations that score lower.",
)
@options.reading
@options.workers
@options.with_project
def tag(project: Project, paths: tuple[str, ...], **arguments: Any) -> None:
    """Tag documents, and print a line of JSON for each."""
    # The total costs a reading of the files, and a bar would garble records on the same screen.
    is_watched = sys.stderr.isatty() and not sys.stdout.isatty()
    with progress_bar("Tagging") if is_watched else nullcontext() as progress:
        for document in project.tag(paths, progress=progress, **arguments):
            print_json_line(document)


@click.command()
@click.option("--fast", is_flag=True, help="Make a less accurate tagger that runs no encoder.")
@click.option(
    "--gold",
    metavar="[PATH]",
    multiple=True,
    is_flag=False,
    flag_value=SAVED_GOLD,
    help='Labelled text to learn from; with no PATH, what was saved in "review". May be repeated.',
)
@click.option("--forget-gold", is_flag=True, help="Do without the gold that was last given.")
@rename
@click.option(
    "--entropy-weight",
    metavar="X",
    type=click.FloatRange(0, 100),
    help="How much the corpus counts against the gold; 0 for nothing.  [default: 0.4]",
)
@click.option(
    "--language-model",
    metavar="NAME",
    help="The fast tagger's word vectors: a BERT's name or folder, or none. Implies --fast."
    "  [default: distilbert/distilbert-base-uncased]",
)
@options.text_field
@options.encoding
@options.with_project
def train(project: Project, gold: tuple[str, ...], **arguments: Any) -> None:
    """Fit the tagger that "tag" then uses."""
    with progress_bar("Loading"):
        learned = project.train(
            gold=[path for path in gold if path != SAVED_GOLD],
            saved_gold=SAVED_GOLD in gold,
            **arguments,
        )
    besides = f" and {count(learned.gold_mentions, 'gold mention')}" * bool(learned.gold_mentions)
    kind, tokens = "fast" if learned.is_fast else "accurate", count(learned.tokens, "token")
    say(f"Trained the {kind} tagger on {tokens} of the corpus{besides}.")
    for label, mentions in learned.mentions.items():
        say(f"  {label}: {count(mentions, 'mention')}")
    if learned.mentions:
        say(f"  left as unknown: {count(learned.unknown_tokens, 'token')}")
    if learned.relations:
        say(f"  relations: {', '.join(learned.relations)}")


@click.command()
@click.argument("gold", metavar="[GOLD]...", nargs=-1)
@click.option("--compare", is_flag=True, help="Run and score every method, on a copy.")
@click.option(
    "--method",
    "methods",
    metavar="NAME",
    multiple=True,
    help="Compare only these. May be repeated.",
)
@rename
@untrained
@options.text_field
@options.encoding
@options.form
@options.with_project
def evaluate(
    project: Project, compare: bool, methods: tuple[str, ...], form: str | None, **arguments: Any
) -> None:
    """Score what "tag" finds against labelled text: by default, what was saved in "review"."""
    if compare or methods:
        rows = []
        for row in project.compare(methods=methods, **arguments):
            note(f"Ran {row['method']}.")
            rows.append(row)
        print_rows(sorted(rows, key=lambda row: -row["f1"]), list(rows[0]), form)
        return
    found = project.evaluate(**arguments)
    if form == "json":
        print_json(found)
        return
    rows = [*found.labels, found.overall]
    if found.relations:
        rows += [*found.relations.labels, found.relations.overall | {"label": "all relations"}]
    print_rows(rows, list(found.overall), form)
    sections = {
        "Commonest misses": found.misses[:ERRORS_SHOWN],
        "Commonest false alarms": found.false_alarms[:ERRORS_SHOWN],
        "Commonest missed relations": found.relations and found.relations.misses[:ERRORS_SHOWN],
        "Commonest false relations": found.relations
        and found.relations.false_alarms[:ERRORS_SHOWN],
        "Promoted terms, judged where the gold has them": found.iterations,
    }
    for title, listed in sections.items():
        if listed and form is None:
            say(f"\n{title}")
            print_rows(listed, list(listed[0]), form)


@click.command()
@click.argument(
    "form",
    type=click.Choice(
        dict.fromkeys(name for spec in specs().values() for name in spec.exports),
        case_sensitive=False,
    ),
)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="PATH",
    required=True,
    help="The file or folder to write.",
)
@click.option(
    "--dev",
    type=options.PATH,
    metavar="PATH",
    help="Put some documents of docbin or conll here instead.",
)
@click.option(
    "--dev-share",
    metavar="X",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.2,
    help="Their share of the documents.",
)
@untrained
@options.with_project
def export(project: Project, form: str, output: str, dev: str | None, **arguments: Any) -> None:
    """Write the lexicon, the tagger or training data for another program."""
    is_share_given = (
        click.get_current_context().get_parameter_source("dev_share") != ParameterSource.DEFAULT
    )
    if is_share_given and not dev:
        raise click.UsageError("--dev-share needs --dev, to say where that share goes.")
    done = project.export(form, output, dev=dev, **arguments)
    say(f"Wrote {done.written} to {' and '.join(filter(None, (output, dev)))}.")
    for what in done.left_out:
        note(f"Left out {what}.")
