"""Patterns with two slots. `parse_pair_pattern(str(p)) == p` for every one."""

import re
from dataclasses import dataclass

from bootie.errors import BootieError
from bootie.patterns.notation import ROLES, SECOND_SLOT, SLOT, check_surface, symbols_of, written
from bootie.text.english import ARTICLES
from bootie.text.words import words_of

SLOTS = (SLOT, SECOND_SLOT)
# Any other link is named by its preposition.
SUBJECT, OBJECT, OWNER, MODIFIER, CLAUSE, IS = (
    "subject",
    "object",
    "owner",
    "modifier",
    "clause",
    "is",
)
LINKS = (SUBJECT, OBJECT, OWNER, MODIFIER, CLAUSE, IS)
MOST_STEPS = 3

_STEP = re.compile(r"<-(\w+)-|-(\w+)->")
_EXAMPLE = 'as in "[X] was hired by [Y]"'


@dataclass(frozen=True)
class BetweenPattern:
    """The tokens between two terms, and any before and after them."""

    before: tuple[str, ...]
    between: tuple[str, ...]
    after: tuple[str, ...]
    head_first: bool

    @property
    def symbols(self) -> tuple[str, ...]:
        first, second = SLOTS if self.head_first else SLOTS[::-1]
        return (*self.before, first, *self.between, second, *self.after)

    def __str__(self) -> str:
        text = written(self.symbols)
        return " ".join(self.symbols) if _is_path(text) else text


@dataclass(frozen=True)
class PathPattern:
    """The way from one term to the other through the grammar: steps, with a word between each."""

    way: tuple[str, ...]

    @property
    def symbols(self) -> tuple[str, ...]:
        return (SLOT, *self.way, SECOND_SLOT)

    def __str__(self) -> str:
        return " ".join(self.symbols)


PairPattern = BetweenPattern | PathPattern


def step(link: str, upwards: bool) -> str:
    """Write a step. Its arrow points from a word to what depends on it, and "is" has no way up."""
    return f"<-{link}-" if upwards and link != IS else f"-{link}->"


def is_pair_pattern(text: str) -> bool:
    return all(slot in text.upper() for slot in SLOTS)


def parse_pair_pattern(text: str) -> PairPattern:
    """Read a pair pattern.

    >>> str(parse_pair_pattern("[y] Hired the [x]"))
    '[Y] hired [X]'
    >>> str(parse_pair_pattern("[Y] <-subject- hired -object-> [X]"))
    '[X] <-object- hired -subject-> [Y]'
    """
    symbols = symbols_of(text)
    if any(symbols.count(slot) != 1 for slot in SLOTS):
        raise BootieError(f'"{text}" must have [X] and [Y] once each.\nMark both, {_EXAMPLE}.')
    if _is_path(text) or set(symbols) & set(ROLES):
        return _path_pattern(text)
    check_surface(text, symbols)
    first, second = sorted(map(symbols.index, SLOTS))
    between = symbols[first + 1 : second]
    if len(between) > 1 and between[-1] in ARTICLES:
        between = between[:-1]
    if len(symbols) == len(SLOTS):
        raise BootieError(f'"{text}" would match any neighbours.\nAdd some words, {_EXAMPLE}.')
    return BetweenPattern(symbols[:first], between, symbols[second + 1 :], symbols[first] == SLOT)


def _is_path(text: str) -> bool:
    return any(map(_STEP.fullmatch, text.split()))


def _path_pattern(text: str) -> PathPattern:
    first, *way, last = text.split() if " " in text.strip() else ["", ""]
    steps = [found for piece in way[::2] if (found := _STEP.fullmatch(piece))]
    words = [words_of(piece) for piece in way[1::2]]
    if (
        {first.upper(), last.upper()} != set(SLOTS)
        or not len(way[::2]) == len(steps) == len(words) + 1 <= MOST_STEPS
        or any(len(word) != 1 for word in words)
    ):
        raise BootieError(
            f'"{text}" is not a path.\nBetween [X] and [Y], write up to {MOST_STEPS} steps with '
            'one word between each, as in "[X] <-object- hired -subject-> [Y]".'
        )
    is_reversed = first.upper() == SECOND_SLOT
    way[::2] = [step(words_of(s[1] or s[2])[0], bool(s[1]) != is_reversed) for s in steps]
    way[1::2] = [word for (word,) in words]
    return PathPattern(tuple(way[::-1] if is_reversed else way))
