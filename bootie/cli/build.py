"""Commands that make a project and grow it."""

import shutil
import sys
import textwrap
from contextlib import ExitStack
from typing import Any

import click

from bootie.cli import attributes, options
from bootie.cli.output import progress_bar, say
from bootie.errors import count
from bootie.project import Project
from bootie.results import Iteration, Miss, Scored
from bootie.tasks.base import specs

PATTERNS_SHOWN = 3


@click.command()
@options.seeds
@options.corpus
@click.option("--task", type=click.Choice(specs()), default="terms", help="What to label.")
@click.option(
    "--word",
    metavar="WORD",
    multiple=True,
    help="For senses: the word. Repeat for its other forms.",
)
@click.option("--language", metavar="CODE", help="The text's language, such as de.  [default: en]")
@click.option(
    "--model",
    metavar="NAME",
    help="A spaCy pipeline's name or folder, or blank:LANG.  [default: en_core_web_sm]",
)
@click.option(
    "--encoder",
    metavar="NAME",
    help="An encoder's name or folder, or none.  [default: one for the task and language]",
)
@options.reading
@options.parsing
@click.option(
    "--force", is_flag=True, help="Replace a project, keeping a copy if it has your work."
)
@options.db
def init(db: str, corpus: tuple[str, ...], **arguments: Any) -> None:
    """Make a project from seeds and a corpus (by default, corpora/)."""
    with progress_bar("Reading"):
        project = Project.init(db, corpus=corpus or "corpora", **arguments)
    with project:
        status = project.status()
    if status.infoboxes:
        attributes.print_made(db, status.documents, status.infoboxes)
        return
    seeds = "; ".join(f"{count(row['seeds'], 'seed')} for {row['label']}" for row in status.labels)
    say(f"Made {db} from {count(status.documents, 'document')}, with {seeds or 'no seeds'}.")


@click.command()
@click.option("-n", metavar="N", type=click.IntRange(1), default=1, help="How many iterations.")
@click.option(
    "--per-iteration",
    metavar="N",
    type=click.IntRange(1),
    default=10,
    help="The most terms or pairs to promote for each label in each.",
)
@click.option(
    "--until-done", is_flag=True, help="Go on, in growing batches, until nothing is left."
)
@click.option(
    "--method",
    type=click.Choice(dict.fromkeys(name for spec in specs().values() for name in spec.methods)),
    help="[default: agreement for terms, kylin for attributes, else blend]",
)
@click.option(
    "--sample",
    metavar="TOKENS",
    type=click.IntRange(1),
    help="Learn from this much of a large corpus, from now on.  [default: 1000000]",
)
@options.workers
@options.with_project
def iterate(project: Project, **arguments: Any) -> None:
    """Let terms and patterns find each other, or labels and keywords."""
    if project.spec.fills_values:
        with progress_bar("Training"):
            run = project.iterate(**arguments)
        attributes.print_run(project, run)
        return
    with ExitStack() as loading:
        loading.enter_context(progress_bar("Loading"))

        def show(iteration: Iteration) -> None:
            loading.close()
            _print_iteration(iteration)

        run = project.iterate(on_iteration=show, **arguments)
    terms = count(sum(len(iteration.terms) for iteration in run.iterations), "term")
    patterns = count(sum(len(iteration.patterns) for iteration in run.iterations), "pattern")
    found = (
        f"{terms} and {patterns}" if project.spec.finds_spans else terms.replace("term", "keyword")
    )
    if project.status().relations:
        pairs = sum(len(iteration.pairs) for iteration in run.iterations)
        found = f"{count(pairs, 'pair')}, {found}".replace(", 0 terms", "")
    done = f"{count(len(run.iterations), 'iteration')} found {found}."
    if run.stop is None:
        say(f"{done} Stopped as asked; there may be more.")
        return
    say(f"{done} Stopped: {run.stop.reason}.")
    for label, misses in _by_label(run.stop.nearest_misses).items():
        nearest = ", ".join(_as_missed(miss) for miss in misses)
        _say_wrapped(f"Nearest misses for {label}: {nearest}", indent=2)


@click.command()
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@options.label("The label for TEXT, if the project has none or several.")
@options.seeds
@options.corpus
@click.option("--replace", is_flag=True, help="Replace other files' documents that have these ids.")
@options.reading
@options.parsing
@options.with_project
def add(project: Project, texts: tuple[str, ...], label: str | None, **arguments: Any) -> None:
    """Add seeds or documents. Only new text is parsed."""
    if not (texts or arguments["seeds"] or arguments["corpus"]):
        raise click.UsageError("Give a term or pattern, --seeds or --corpus.")
    with progress_bar("Reading"):
        changes = project.add(*texts, label=label, **arguments)
    say(f"Added {count(changes.seeds, 'seed')} and {count(changes.documents, 'document')}.")
    if changes.replaced or changes.unchanged:
        say(f"Replaced {count(changes.replaced, 'document')}; {changes.unchanged:,} unchanged.")


@click.command()
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@options.label("Remove TEXT from this label only.")
@options.seeds
@options.corpus
@click.option(
    "--document", "documents", metavar="ID", multiple=True, help="A document. May be repeated."
)
@click.option(
    "--purge", is_flag=True, help="Also erase all that was learned and is no longer in the corpus."
)
@options.encoding
@options.with_project
def remove(project: Project, texts: tuple[str, ...], **arguments: Any) -> None:
    """Remove seeds or documents. A removed document's text leaves the file."""
    if not (texts or any(arguments[name] for name in ("seeds", "corpus", "documents", "purge"))):
        raise click.UsageError("Give a term or pattern, --seeds, --corpus, --document or --purge.")
    changes = project.remove(*texts, **arguments)
    say(f"Removed {count(changes.seeds, 'seed')} and {count(changes.documents, 'document')}.")
    if arguments["purge"]:
        say(f"Purged {changes.purged:,} of the log's terms, patterns and pairs.")


@click.command()
@click.option("--model", metavar="NAME", help="A spaCy pipeline's name or folder, or blank:LANG.")
@click.option("--encoder", metavar="NAME", help="An encoder's name or folder, or none.")
@options.workers
@options.with_project
def switch(project: Project, **arguments: Any) -> None:
    """Change the parser or the encoder, and keep all your work."""
    with progress_bar("Reading"):
        project.switch(**arguments)
    status = project.status()
    say(f"The model is now {status.model}, and the encoder {status.encoder}.")
    if status.iterations:
        say('What was found stays. To find it all afresh, run "bootie rewind 0".')


def _print_iteration(iteration: Iteration) -> None:
    changes = (
        "" if iteration.relabelled is None else f": {count(iteration.relabelled, 'new label')}"
    )
    say(f"Iteration {iteration.number}{changes}")
    terms, patterns = _by_label([*iteration.terms, *iteration.pairs]), _by_label(iteration.patterns)
    withdrawn = _by_label(iteration.withdrawn)
    for label in sorted([*terms, *iteration.used_up]):
        _say_wrapped(f"{label}: {_listed(terms.get(label, [])) or 'used up, for now'}", indent=2)
        if found := patterns.get(label):
            best = "  |  ".join(pattern.text for pattern in found[:PATTERNS_SHOWN])
            more = len(found) - PATTERNS_SHOWN
            _say_wrapped(f"patterns: {best}" + f"  (+{more})" * (more > 0), indent=4)
        if label in withdrawn:
            _say_wrapped(f"withdrawn: {_listed(withdrawn[label])}", indent=4)


def _as_missed(miss: Miss) -> str:
    return f"{miss.text} ({miss.score:.2f}{f', but {miss.obstacle}' if miss.obstacle else ''})"


def _by_label[Find: (Scored, Miss)](finds: list[Find]) -> dict[str, list[Find]]:
    groups: dict[str, list[Find]] = {}
    for find in finds:
        groups.setdefault(find.label, []).append(find)
    return groups


def _listed(finds: list[Scored]) -> str:
    return ", ".join(find.text for find in finds)


def _say_wrapped(text: str, indent: int) -> None:
    """Wrap for a terminal. Piped output keeps each list on a line, so that grep finds a name."""
    if sys.stdout.isatty():
        width = shutil.get_terminal_size().columns - indent
        text = textwrap.fill(text, width, subsequent_indent="    ", break_on_hyphens=False)
    say(textwrap.indent(text, " " * indent))
