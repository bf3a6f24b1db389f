"""What every task loads from a project, kept between calls for as long as it is still true."""

import logging

from sqlite_utils import Database

from bootie.entries import Entry
from bootie.loop.lexicon import Embed
from bootie.models.embeddings import NO_ENCODER, Embeddings
from bootie.results import Mention
from bootie.store import connection, index, log, texts
from bootie.text.spans import Spans
from bootie.text.tokens import StoredTokens

logger = logging.getLogger(__name__)


class Loaded:
    tokens: StoredTokens
    entries: list[Entry]

    def __init__(self, db: Database) -> None:
        self.db = db
        self.embeddings = Embeddings(connection.settings(db), db)
        self._version: tuple[object, list[int]] | None = None

    def refresh(self) -> None:
        """Catch up with the store, loading again only what has changed."""
        db, left_out = self.db, index.left_out(self.db)
        if (version := (texts.text_version(db), left_out)) != self._version:
            if sizes := index.sample_size(db):
                logger.warning(
                    f"Using a sample of {sizes[0]:,} of the corpus's {sizes[1]:,} tokens. For "
                    'more, which takes more memory, use "bootie iterate --sample".'
                )
            sample = sorted(set(texts.parse_ids(db)) - set(left_out))
            self.tokens = StoredTokens(texts.read_parses(db, sample))
            self.embeddings, self._version = Embeddings(connection.settings(db), db), version
            self._forget()
        self.entries = log.entries(db)

    @property
    def embed(self) -> Embed | None:
        return None if self.embeddings.encoder == NO_ENCODER else self.embeddings

    def mentions(self, spans: Spans) -> list[Mention]:
        return texts.mentions_at(self.db, self.tokens.places(spans))

    def _forget(self) -> None:
        """Drop whatever was derived from the corpus."""
        raise NotImplementedError
