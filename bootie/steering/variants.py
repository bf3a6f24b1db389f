"""Suggesting terms that name one thing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from bootie.corpus.text import abbreviates, term_key
from bootie.results import Variant
from bootie.store import aliases

# British and American endings, and the like.
_RESPELLINGS = (
    ("[ao]e", "e"),
    ("our", "or"),
    ("([iy])s(e|ing|ation)", r"\1z\2"),
    ("re$", "er"),
    ("ph", "f"),
    ("ll", "l"),
)
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("es", "is"))


class Thing(NamedTuple):
    key: str
    text: str
    label: str
    mentions: int


def suggestions(db: Database, label: str | None) -> list[Variant]:
    by_label: dict[str, dict[str, Thing]] = defaultdict(dict)
    for thing in map(Thing._make, aliases.named_things(db)):
        if label in (None, thing.label):
            by_label[thing.label].setdefault(thing.key, thing)
    names = {key: name for key, (_, name) in aliases.canonical_names(db).items()}
    apart = {frozenset(map(term_key, texts)) for texts in aliases.kept_apart(db)}
    found: dict[str, Variant] = {}
    for own in by_label.values():
        # The commonest spelling comes first, and is the one to keep.
        things = sorted(own.values(), key=lambda thing: (-thing.mentions, thing.key))
        for reason, pairs in (
            ("spelling", _spellings(things)),
            ("plural", _plurals(things)),
            ("abbreviation", _abbreviations(db, things)),
            ("short name", _short_names(db, things)),
        ):
            for variant, main in pairs:
                if variant.key in names and main.key not in names:
                    variant, main = main, variant
                canonical = names.get(main.key, main.text)
                denials = (frozenset((variant.key, k)) for k in (main.key, term_key(canonical)))
                is_named = term_key(names.get(variant.key, variant.text)) != variant.key
                if (
                    not is_named
                    and term_key(canonical) != variant.key
                    and apart.isdisjoint(denials)
                ):
                    found.setdefault(
                        variant.key, Variant(variant.text, canonical, main.label, reason)
                    )
    return sorted(
        found.values(), key=lambda variant: (variant.label, variant.canonical, variant.text)
    )


Pairs = Iterator[tuple[Thing, Thing]]  # A variant, and the term that it stands for.


def _spellings(things: Iterable[Thing]) -> Pairs:
    first: dict[str, Thing] = {}
    for thing in things:
        # Only a mark between letters is mere spelling: "C++" is not "C", nor "1.5" "15".
        letters = re.sub(
            r"[\u0300-\u036f]|(?<!\d)[-.' ]|[-.' ](?!\d)",
            "",
            unicodedata.normalize("NFKD", thing.text.lower()),
        )
        for old, new in _RESPELLINGS if len(letters) > 5 else ():
            letters = re.sub(old, new, letters)
        if (main := first.setdefault(letters, thing)) is not thing:
            yield thing, main


def _plurals(things: Sequence[Thing]) -> Pairs:
    by_key = {thing.key: thing for thing in things}
    for thing in things:
        for plural, singular in _PLURALS:
            if thing.text.endswith(plural) and (
                main := by_key.get(thing.key.removesuffix(plural) + singular)
            ):
                # A name such as "Netherlands" is no plural, so the commoner spelling wins.
                is_name = thing.text[0].isupper() and thing.mentions > main.mentions
                yield (main, thing) if is_name else (thing, main)


def _abbreviations(db: Database, things: Sequence[Thing]) -> Pairs:
    """Take the letters of just one name's initials, or a definition in the text."""
    by_initials, by_letter = defaultdict(list), defaultdict(list)
    for thing in things:
        words = re.findall(r"\w+", thing.text)
        by_initials["".join(word[0] for word in words if word[0].isupper())].append(thing)
        by_letter[thing.key[0]].append(thing)
    for short in (thing for thing in things if sum(map(str.isupper, thing.text)) > 1):
        options = [long for long in by_letter[short.key[0]] if abbreviates(short.text, long.text)]
        named = [long for long in by_initials[short.text.replace(".", "")] if long in options]
        defined = (long for long in options if aliases.is_defined(db, long.key, short.text))
        if main := next(defined, named[0] if len(named) == 1 else None):
            yield short, main


def _short_names(db: Database, things: Sequence[Thing]) -> Pairs:
    """Take a name that begins or ends just one longer name, and is mostly met with it."""
    names = {thing.key: thing for thing in things if thing.text[0].isupper()}
    longer = defaultdict(list)
    for thing in names.values():
        words = thing.text.split()
        for cut in range(1, len(words)):
            if all(word[0].isupper() for word in words):
                for part in (words[:cut], words[cut:]):
                    longer[term_key(" ".join(part))].append(thing)
    for key, (main, *others) in longer.items():
        if key in names and not others and aliases.share_with(db, key, main.key) >= 0.5:
            yield names[key], main
