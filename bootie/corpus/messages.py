"""Reading the messages of an .eml file or a mailbox, as headers and paragraphs."""

import codecs
import email
import email.policy
import re
from collections.abc import Iterator
from email.headerregistry import HeaderRegistry
from email.message import Message as Part
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from bootie.corpus.files import MAILBOX, format_of
from bootie.corpus.markup import visible_text
from bootie.corpus.opening import LONGEST_DOCUMENT, check_length, failing_as, open_bytes, read_bytes
from bootie.errors import BootieError

HEADERS = ("from", "to", "cc", "date", "subject")
# What mail programs mean by these names. Those that say nothing leave it to --encoding.
MEANT_CHARSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "us-ascii": "", "unknown-8bit": ""}

# Every header as plain text, since real addresses and dates are often malformed.
_POLICY: Any = email.policy.default.clone(header_factory=HeaderRegistry(use_default_map=False))
# The standard library would also break a message at "From what I hear".
_SEPARATOR = re.compile(rb"From \S+(\s*$| .*\d:\d\d.* \d{4})")
# An mbox puts ">" before "From ", and ">50%" is no quotation either.
_LINE = re.compile(r"(?:>(?=From )|((?: ?>)+(?!\d)) ?)?(.*)")
# With "delsp=yes", a space and a line break may have been put inside a word (RFC 3676).
_SOFT_BREAK = re.compile(r"(?<!--) \r?\n>* ?(?=[^>\r\n])")
_REPLY = re.compile(r"(\s*(re|aw|fwd?)\s*:)+\s*", re.IGNORECASE)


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
