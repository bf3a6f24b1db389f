"""Email as records, in which what a reply quotes counts once.

A reply loses a paragraph only if another of the messages that are read with it has the same
sentences. So nothing is lost where the quotation is the only copy.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any, NamedTuple

from bootie.corpus.hashes import word_hash
from bootie.corpus.messages import Message, Paragraph, read_messages
from bootie.errors import BootieError

# Two people may well write the same few words, unless one of them marks them as quoted.
LEAST_WORDS = 8


class Claim(NamedTuple):
    """A message's claim to a sentence. The least is the best."""

    is_quoted: bool
    sent: int
    message: int  # A hash of it.


Authors = Mapping[int, Claim]  # By each sentence's hash.


def authors_in(paths: Iterable[Path], encoding: str) -> Authors:
    authors: dict[int, Claim] = {}
    for path in paths:
        # A file with a fault claims nothing. It is reported when the file is read for its text.
        with suppress(BootieError):
            own: dict[int, Claim] = {}
            for message in read_messages(path, encoding):
                sent, name = _sent(message), _hash(message)
                for paragraph in message.paragraphs:
                    claim = Claim(paragraph.is_quoted, sent, name)
                    for sentence in _sentences(paragraph):
                        own[sentence] = min(claim, own.get(sentence, authors.get(sentence, claim)))
            authors |= own
    return authors


def read_mail(path: Path, encoding: str, authors: Authors) -> Iterator[dict[str, Any]]:
    for message in read_messages(path, encoding):
        name = _hash(message)
        kept = (
            paragraph.text
            for paragraph in message.paragraphs
            if not (_may_be_quoted(paragraph, message) and _is_anothers(paragraph, name, authors))
        )
        yield message.headers | {"text": "\n\n".join(filter(None, kept))}


def _may_be_quoted(paragraph: Paragraph, message: Message) -> bool:
    return paragraph.is_quoted or (message.is_reply and len(paragraph.text.split()) >= LEAST_WORDS)


def _is_anothers(paragraph: Paragraph, message: int, authors: Authors) -> bool:
    claims = map(authors.get, _sentences(paragraph))
    return all(claim is not None and claim.message != message for claim in claims)


def _sentences(paragraph: Paragraph) -> Iterator[int]:
    return map(word_hash, re.split(r"(?<=[.!?]) ", " ".join(paragraph.text.split())))


def _hash(message: Message) -> int:
    return word_hash(repr(message))


def _sent(message: Message) -> int:
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(message.headers.get("date")):
            return mktime_tz(date)
    return 0
