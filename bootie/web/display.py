"""Words and text, as the templates show them."""

import re
from collections.abc import Iterator

from flask import url_for

from bootie.actions.passages import Mark, Passage
from bootie.results import Mention
from bootie.web.context import outline
from bootie.web.notices import Notice

COLOURS = 8
CONTEXT_CHARACTERS = 130


def colour(label: str) -> str:
    """Name a label's class in the stylesheet. Its name is always shown as well."""
    labels = outline().labels
    return f"c{labels.index(label) % COLOURS}" if label in labels else "c-other"


def noun(kind: str = "term") -> str:
    """Return what this task calls a kind of item."""
    if kind == "document" and outline().task == "senses":
        return "sentence"
    return "keyword" if kind == "term" and outline().task != "terms" else kind


def menu() -> dict[str, dict[str, str]]:
    """Return the titles and addresses of this task's views, in groups."""
    task, relations = outline().task, outline().relations

    def lists(**titles: str) -> dict[str, str]:
        return {title: url_for("explore.listing", name=name) for name, title in titles.items()}

    review = {"Questions": url_for("steer.review")}
    growth = {"Growth": url_for("understand.growth")}
    onward = {"Accuracy": url_for("check.audit"), "Look for more": url_for("steer.run")}
    search = {"Search the text": url_for("explore.try_out")}
    if task == "attributes":
        explore = lists(attributes="Attributes", documents="Articles")
        return {"Review": {"Overview": url_for("steer.review")}, "Explore": explore, "Try": search}
    if task != "terms":
        explore = lists(terms="Keywords", labelled="Labels", documents="Documents")
        return {
            "Review": review | onward,
            "Explore": explore,
            "Understand": growth,
            "Try": search,
        }
    pairs = lists(pairs="Pairs") if relations else {}
    return {
        "Review": review | {"Variants": url_for("check.variants")} | onward,
        "Explore": lists(terms="Terms", patterns="Patterns") | pairs | lists(documents="Documents"),
        "Understand": growth | ({"Graph": url_for("understand.graph")} if relations else {}),
        "Try": {"Try a pattern": url_for("explore.try_out")},
    }


def sure(score: float | None) -> str:
    """Some methods' scores are not probabilities, so none is shown as a percentage."""
    return "" if score is None else f"{score:.2f}"


def around(mention: Mention) -> tuple[str, str, str]:
    return mention.clipped(CONTEXT_CHARACTERS)


def pieces(passage: Passage) -> Iterator[tuple[str, Mark | None]]:
    """Yield the text before each span and the span's own, with one character for each stored one.

    HTML drops carriage returns and nulls, which would shift the offsets of what is selected.
    """
    text = re.sub("\r(?=\n)", "\u200b", passage.text).replace("\r", "\n").replace("\0", "\ufffd")
    done = 0
    for span in passage.spans:
        yield text[done : span.start], None
        yield text[span.start : span.end], span
        done = span.end
    yield text[done:], None


def drained(notices: list[Notice]) -> Iterator[Notice]:
    while notices:
        yield notices.pop(0)
