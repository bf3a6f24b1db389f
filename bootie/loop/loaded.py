"""What every task loads from a project, kept between calls for as long as it is still true."""

import numpy as np
from sqlite_utils import Database

from bootie.corpus.parsed import Parsed
from bootie.corpus.spans import Spans
from bootie.corpus.tokens import Tokens
from bootie.entries import Entry
from bootie.loop.embeddings import NO_ENCODER, Embeddings
from bootie.loop.method import Embed
from bootie.store import connection, log, texts


class Loaded:
    tokens: Tokens
    entries: list[Entry]

    def __init__(self, db: Database) -> None:
        self.db = db
        self.embeddings = Embeddings(db)
        self._corpus_version: tuple[int, int] | None = None

    def refresh(self) -> None:
        """Catch up with the store, loading again only what has changed."""
        db = self.db
        if (version := texts.corpus_version(db)) != self._corpus_version:
            batches = [Parsed.from_bytes(texts.read_parse(db, id_)) for id_ in texts.parse_ids(db)]
            self.tokens, self.embeddings = Tokens(Parsed.joined(batches)), Embeddings(db)
            self._corpus_version = version
            self._forget()
        self.entries = log.standing(db)

    @property
    def embed(self) -> Embed | None:
        return None if connection.settings(self.db)["encoder"] == NO_ENCODER else self.embeddings

    def save_mentions(self) -> None:
        """Bring the mentions table into line with the terms that are now held."""
        raise NotImplementedError

    def places(self, spans: Spans) -> list[texts.Place]:
        tokens = self.tokens
        columns = (
            tokens.parsed.document[spans.start],
            *tokens.characters(spans),
            *tokens.characters(tokens.sentences_around(spans)),
        )
        return list(map(texts.Place._make, np.column_stack(columns).tolist()))

    def _forget(self) -> None:
        """Drop whatever was derived from the corpus."""
        raise NotImplementedError
