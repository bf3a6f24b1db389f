"""Commands that ask for the user's judgement."""

import click

from bootie.cli import options
from bootie.cli.output import in_context, note, print_json, print_rows, say
from bootie.cli.steer import report
from bootie.errors import count
from bootie.project import Project
from bootie.results import Question, Variant

ANSWERS = {"y": True, "n": False, "s": None}
AUDIT_COLUMNS = ("label", "promoted", "judged", "right", "precision", "low", "high")
one_label = options.label("Only this label.")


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
