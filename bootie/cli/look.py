"""Commands that only read."""

from collections.abc import Iterator, Sequence
from typing import Any

import click

from bootie.cli import attributes, options
from bootie.cli.output import in_context, print_json, print_rows, say
from bootie.entries import ACCEPTED, ARROW, PROMOTED, SEED, WITHDRAWN
from bootie.errors import count, quoted
from bootie.project import Project
from bootie.results import PAIR_COLUMNS, TERM_COLUMNS, Derivation, Explanation

TERMS_SHOWN = 15

one_label = options.label("Show only this label.")
merged = click.option("--merged", is_flag=True, help="Give one row for each canonical name.")
REASONS_SHOWN = 3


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
        task = f"tagger {status.tagger}" if project.spec.finds_spans else f"task {status.task}"
        say(f"Parser {status.model}, encoder {status.encoder}, {task}\n")
    found = ["terms", "patterns"] if project.spec.finds_spans else ["terms", "labelled"]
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


def explanation_lines(explanation: Explanation) -> Iterator[str]:
    yield from explanation.account
    if explanation.why_not:
        yield f'"{explanation.text}" has not been promoted.'
        yield from (f"  {line}" for line in explanation.why_not)
    for number, chain in enumerate(explanation.chains):
        for place, step in enumerate(chain):
            if number or place:
                yield ""
            yield _headline(step)
            if views := step.detail.get("views"):
                parts = ", ".join(f"{view} {part:+.1f}" for view, part in views.items())
                yield f"  Each view's part, in log-odds: {parts}."
            if wordings := step.detail.get("hypotheses"):
                either = " or ".join(f'"{wording}"' for wording in wordings)
                chance = step.detail["implied"]
                yield f"  Its best statement implies {either} with a chance of {chance:.2f}."
            if "occurrences" in step.detail:
                times, fitting = count(step.detail["occurrences"], "time"), step.detail["fitting"]
                yield f"  It occurs {times}, and in {fitting:,} of them it reads like the seeds."
            if "pair" in step.detail:
                yield f"  It is in a pair that scores {step.detail['pair']}."
            yield from _reasons(
                step, leads_to=chain[place + 1].text if chain[place + 1 :] else None
            )


def _headline(step: Derivation) -> str:
    subject = f'{"" if step.kind == "term" else f"The {step.kind} "}"{step.text}"'
    origin = f" ({step.origin})" if step.origin else ""
    if step.kind == "document" and step.status == PROMOTED:
        return (
            f"{subject} has been {step.label}{origin} since iteration {step.iteration}, "
            f"scoring {step.score:.2f} by {step.method}."
        )
    if step.status == SEED:
        return f"{subject} is a seed for {step.label}{origin}."
    if step.status == PROMOTED:
        return (
            f"{subject} was promoted to {step.label} in iteration {step.iteration}, "
            f"scoring {step.score:.2f} by {step.method}."
        )
    if step.status == WITHDRAWN:
        cause = step.detail["cause"]
        return f"{subject} was withdrawn from {step.label} in iteration {step.iteration}: {cause}."
    verdict = "accepted" if step.status == ACCEPTED else "rejected"
    return f"{subject} was {verdict} as {step.label} by you{origin}."


def _reasons(step: Derivation, leads_to: str | None) -> Iterator[str]:
    if not step.reasons:
        return
    if step.kind == "document":
        yield f"  It has {count(len(step.reasons), 'keyword')} of that label, such as:"
    elif "agreeing" in step.detail:
        items, agreeing = count(step.detail["items"], "item"), step.detail["agreeing"]
        yield f"  Of the {items} that have it, {agreeing:,} were {step.label}. It occurs with:"
    elif step.kind in ("term", "pair"):
        earlier = "It was" if step.status == PROMOTED else "It had been promoted, as it was"
        among = ", among them" if len(step.reasons) > REASONS_SHOWN else ""
        yield f"  {earlier} supported by {count(len(step.reasons), 'pattern')}{among}:"
    elif "known" in step.detail:
        extracted = count(step.detail["extracted"], "pair" if "[Y]" in step.text else "term")
        known = step.detail["known"]
        yield f"  Of the {extracted} that it extracts, {known:,} counted as {step.label}, such as:"
    # The reason that the explanation goes on with must be among those shown.
    shown = sorted(step.reasons, key=lambda reason: reason.text != leads_to)[:REASONS_SHOWN]
    for reason in shown:
        times = f" ({reason.sentences:,} times)" if reason.sentences > 1 else ""
        yield f"    {reason.text}{times}"
        if reason.example:
            yield f"        {in_context(reason.example)}  ({reason.example.document})"
    if leads_to and "alike" in step.detail and step.kind == "term":
        yield f'  Of the terms that you gave, it is most like "{leads_to}".'
    elif leads_to and "alike" in step.detail:
        yield f'  No known pair is worded just so. The nearest is "{leads_to}".'
    elif leads_to and "through" in step.detail and "agreeing" not in step.detail:
        yield f'  The first of these also extracts "{leads_to}".'
