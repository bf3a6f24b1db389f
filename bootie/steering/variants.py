"""Terms that name one thing: suggesting them, and recording what the user says."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from bootie.corpus.text import abbreviates, term_key
from bootie.entries import MERGED, SEPARATED, Entry
from bootie.errors import BootieError
from bootie.results import Variant
from bootie.seeds import Seed
from bootie.store import aliases, log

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
            ("short name", _short_names(things)),
        ):
            for variant, main in pairs:
                canonical = names.get(main.key, main.text)
                is_merged = term_key(names.get(variant.key, variant.text)) != variant.key
                is_known = is_merged or term_key(canonical) == variant.key
                if not is_known and apart.isdisjoint(
                    frozenset((variant.key, k)) for k in (main.key, term_key(canonical))
                ):
                    found.setdefault(
                        variant.key, Variant(variant.text, canonical, main.label, reason)
                    )
    return sorted(
        found.values(), key=lambda variant: (variant.label, variant.canonical, variant.text)
    )


def merge(db: Database, canonical: str, texts: Sequence[str]) -> list[Entry]:
    """Give some terms, and any that already go by their names, one canonical name."""
    names, known = aliases.canonical_names(db), {row[0] for row in aliases.named_things(db)}
    if not term_key(canonical) or not texts:
        raise BootieError("There is nothing to merge.\nGive a name, and then its variants.")
    if unknown := [text for text in texts if term_key(text) not in known]:
        raise BootieError(
            f'No label holds "{unknown[0]}".\nCorrect it, or first use "bootie accept".'
        )
    name = " ".join(canonical.split())
    terms = {term_key(text): text for text in texts}
    if (old := names.get(term_key(name))) and term_key(old[1]) not in terms:
        name = old[1]
    own = {term_key(name): name} if term_key(name) in known else {}
    terms |= {key: text for key, (text, other) in names.items() if term_key(other) in terms}
    aliases.save(db, log.next_batch(db), [(*term, name, True) for term in (own | terms).items()])
    return [Entry("term", key, text, name, MERGED) for key, text in terms.items()]


def take_names(db: Database, seeds: Iterable[Seed], batch: int) -> None:
    """Record the ids or canonical names that came with some seeds."""
    names = {key: name for key, (_, name) in aliases.canonical_names(db).items()}
    given: dict[str, Seed] = {}
    for seed in (seed for seed in seeds if seed.entry.kind == "term"):
        if (first := given.setdefault(seed.entry.key, seed)).canonical != seed.canonical:
            raise BootieError(
                f'{first.entry.origin} and {seed.entry.origin}: "{seed.entry.text}" has two ids, '
                f'"{first.canonical}" and "{seed.canonical}".\nKeep just one of them.'
            )
    new = (
        (key, entry.text, name, True)
        for key, (entry, name) in given.items()
        if name != names.get(key, entry.text)
    )
    aliases.save(db, batch, new)


def separate(db: Database, first: str, second: str) -> list[Entry]:
    """Record that two terms differ. If they were merged, one has its own name back."""
    names, rows = aliases.canonical_names(db), [(term_key(first), first, second, False)]
    one, other = (term_key(names.get(term_key(text), ("", text))[1]) for text in (first, second))
    if one == other:
        text = second if one == term_key(first) else first
        rows.append((term_key(text), names.get(term_key(text), (text,))[0], text, True))
    aliases.save(db, log.next_batch(db), rows)
    return [Entry("term", term_key(first), first, second, SEPARATED)]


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
                yield thing, main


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


def _short_names(things: Sequence[Thing]) -> Pairs:
    """Take a name that begins or ends just one longer name."""
    names = {thing.key: thing for thing in things if thing.text[0].isupper()}
    longer = defaultdict(list)
    for thing in names.values():
        words = thing.text.split()
        for cut in range(1, len(words)):
            if all(word[0].isupper() for word in words):
                for part in (words[:cut], words[cut:]):
                    longer[term_key(" ".join(part))].append(thing)
    return ((names[key], own[0]) for key, own in longer.items() if key in names and len(own) == 1)
