"""Email as records, in which what a reply quotes counts once.

A reply loses a paragraph only if another of the messages that are read with it has the same
sentences. So nothing is lost where the quotation is the only copy.
"""

import codecs
import email
import email.policy
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from email.headerregistry import HeaderRegistry
from email.message import Message as Part
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from bootie.errors import BootieError
from bootie.readers.files import (
    LONGEST_DOCUMENT,
    MAILBOX,
    check_length,
    failing_as,
    format_of,
    open_bytes,
    read_bytes,
)
from bootie.readers.markup import visible_text
from bootie.text.hashes import word_hash

# Two people may well write the same few words, unless one of them marks them as quoted.
LEAST_WORDS = 8
HEADERS = ("from", "to", "cc", "date", "subject")
# What mail programs mean by these names. Those that say nothing leave it to --encoding.
MEANT_CHARSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "us-ascii": "", "unknown-8bit": ""}
# The standard library would also break a message at "From what I hear".
_SEPARATOR = re.compile(rb"From \S+(\s*$| .*\d:\d\d.* \d{4})")
# An mbox puts ">" before "From ", and ">50%" is no quotation either.
_LINE = re.compile(r"(?:>(?=From )|((?: ?>)+(?!\d)) ?)?(.*)")
# With "delsp=yes", a space and a line break may have been put inside a word (RFC 3676).
_SOFT_BREAK = re.compile(r"(?<!--) \r?\n>* ?(?=[^>\r\n])")
_REPLY = re.compile(r"(\s*(re|aw|fwd?)\s*:)+\s*", re.IGNORECASE)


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


# Every header as plain text, since real addresses and dates are often malformed.
_POLICY: Any = email.policy.default.clone(header_factory=HeaderRegistry(use_default_map=False))


class Paragraph(NamedTuple):
    text: str
    is_quoted: bool


class Message(NamedTuple):
    headers: dict[str, str]
    paragraphs: list[Paragraph]  # The subject is the first.
    is_reply: bool


def read_messages(path: Path, encoding: str) -> Iterator[Message]:
    contents = _in_mailbox(path) if format_of(path) == MAILBOX else [read_bytes(path)]
    for number, content in enumerate(contents, 1):
        with failing_as(path, "email"):
            parsed = email.message_from_bytes(content.removeprefix(codecs.BOM_UTF8), policy=_POLICY)
            place = f"{path}, message {number},"
            headers, body = _headers(parsed, encoding, place), _text_of(parsed, encoding, place)
        subject = headers.get("subject", "")
        prefix = _REPLY.match(subject)
        is_reply = bool(prefix) or "in-reply-to" in parsed
        title = Paragraph(subject[prefix.end() if prefix else 0 :], is_quoted=is_reply)
        yield Message(headers, [title, *_paragraphs(body)], is_reply)


def _in_mailbox(path: Path) -> Iterator[bytes]:
    content = None
    with open_bytes(path) as file:
        for line in iter(partial(file.readline, LONGEST_DOCUMENT), b""):
            if _SEPARATOR.match(line.removeprefix(codecs.BOM_UTF8)) and b"\r" not in line.rstrip():
                if content is not None:
                    yield bytes(content)
                content = bytearray()
            elif content is not None:
                content += line
                check_length(f"A message in {path}", len(content))
            elif line.strip():
                raise BootieError(
                    f'{path} is not an mbox, in which each message follows a line "From …".\n'
                    "Name a single message *.eml."
                )
    if content is not None:
        yield bytes(content)


def _headers(message: Part, encoding: str, place: str) -> dict[str, str]:
    headers = {name: str(message[name]) for name in HEADERS if name in message}
    # A header should be UTF-8, but older programs wrote it in the body's charset, unmarked.
    if "\ufffd" in headers.get("subject", ""):
        raw = next(value for name, value in message.raw_items() if name.lower() == "subject")
        declared = next(filter(None, message.get_charsets()), "").replace("utf-8", "")
        text = _decoded(raw.encode("ascii", "surrogateescape"), declared, encoding, place)
        headers["subject"] = str(_POLICY.header_fetch_parse("subject", text))
    return headers


def _text_of(part: Part, encoding: str, place: str) -> str:
    """Give the text that a mail program would show, and that of attached messages."""
    if part.is_multipart():
        inner: Any = part.get_payload()
        if part.get_content_subtype() == "alternative":
            texts = (_text_of(each, encoding, place) for each in inner)
            return next((text for text in texts if text.strip()), "")
        return "\n\n".join(_text_of(each, encoding, place) for each in inner)
    # A multipart whose boundary is missing has become one part.
    is_text = part.get_content_type() in ("text/plain", "text/html")
    is_text |= part.get_content_maintype() == "multipart"
    content = part.get_payload(decode=True)
    if (
        not is_text
        or part.get_content_disposition() == "attachment"
        or not isinstance(content, bytes)
    ):
        return ""
    text = _decoded(content, part.get_content_charset(""), encoding, place)
    if str(part.get_param("delsp")).lower() == "yes":
        text = _SOFT_BREAK.sub("", text)
    return visible_text(text) if part.get_content_subtype() == "html" else text


def _decoded(content: bytes, declared: str, encoding: str, place: str) -> str:
    charset = MEANT_CHARSETS.get(declared, declared)
    try:
        return content.decode(charset or encoding)
    except UnicodeError, LookupError:
        remedy = "Correct its charset" if charset else "Name its encoding, as in --encoding cp1252"
        raise BootieError(
            f"{place} is not {charset or encoding} text.\n{remedy}, or delete that message."
        ) from None


def _paragraphs(body: str) -> Iterator[Paragraph]:
    found = (match.groups("") for line in body.splitlines() if (match := _LINE.match(line)))
    lines = ((marks.count(">"), text.rstrip()) for marks, text in found)
    for (depth, has_text), run in groupby(lines, lambda line: (line[0], bool(line[1]))):
        if has_text:
            yield Paragraph("\n".join(text for _, text in run), depth > 0)
