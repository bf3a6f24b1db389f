"""Cutting a document into passages: stretches of text that no sentence runs out of.

A line break ends a passage unless it only wraps a sentence. Which it does is judged from the
document's own line lengths and capitals, so the user need not say.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

LONGEST_PASSAGE = 4000
NARROWEST_WRAP, WIDEST_WRAP = 35, 160
# Ragged margins and proportional fonts leave wrapped lines a little short.
FULL_LINE = 0.85

_LINE = re.compile(r"\S(?:[^\n\r\f\u2028\u2029]*\S)?")
_BLANK_LINE = re.compile(r"\n\s*\n|\r[ \t]*\r|[\f\u2029]")
_FINISHED = re.compile(r"""[.!?…。！？]["'”’)\]]*$""")
_BULLET = re.compile(r"(?:[-*•·–#>]+|\d{1,2}[.)])\s")
_LAST_SENTENCE_END = re.compile(r".*(?:\w{3}[.!?]\s|[。！？])", re.DOTALL)
_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


class Passage(NamedTuple):
    start: int
    text: str
    opens_paragraph: bool


def passages_of(text: str) -> Iterator[Passage]:
    """Yield the passages of a document, which between them hold all its text."""
    lines = list(_LINE.finditer(text))
    if not lines:
        return
    contents = [line.group() for line in lines]
    width = _wrap_width(contents)
    # Where no line ends a sentence, as in a list or a chat, each line stands alone.
    is_prose = any(map(_is_finished, contents)) or (
        bool(width) and not contents[0].islower() and _fills_margin(contents)
    )
    start, opens_paragraph = lines[0].start(), True
    for line, following in pairwise(lines):
        blank = _BLANK_LINE.search(text, line.end(), following.start()) is not None
        if blank or not (is_prose and _wraps(line.group(), following.group(), width)):
            yield from _short_passages(text, start, line.end(), opens_paragraph)
            start, opens_paragraph = following.start(), blank
    yield from _short_passages(text, start, lines[-1].end(), opens_paragraph)


def numbered_passages(documents: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Passage]]:
    return ((number, passage) for number, text in documents for passage in passages_of(text))


def _wrap_width(lines: list[str]) -> int | None:
    """Return the width that the lines were wrapped to, if they were."""
    # Not the very longest line: one long address should not hide the margin.
    width = sorted(map(len, lines))[len(lines) * 9 // 10]
    if width > WIDEST_WRAP:
        return None
    unfinished = [(line, after) for line, after in pairwise(lines) if not _is_finished(line)]
    full = [(line, after) for line, after in unfinished if _is_full(line, after, width)]
    # Headlines and table rows also look full, but few of them run on into the next.
    running_on = sum(_runs_on(line, after) for line, after in full)
    wrapped = running_on > 0 and 2 * len(full) >= len(unfinished) and 3 * running_on >= len(full)
    return width if wrapped or (_is_finished(lines[-1]) and _fills_margin(lines)) else None


def _fills_margin(lines: list[str]) -> bool:
    """A short text shows its margin only in that no line had room for the next word."""
    margin = max(map(len, lines))
    needed = [
        len(line) + 1 + len(after.split(maxsplit=1)[0])
        for line, after in pairwise(lines)
        if not _is_finished(line)
    ]
    return NARROWEST_WRAP <= margin < min(needed, default=0)


def _wraps(line: str, following: str, width: int | None) -> bool:
    if _BULLET.match(following):
        return False
    if width and _is_full(line, following, width):
        return True
    has_capitals = " " in line and not line.islower()
    return has_capitals and following[0].islower() and not _is_finished(line)


def _runs_on(line: str, following: str) -> bool:
    ends_its_sentence = _is_finished(following) and len(line) >= max(40, len(following))
    return following[0].islower() or line.endswith(",") or ends_its_sentence


def _is_full(line: str, following: str, width: int) -> bool:
    next_word = following.split(maxsplit=1)[0]
    return " " in line and len(line) + 1 + len(next_word) > FULL_LINE * width


def _is_finished(line: str) -> bool:
    return _FINISHED.search(line[-8:]) is not None


def _short_passages(text: str, start: int, end: int, opens_paragraph: bool) -> Iterator[Passage]:
    """Cut a long stretch at sentence ends, since the parser's memory grows with its input."""
    while end - start > LONGEST_PASSAGE:
        limit = start + LONGEST_PASSAGE
        found = _LAST_SENTENCE_END.match(text, start, limit) or _LAST_SPACE.match(
            text, start, limit
        )
        cut = found.end() if found else limit
        yield Passage(start, text[start:cut], opens_paragraph)
        start, opens_paragraph = cut, False
    yield Passage(start, text[start:end], opens_paragraph)
