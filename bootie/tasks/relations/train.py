"""Making a project's tagger for relations, or fetching the one that it has stored."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING

from sqlite_utils import Database

from bootie.entries import HELD, REJECTED
from bootie.errors import BootieError
from bootie.progress import report
from bootie.store import connection, log, taggers
from bootie.tagging.stored import OUTDATED
from bootie.tasks.relations.guidance import Guidance
from bootie.tasks.relations.lexicon import LoadedPairs
from bootie.tasks.relations.slot_tagger import SlotTagger
from bootie.tasks.relations.tag import RelationTagger
from bootie.tasks.terms.methods import FOR_RELATIONS, SNOWBALLS

if TYPE_CHECKING:
    from bootie.models.language_model import LanguageModel

logger = logging.getLogger(__name__)


def train_relations(
    relations: LoadedPairs, method: str, fast: bool = False, model: LanguageModel | None = None
) -> RelationTagger:
    """After `strict` it keeps to the user's patterns, and after a baseline to all that are held."""
    terms = relations.terms
    if not len(terms.tokens):
        raise BootieError('The project has no text to learn from.\nAdd some with "bootie add".')
    scored = relations.scored
    profiles = [judge.profile for judge in scored.judges]
    if method in SNOWBALLS:
        held = [e for e in relations.entries if e.kind == "pattern" and e.status in HELD]
        for number, (guidance, *_) in enumerate(profiles):
            own = [entry.text for entry in held if entry.label == guidance.label]
            profiles[number] = profiles[number]._replace(guidance=guidance._replace(patterns=own))
    report("Fitting the tagger for relations")
    reads = not fast and scored.slots.lesson.states is not None
    return RelationTagger(
        connection.settings(relations.db)["model"],
        profiles,
        [
            e._replace(origin="")
            for e in log.entries(relations.db)
            if e.kind in ("term", "pair") and e.status in (*HELD, REJECTED)
        ],
        relations.coupling,
        scored.corpus.habits,
        scored.floors(is_new_text=True) * (not reads),
        method in FOR_RELATIONS,
        SlotTagger.taught(scored.slots.lesson, model, terms.embeddings if reads else None),
        {},
    )


def stored_relations(db: Database) -> RelationTagger | None:
    if (blob := taggers.read(db, taggers.RELATIONS)) is None:
        return None
    tagger = RelationTagger.from_bytes(blob)
    if taggers.state(db) != "outdated":
        return tagger
    if taggers.read(db) is None:  # Or else the tagger for terms says it.
        logger.warning(OUTDATED)
    entries, profiles = log.entries(db), []
    for profile in tagger.profiles:
        now = Guidance.of(profile.guidance.label, entries, tagger.coupling)
        guidance = profile.guidance._replace(
            rejected_pairs=now.rejected_pairs, rejected_patterns=now.rejected_patterns
        )
        profiles.append(profile._replace(guidance=guidance))
    rejected = [entry for entry in entries if (entry.kind, entry.status) == ("term", REJECTED)]
    return replace(tagger, profiles=profiles, entries=tagger.entries + rejected)
