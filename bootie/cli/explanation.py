"""Putting an explanation into words."""

from collections.abc import Iterator

from bootie.cli.output import in_context
from bootie.entries import ACCEPTED, PROMOTED, SEED, WITHDRAWN
from bootie.errors import count
from bootie.results import Explanation, Step

REASONS_SHOWN = 3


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
            yield from _reasons(
                step, leads_to=chain[place + 1].text if chain[place + 1 :] else None
            )


def _headline(step: Step) -> str:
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


def _reasons(step: Step, leads_to: str | None) -> Iterator[str]:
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
    if leads_to and "alike" in step.detail:
        yield f'  No known pair is worded just so. The nearest is "{leads_to}".'
    elif leads_to and "through" in step.detail and "agreeing" not in step.detail:
        yield f'  The first of these also extracts "{leads_to}".'
