"""Reading email, so that what a reply quotes counts once.

A reply loses a paragraph only if another of the messages that are read with it has the same
sentences. So nothing is lost where the quotation is the only copy.
"""

import email
import email.policy
import mailbox
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import mktime_tz, parsedate_tz
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from bootie.corpus.files import MAILBOX, format_of
from bootie.corpus.hashes import word_hash
from bootie.corpus.markup import visible_text
from bootie.corpus.opening import failing_as, open_bytes, read_bytes, wrong_encoding
from bootie.errors import BootieError

HEADERS = ("from", "to", "date", "subject")
# Two people may well write the same few words, unless one of them marks them as quoted.
LEAST_WORDS = 8

_MARKS = re.compile(r"(?: ?>)+ ?")
_REPLY = re.compile(r"\s*(re|aw|fwd?)\s*:", re.IGNORECASE)

# For each sentence's hash, who has the best claim to it: is it quoted, when was it sent, by whom.
Authors = Mapping[int, tuple[bool, int, int]]


class Paragraph(NamedTuple):
    text: str
    is_quoted: bool

    @property
    def sentences(self) -> list[int]:
        return list(map(word_hash, re.split(r"(?<=[.!?]) ", " ".join(self.text.split()))))


class Message(NamedTuple):
    headers: dict[str, str]
    paragraphs: list[Paragraph]
    is_reply: bool

    @property
    def rank(self) -> tuple[int, int]:
        sent = parsedate_tz(self.headers.get("date"))
        return mktime_tz(sent) if sent else 0, word_hash(ascii(self))


def authors_in(paths: Iterable[Path], encoding: str) -> Authors:
    authors: dict[int, tuple[bool, int, int]] = {}
    for path in paths:
        with suppress(BootieError):  # It is reported when the file is read for its text.
            for message in list(_messages(path, encoding)):
                rank = message.rank
                for paragraph in message.paragraphs:
                    claim = paragraph.is_quoted, *rank
                    for sentence in paragraph.sentences:
                        authors[sentence] = min(claim, authors.get(sentence, claim))
    return authors


def read_mail(path: Path, encoding: str, authors: Authors) -> Iterator[dict[str, Any]]:
    for message in _messages(path, encoding):
        rank = message.rank
        own = [
            each.text for each in message.paragraphs if not _is_copy(each, message, rank, authors)
        ]
        subject = [] if message.is_reply else [message.headers.get("subject", "")]
        yield message.headers | {"text": "\n\n".join(filter(None, subject + own))}


def _is_copy(
    paragraph: Paragraph, message: Message, rank: tuple[int, int], authors: Authors
) -> bool:
    if not (
        paragraph.is_quoted or (message.is_reply and len(paragraph.text.split()) >= LEAST_WORDS)
    ):
        return False
    return all(each in authors and authors[each][1:] != rank for each in paragraph.sentences)


def _messages(path: Path, encoding: str) -> Iterator[Message]:
    contents = _in_mailbox(path) if format_of(path) == MAILBOX else [read_bytes(path)]
    for number, content in enumerate(contents, 1):
        with failing_as(path, "email"):
            parsed = email.message_from_bytes(content, policy=email.policy.default)
            headers = {name: str(parsed[name]) for name in HEADERS if name in parsed}
            body = "\n\n".join(_bodies(parsed, encoding, f"{path}, message {number},"))
            is_reply = "in-reply-to" in parsed or bool(_REPLY.match(headers.get("subject", "")))
        yield Message(headers, list(_paragraphs(body)), is_reply)


def _in_mailbox(path: Path) -> Iterator[bytes]:
    # The library wants a plain file of its own, which it opens for writing if it can.
    with tempfile.TemporaryDirectory() as folder, open_bytes(path) as given:
        with Path(folder, "copy").open("wb") as copy:
            shutil.copyfileobj(given, copy)
        with closing(mailbox.mbox(copy.name)) as box:
            if Path(copy.name).stat().st_size and not any(map(box.get_bytes, box.iterkeys())):
                raise BootieError(
                    f'{path} is not an mbox, in which each message follows a line "From …".\n'
                    "Name a single message *.eml."
                )
            yield from map(box.get_bytes, box.iterkeys())


def _bodies(message: EmailMessage, encoding: str, place: str) -> Iterator[str]:
    """Yield a message's text, and that of any messages that are attached to it."""
    if part := message.get_body(("plain", "html")):
        charset, content = part.get_content_charset(encoding), part.get_payload(decode=True)
        try:
            text = content.decode(charset) if isinstance(content, bytes) else ""
        except (UnicodeError, LookupError):
            raise wrong_encoding(place, f"is not {charset} text") from None
        yield visible_text(text) if part.get_content_subtype() == "html" else text
    for attached in message.iter_attachments():
        if attached.get_content_type() == "message/rfc822":
            yield from _bodies(attached.get_content(), encoding, place)


def _paragraphs(body: str) -> Iterator[Paragraph]:
    def split(line: str) -> tuple[int, str]:
        # An mbox puts ">" before "From " at the start of a line.
        marks = "" if line.startswith(">From ") else "".join(_MARKS.findall(line)[:1])
        marks = marks if line.startswith(marks) else ""
        return marks.count(">"), line[len(marks) :].removeprefix(">").rstrip()

    lines = map(split, body.splitlines())
    for (depth, has_text), run in groupby(lines, lambda line: (line[0], bool(line[1]))):
        if has_text:
            yield Paragraph("\n".join(text for _, text in run), depth > 0)
