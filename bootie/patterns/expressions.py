"""Seeds such as `regex: CVE-\\d{4}-\\d+`, which say outright what a term looks like."""

import numpy as np
import regex

from bootie.entries import REGEX
from bootie.errors import BootieError
from bootie.text.spans import Spans
from bootie.text.tokens import Tokens

LONGEST = 1000
# An ordinary expression reads a million characters in a twentieth of a second.
LEAST_SECONDS, SECONDS_PER_CHARACTER = 2, 2e-6
# Compiling writes each counted repeat out, so nested counts could take all the memory.
MOST_REPEATS = 1_000_000
# With this at either end, "Tick|Ticket" goes on to try the alternative that is a whole word.
_LETTER = r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{N}]"
_NOT_IN_WORD = f"(?!(?<={_LETTER}){_LETTER})"


def tidy_expression(text: str) -> str:
    """Check a seed line, and return it in its one spelling."""
    source = text.strip()[len(REGEX) :].strip()
    if _compiled(source).fullmatch(""):
        raise BootieError(f'"{text}" would match nothing at all.\nMake it need a character.')
    return f"{REGEX} {source}"


def find_expression(tokens: Tokens, text: str) -> Spans:
    """Find the matches that are whole tokens within a line, with its spacing made single."""
    pieces = np.array(tokens.written(0, len(tokens)), object)
    pieces[tokens.opens_paragraph] = [
        "\n" + each.lstrip() for each in pieces[tokens.opens_paragraph]
    ]
    ends = np.fromiter(map(len, pieces), np.int64, len(pieces)).cumsum()
    starts = ends - np.array(list(map(len, tokens.parsed.forms)), np.int64)[tokens.parsed.form]
    written = "".join(pieces)
    seconds = LEAST_SECONDS + SECONDS_PER_CHARACTER * len(written)
    try:
        matches = _compiled(text[len(REGEX) :].strip()).finditer(written, timeout=seconds)
        start, end = np.array([match.span() for match in matches], np.int64).reshape(-1, 2).T
    except TimeoutError:
        raise BootieError(
            f'"{text}" takes too long to match.\n'
            "Simplify it: a repeat within a repeat, as in (a+)+, is the usual cause."
        ) from None
    spans = Spans(np.searchsorted(starts, start), np.searchsorted(ends, end) + 1)
    spans = spans.where(np.isin(start, starts) & np.isin(end, ends) & (start < end))
    return spans.where(Spans(spans.start + 1, spans.end).total(tokens.opens_paragraph) == 0)


def _compiled(source: str) -> regex.Pattern[str]:
    repeats = np.prod([float(n) + 1 for n in regex.findall(r"\{\s*(\d{1,99})", source)])
    try:
        if len(source) > LONGEST or repeats > MOST_REPEATS:
            raise ValueError("it is too long, or repeats too often")
        regex.compile(source)  # By itself first, so that a fault is placed in what was typed.
        return regex.compile(f"{_NOT_IN_WORD}(?:{source}){_NOT_IN_WORD}", regex.MULTILINE)
    except (regex.error, ValueError, RecursionError, OverflowError) as error:
        raise BootieError(
            f'"{source[:60]}" is not a usable regular expression: {error}.\n'
            'Write it as for Python, as in "regex: CVE-\\d{4}-\\d+".'
        ) from error
