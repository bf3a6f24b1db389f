"""Erasing what was learned from text that has left the project."""

import logging

from sqlite_utils import Database

from bootie.actions.index import Indexer
from bootie.errors import quoted
from bootie.store import kept_work, log, tagger
from bootie.store import purge as stored

logger = logging.getLogger(__name__)


def purge(db: Database) -> int:
    """Erase the terms, patterns and pairs that the corpus no longer has, and count them."""
    absent = Indexer(db).absent(stored.unwitnessed(db))
    seeds = {entry.key for entry in log.standing(db) if entry.origin}
    if named := [entry.text for entry in absent if entry.key in seeds]:
        logger.warning(f'Seeds stay until you name them to "bootie remove": {quoted(named)}.')
    if replaced := kept_work.names(db):
        logger.warning(f"Replaced documents stay until you remove them: {quoted(replaced)}.")
    if tagger.state(db) != "untrained":
        logger.warning('The tagger may have held removed words. Run "bootie train" for a new one.')
    gone = [entry for entry in absent if entry.key not in seeds]
    stored.erase(db, gone)
    return len(gone)
