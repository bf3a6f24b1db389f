"""Labels: when two are the same, and how they constrain each other.

As in NELL, labels exclude each other unless labels.toml says that they overlap or nest.
"""

import tomllib
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from bootie.errors import BootieError, quoted

FILE_NAME = "labels.toml"
Declarations = dict[str, dict[str, list[Any]]]

SIDES = ("head", "tail")
#: For each cardinality, the sides whose terms may have only one partner.
CARDINALITIES = {"many-to-many": (), "many-to-one": (0,), "one-to-many": (1,), "one-to-one": (0, 1)}
#: The keys that name no label, and what each may be.
_CHOICES: dict[str, Collection[object]] = {"cardinality": CARDINALITIES, "symmetric": (True, False)}
_KEYS = ("contains", "overlaps", *SIDES, *_CHOICES)
_EXAMPLE = 'Write a table for each label, as in [places] and then contains = ["cities"].'


class Coupling:
    def __init__(self, declarations: Declarations) -> None:
        self.declarations = declarations

    def within(self, label: str) -> set[str]:
        """Return the labels that a label contains, at any depth."""
        found: set[str] = set()
        waiting = [label]
        while waiting:
            children = set(self.declarations.get(waiting.pop(), {}).get("contains", ()))
            waiting += children - found
            found |= children
        return found

    def above(self, label: str) -> list[str]:
        return sorted(other for other in self.declarations if label in self.within(other))

    def argument_label(self, relation: str, side: str) -> str | None:
        return next(iter(self.declarations.get(relation, {}).get(side, ())), None)

    def single_partners(self, relation: str) -> tuple[int, ...]:
        declared = self.declarations.get(relation, {}).get("cardinality", ["many-to-many"])
        return CARDINALITIES[declared[0]]

    def is_symmetric(self, relation: str) -> bool:
        return any(self.declarations.get(relation, {}).get("symmetric", ()))

    def check_relations(self, is_relation: dict[str, bool]) -> None:
        """Insist that only relations have arguments, and that those are labels of terms."""
        for label, table in self.declarations.items():
            has_sides = any(key in table for key in _KEYS[2:])
            if has_sides and is_relation.get(label) is False:
                raise BootieError(
                    f'{FILE_NAME}: "{label}" has what only a relation can, but is no relation.\n'
                    "Give it pairs as seeds, with a tab between their terms."
                )
            for key in set(table) - set(_CHOICES):
                wanted = False if key in SIDES else is_relation.get(label)
                if wrong := [
                    n for n in table[key] if {is_relation.get(n), wanted} == {True, False}
                ]:
                    raise BootieError(
                        f'{FILE_NAME}: the "{key}" of "{label}" cannot be "{wrong[0]}".\n'
                        f"Name {'a relation' if wanted else 'a label of terms'} there."
                    )

    def excludes(self, first: str, second: str) -> bool:
        """Say whether no term may have both labels."""
        lineages = [{label, *self.within(label), *self.above(label)} for label in (first, second)]
        overlaps = (
            other in self.declarations.get(label, {}).get("overlaps", ())
            for one, two in (lineages, lineages[::-1])
            for label in one
            for other in two
        )
        return second not in lineages[0] and not any(overlaps)


def read_declarations(paths: Iterable[Path], labels: Collection[str]) -> Declarations:
    declarations: Declarations = {}
    for path in paths:
        try:
            tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeError) as error:
            raise BootieError(f"{path} is not valid TOML: {error}.\n{_EXAMPLE}") from error
        found = {label: _declaration(path, label, table) for label, table in tables.items()}
        # A label may have seeds that were left out this time, or only the labels within it.
        known = {*labels, *(sibling.stem for sibling in path.parent.iterdir())}
        known |= {label for label, table in found.items() if table.get("contains")}
        lists = (v for table in found.values() for key, v in table.items() if key not in _CHOICES)
        named = {*found, *(name for names in lists for name in names)}
        if unknown := sorted(named - known):
            raise BootieError(
                f"{path}: there are no seeds for {quoted(unknown)}.\n"
                "Spell each label as its seed file is named."
            )
        declarations |= found
        if circular := [label for label in found if label in Coupling(declarations).within(label)]:
            raise BootieError(
                f'{path}: "{circular[0]}" contains itself.\nRemove one "contains" from the circle.'
            )
    return declarations


def _declaration(path: Path, label: str, table: object) -> dict[str, list[Any]]:
    if isinstance(table, dict) and set(table) <= set(_KEYS):
        lists = {key: value if isinstance(value, list) else [value] for key, value in table.items()}
        is_allowed = all(
            value in list(_CHOICES[key]) if key in _CHOICES else isinstance(value, str)
            for key, values in lists.items()
            for value in values
        )
        is_single = all(len(lists[key]) == 1 for key in _KEYS[2:] if key in lists)
        if is_allowed and is_single:
            return lists
    raise BootieError(
        f'{path}: "{label}" may only have "contains" and "overlaps", each a list of labels, and if '
        'it is a relation "head" and "tail", each one label, "symmetric", true or false, and '
        '"cardinality", one of '
        f"{quoted(list(CARDINALITIES))}.\n{_EXAMPLE}"
    )


def label_key(label: str) -> str:
    """Return what is equal for all spellings of one label.

    >>> label_key("Works_For."), label_key("works  for")
    ('works for', 'works for')
    """
    plain = unicodedata.normalize("NFKC", label).casefold().replace("_", " ")
    return " ".join(plain.split()).rstrip(".")
