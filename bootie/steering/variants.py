"""Suggesting terms that name one thing, and recording the user's answer."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from bootie.entries import MERGED, SEPARATED, Entry
from bootie.errors import BootieError
from bootie.results import Variant
from bootie.seeds import Seed
from bootie.store import aliases, log
from bootie.text.english import PLURALS, RESPELLINGS
from bootie.text.words import abbreviates, term_key

logger = logging.getLogger(__name__)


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
        for old, new in RESPELLINGS if len(letters) > 5 else ():
            letters = re.sub(old, new, letters)
        if (main := first.setdefault(letters, thing)) is not thing:
            yield thing, main


def _plurals(things: Sequence[Thing]) -> Pairs:
    by_key = {thing.key: thing for thing in things}
    for thing in things:
        for plural, singular in PLURALS:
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


def merge(db: Database, canonical: str, texts: Sequence[str]) -> list[Entry]:
    """Give some terms, and any that already go by their names, one canonical name."""
    if not term_key(canonical) or {canonical, *texts} == {canonical}:
        raise BootieError("There is nothing to merge.\nGive a name, and then its variants.")
    names, known = aliases.canonical_names(db), _insist_on_held(db, texts)
    name = " ".join(canonical.split())
    terms = {term_key(text): text for text in texts}
    if (old := names.get(term_key(name))) and term_key(old[1]) not in terms:
        name = old[1]
    own = {term_key(name): name} if term_key(name) in known - set(names) else {}
    for text, other in filter(None, map(names.get, terms)):
        if term_key(other) not in {*terms, term_key(name)}:
            logger.warning(
                f'"{text}" no longer goes by "{other}". "bootie undo" would restore that.'
            )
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
    """Record that two terms differ. If they were merged, the later comer has its old name back."""
    if term_key(first) == term_key(second):
        raise BootieError(f'"{first}" and "{second}" are one term.\nGive two.')
    _insist_on_held(db, [first, second])
    rows = [(term_key(first), first, second, False)]
    histories = {
        text: [(0, text), *aliases.history(db, term_key(text))] for text in (first, second)
    }
    if len(shared := {term_key(own[-1][1]) for own in histories.values()}) == 1:
        text = max(histories, key=lambda text: (term_key(text) not in shared, histories[text][-1]))
        old = next(name for _, name in histories[text][::-1] if term_key(name) not in shared)
        rows.append((term_key(text), text, old, True))
    aliases.save(db, log.next_batch(db), rows)
    return [Entry("term", term_key(first), first, second, SEPARATED)]


def _insist_on_held(db: Database, texts: Sequence[str]) -> set[str]:
    """Refuse what is neither a held term nor a canonical name, and return the held terms' keys."""
    known = {row[0] for row in aliases.named_things(db)}
    ids = {term_key(name) for _, name in aliases.canonical_names(db).values()}
    if unknown := [text for text in texts if term_key(text) not in known | ids]:
        raise BootieError(
            f'No label holds "{unknown[0]}".\nCorrect it, or first use "bootie accept".'
        )
    return known
