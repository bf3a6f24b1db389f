"""Documents, their parses, and the places in them that results point to."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sqlite_utils import Database

from bootie.results import Mention


class Place(NamedTuple):
    """Where a mention is, in characters from the start of its document."""

    document: int
    start: int
    end: int
    sentence_start: int
    sentence_end: int
    batch: int  # The id of the stored parse that it is in.


def find_document(db: Database, document_id: str) -> int | None:
    row = db.execute("select number from documents where id = ?", [document_id]).fetchone()
    return row[0] if row else None


def document(db: Database, number: int) -> tuple[str, str]:
    """Return a document's id and text."""
    return db.execute("select id, text from documents where number = ?", [number]).fetchone()


def all_documents(db: Database) -> Iterator[tuple[str, str]]:
    """Give each document's id and text, in the order in which they were read."""
    return db.execute("select id, text from documents order by number")


def all_records(db: Database) -> Iterator[tuple[str, str, str, str]]:
    return db.execute("select id, text, source, meta from documents order by number")


def last_number(db: Database) -> int:
    return db.execute("select coalesce(max(number), 0) from documents").fetchone()[0]


def texts_after(db: Database, number: int) -> Iterator[tuple[int, str]]:
    """Give the number and text of each later document, in an order that is its text's."""
    sql = """
        select number, text from documents indexed by documents_by_digest
        where number > ? order by digest, number
    """
    return db.execute(sql, [number])


def by_content(db: Database) -> list[tuple[int, str, str, str, str]]:
    """Return each document's number, id, text, source and meta, in an order that is its text's."""
    return db.execute(
        "select number, id, text, source, meta from documents order by digest, id"
    ).fetchall()


def record(db: Database, number: int) -> tuple[str, str, str, str]:
    """Return a document's id, text, source and meta."""
    return db.execute(
        "select id, text, source, meta from documents where number = ?", [number]
    ).fetchone()


def with_digest(db: Database, digest: str) -> list[tuple[int, str]]:
    """Return the number and id of each document that has some text."""
    return db.execute("select number, id from documents where digest = ?", [digest]).fetchall()


def from_path(db: Database, path: str) -> list[tuple[int, str]]:
    """Return the number and id of each document that was read from a file or folder."""
    sql = """
        select number, id, source from documents
        where instr(source, :path) = 1 or :path = '.' and source not like '../%'
    """
    return [
        (number, document_id)
        for number, document_id, source in db.execute(sql, {"path": path})
        if is_under(source, path)
    ]


def is_under(source: str, path: str) -> bool:
    """Say whether a source is in a file or folder."""
    if path == ".":
        return not source.startswith("../")
    return path == file_of(source) or source.startswith(f"{path}/")


def file_of(source: str) -> str:
    """
    >>> file_of("notes, old.csv, line 3")
    'notes, old.csv'
    """
    return re.sub(r", \w+ \d+$", "", source)


def insert_document(db: Database, document: tuple[str, str, str, str], digest: str) -> None:
    """Store an id, text, source and meta."""
    sql = "insert into documents (id, text, source, meta, digest) values (?, ?, ?, ?, ?)"
    db.conn.execute(sql, (*document, digest))


def describe_document(db: Database, number: int, document_id: str, source: str, meta: str) -> None:
    sql = "update documents set id = ?, source = ?, meta = ? where number = ?"
    db.execute(sql, [document_id, source, meta, number])


def delete_document(db: Database, number: int) -> None:
    db.execute("delete from documents where number = ?", [number])


def count_documents(db: Database) -> int:
    return db.execute("select count(*) from documents").fetchone()[0]


def count_characters(db: Database) -> int:
    return db.execute("select coalesce(sum(length(text)), 0) from documents").fetchone()[0]


def text_version(db: Database) -> tuple[object, ...]:
    """Return a value that changes with the text, and with the models that read it.

    No document's number is used again until `init --force`, which changes the schema's version.
    """
    sql = """
        select count(*), max(number), (select * from pragma_schema_version), (
            select group_concat(value) from settings
            where name in ('model', 'encoder') or name like '%version'
        ) from documents
    """
    return db.execute(sql).fetchone()


def delete_parses(db: Database) -> None:
    """Delete every parse, and all the mentions that were found in them."""
    for table in ("parses", "mention_spans", "pair_spans", "indexed"):
        db.execute(f"delete from {table}")


def parse_ids(db: Database) -> list[int]:
    return [row[0] for row in db.execute("select id from parses order by id")]


def read_parses(db: Database, ids: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    for parse_id in ids:
        yield db.execute("select id, arrays from parses where id = ?", [parse_id]).fetchone()


def insert_parse(db: Database, arrays: bytes, key: str | None, header: bytes) -> None:
    db.execute("insert into parses (arrays, key, header) values (?, ?, ?)", [arrays, key, header])


def replace_parse(db: Database, parse_id: int, arrays: bytes, tokens: int) -> None:
    if tokens:
        db.execute("update parses set arrays = ?, key = null where id = ?", [arrays, parse_id])
        db.execute("update batches set tokens = ? where parse = ?", [tokens, parse_id])
    else:
        db.execute("delete from parses where id = ?", [parse_id])


def mentions_at(db: Database, places: Iterable[Place]) -> list[Mention]:
    read = lru_cache(maxsize=8)(lambda number: document(db, number))
    mentions = []
    for number, start, end, sentence_start, sentence_end, _ in places:
        document_id, content = read(number)
        sentence = content[sentence_start:sentence_end]
        mentions.append(Mention(document_id, start, end, sentence, sentence_start))
    return mentions


def save_sentences(db: Database, places: Sequence[Place]) -> list[int]:
    """Make sure that the sentence around each place is stored, and return their ids."""
    text_of = lru_cache(maxsize=1)(lambda number: document(db, number)[1])
    wanted = [(place.document, place.sentence_start, place.sentence_end) for place in places]
    ids = {}
    for sentence in sorted(set(wanted)):
        number, start, end = sentence
        row = db.conn.execute(
            "select id from sentences where document = ? and start_char = ? and end_char = ?",
            sentence,
        ).fetchone()
        if row is None:
            row = db.conn.execute(
                "insert into sentences values (null, ?, ?, ?, ?) returning id",
                (*sentence, text_of(number)[start:end]),
            ).fetchone()
        ids[sentence] = row[0]
    return [ids[sentence] for sentence in wanted]
