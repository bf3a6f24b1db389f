"""The spaCy language that a project's exports are written for."""

import spacy
from spacy.language import Language
from sqlite_utils import Database

from bootie.corpus.annotate import load_pipeline
from bootie.store import connection


def blank_pipeline(db: Database) -> Language:
    return spacy.blank(load_pipeline(connection.settings(db)["model"]).meta["lang"])
