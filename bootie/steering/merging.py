"""Recording which terms name one thing."""

import logging
from collections.abc import Iterable, Sequence

from sqlite_utils import Database

from bootie.corpus.text import term_key
from bootie.entries import MERGED, SEPARATED, Entry
from bootie.errors import BootieError
from bootie.seeds import Seed
from bootie.store import aliases, log

logger = logging.getLogger(__name__)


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
