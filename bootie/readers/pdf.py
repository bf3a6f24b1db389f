"""The text of a PDF, a page at a time."""

import io
import logging
import re
import unicodedata
from pathlib import Path

from bootie.errors import BootieError
from bootie.readers.files import check_length, failing_as, optional, read_bytes
from bootie.text.passages import passages_of

_BROKEN_WORD = re.compile(r"(?<!\w)(\w+)[-\u00ad\u2010] ?\n\n? *(\w+)")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


# It would tell the user of each small flaw that it works around.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def read_pages(path: Path) -> list[str]:
    pypdf, content = optional("pypdf", "pdf", path), io.BytesIO(read_bytes(path))
    pages, length = [], 0
    with failing_as(path, "a PDF"):
        for page in pypdf.PdfReader(content).pages:
            # A glyph with no character comes out as a NUL, or as half of a surrogate pair.
            text = re.sub("[\0\ud800-\udfff]", "\ufffd", page.extract_text())
            pages.append(_LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text))
            check_length(str(path), length := length + len(text))
    if not "".join(pages).strip():
        raise BootieError(
            f"{path} has no text, and is probably a scan.\n"
            'Add a layer of text with an OCR program, as in "ocrmypdf scan.pdf text.pdf".'
        )
    # Wrapping is judged from the lines' lengths, so before the mending of words joins any lines.
    mended = unhyphenated(list(map(_in_paragraphs, pages)))
    return [re.sub(r"(?<!\n)\n(?!\n)", " ", page) for page in mended]


def _in_paragraphs(page: str) -> str:
    """Put a blank line at each break that is not a mere wrap."""
    lines = (" ".join(line.split()) for line in page.splitlines())  # Justified ones have gaps.
    return "\n\n".join(passage.text for passage in passages_of("\n".join(lines)))


def unhyphenated(pages: list[str]) -> list[str]:
    """Join the words that a line's end broke. The rest of the text shows which have a hyphen.

    >>> unhyphenated(["A beta-\\nblocker for hyper-\\ntension.", "One beta-blocker."])[0]
    'A beta-blocker for hypertension.'
    >>> unhyphenated(["state-of-\\nthe-art", "state-of-the-art"])[0]
    'state-of-the-art'
    """
    unbroken = _BROKEN_WORD.sub(" ", "\n".join(pages)).lower()
    whole = {*re.findall(r"\w+", unbroken), *re.findall(r"\b(?=(\w+-\w+))", unbroken)}

    def mended(broken: re.Match[str]) -> str:
        start, end = broken.groups()
        joined, hyphenated = start + end, f"{start}-{end}"
        if joined.lower() in whole:
            return joined
        if end in ("and", "or") and re.match(
            r" \w+-", broken.string[broken.end() : broken.end() + 30]
        ):  # "pre- and post-operative"
            return f"{start}- {end}"
        is_two_words = min(len(start), len(end)) > 2 and whole >= {start.lower(), end.lower()}
        is_code = not (start + end).isalpha() or (end[0].isupper() and not start.isupper())
        return hyphenated if hyphenated.lower() in whole or is_two_words or is_code else joined

    return [_BROKEN_WORD.sub(mended, page) for page in pages]
