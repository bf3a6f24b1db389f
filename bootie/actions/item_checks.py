"""What a project of topics or senses refuses, checked without loading its corpus."""

from collections.abc import Sequence

from sqlite_utils import Database

from bootie.corpus.documents import Document
from bootie.corpus.tokenise import plain_tokens
from bootie.corpus.workers import in_batches
from bootie.entries import Entry
from bootie.errors import BootieError, no_patterns, quoted
from bootie.store import connection, texts
from bootie.tasks.items import sense_items

AT_ONCE = 500_000  # Characters.


def check_entries(db: Database, entries: Sequence[Entry]) -> None:
    if patterns := [entry for entry in entries if entry.kind in ("pattern", "pair")]:
        raise no_patterns(patterns[0].text)
    if connection.coupling(db).declarations:
        raise BootieError("Topics and senses always exclude each other.\nRemove labels.toml.")


def check_word_occurs(db: Database, words: Sequence[str]) -> None:
    records = (Document(*record) for record in texts.all_records(db))
    for batch in in_batches(records, lambda document: len(document.text), AT_ONCE):
        tokens = plain_tokens(enumerate(document.text for document in batch))
        if len(sense_items(tokens, dict(enumerate(batch)), words)):
            return
    raise BootieError(f"{quoted(words)} is not in the corpus.\nCorrect --word.")
