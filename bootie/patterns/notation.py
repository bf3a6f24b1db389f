"""Patterns as people read and write them. `parse_pattern(str(p)) == p` for every pattern."""

import re
from dataclasses import dataclass
from itertools import pairwise

from bootie.entries import REGEX
from bootie.errors import BootieError
from bootie.text.words import words_of

SLOT, SECOND_SLOT, NUMBER, START, END = "[X]", "[Y]", "[NUM]", "[START]", "[END]"
LONGEST_PATTERN = 30

SUBJECT = "<subject of>"
PASSIVE_SUBJECT = "<passive subject of>"
OBJECT = "<object of>"
APPOSED = "<apposed to>"
OWNER = "<owner of>"
LISTED = "<listed with>"
MODIFIER = "<modifier of>"
ROLES = (SUBJECT, PASSIVE_SUBJECT, OBJECT, APPOSED, OWNER, LISTED, MODIFIER)

_SLOT = re.compile(r"\[[XY]\]", re.IGNORECASE)
_MARKERS = (SLOT, SECOND_SLOT, NUMBER, START, END, *ROLES)
_MARKER = re.compile(f"({'|'.join(map(re.escape, _MARKERS))})", re.IGNORECASE | re.ASCII)
_EXAMPLE = 'as in "[X] was hired"'

_NO_SPACE_BEFORE = {",", ".", ";", ":", "?", ")", "%", "-", "/"}
# In a seed file "# " would open a comment.
_NO_SPACE_AFTER = {"(", "$", "#", "-", "/"}

_NO_SPACE_BEFORE |= {"'s", "'t", "'d", "'m", "'re", "'ve", "'ll"}


@dataclass(frozen=True)
class SurfacePattern:
    """The tokens just before and after a term."""

    before: tuple[str, ...]
    after: tuple[str, ...]

    @property
    def symbols(self) -> tuple[str, ...]:
        return (*self.before, SLOT, *self.after)

    def __str__(self) -> str:
        return written(self.symbols)


@dataclass(frozen=True)
class DependencyPattern:
    """A term's grammatical role, and the word (and any preposition) that it plays it for."""

    role: str
    words: tuple[str, ...]

    @property
    def symbols(self) -> tuple[str, ...]:
        return (SLOT, self.role, *self.words)

    def __str__(self) -> str:
        return written(self.symbols)


Pattern = SurfacePattern | DependencyPattern


def is_pattern(text: str) -> bool:
    return _SLOT.search(text) is not None or text.lstrip().lower().startswith(REGEX)


def parse_pattern(text: str) -> Pattern:
    """Read a pattern.

    >>> parse_pattern("Mr. [x], [NUM]")
    SurfacePattern(before=('mr', '.'), after=(',', '[NUM]'))
    """
    symbols = symbols_of(text)
    if SECOND_SLOT in symbols:
        raise BootieError(f'"{text}" has [Y] without [X].\nMark the one term with [X], {_EXAMPLE}.')
    if symbols.count(SLOT) != 1:
        raise BootieError(f'"{text}" must have [X] exactly once.\nMark the one term, {_EXAMPLE}.')
    if symbols == (SLOT,):
        raise BootieError(
            f'"{text}" would match everything.\nAdd the words around the term, {_EXAMPLE}.'
        )
    if set(symbols) & set(ROLES):
        return _dependency_pattern(text, symbols)
    check_surface(text, symbols)
    slot = symbols.index(SLOT)
    return SurfacePattern(symbols[:slot], symbols[slot + 1 :])


def check_surface(text: str, symbols: tuple[str, ...]) -> None:
    if len(symbols) > LONGEST_PATTERN:
        raise BootieError(
            f'"{text[:40]}…" is longer than {LONGEST_PATTERN} words and marks.\n'
            f"Keep the few words nearest the term, {_EXAMPLE}."
        )
    if START in symbols[1:] or END in symbols[:-1]:
        raise BootieError(
            f'"{text}" has a sentence boundary in its middle.\n'
            'Put [START] first and [END] last, as in "[START] [X] said".'
        )


def _dependency_pattern(text: str, symbols: tuple[str, ...]) -> DependencyPattern:
    role, words = symbols[1], symbols[2:]
    most_words = 2 if role == OBJECT else 1
    is_plain = not set(words) & {*ROLES, START, END}
    if symbols[0] != SLOT or role not in ROLES or not is_plain or not 0 < len(words) <= most_words:
        raise BootieError(
            f'"{text}" is not a dependency pattern.\nWrite [X], a role and one word, as in '
            f'"[X] {SUBJECT} said"; only {OBJECT} may add a preposition.'
        )
    return DependencyPattern(role, words)


def symbols_of(text: str) -> tuple[str, ...]:
    symbols: list[str] = []
    for place, piece in enumerate(_MARKER.split(text)):
        if place % 2 == 0:
            symbols += words_of(piece)
        else:
            symbols.append(piece.upper() if piece.startswith("[") else piece.lower())
    return tuple(symbols)


def written(symbols: tuple[str, ...]) -> str:
    text = symbols[0]
    for before, symbol in pairwise(symbols):
        touches = symbol in _NO_SPACE_BEFORE or before in _NO_SPACE_AFTER
        # In a seed file "!" straight before something would negate it.
        apart = before in ("!", START, *ROLES) or symbol == END
        text += symbol if touches and not apart else f" {symbol}"
    return text if symbols_of(text) == symbols else " ".join(symbols)
