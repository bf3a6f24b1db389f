"""The text that a reader would see in HTML, Markdown or a Word document."""

import re
from html.parser import HTMLParser
from pathlib import Path

from markdown_it import MarkdownIt

from bootie.readers.files import failing_as, optional, read_text, read_zip

_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*(?:\r\n?|\n)(?:#.*\s+)*[\w-]+ ?[:=](?s:.*?)[\r\n]\1[ \t]*[\r\n]"
)
# Markdown's own reader would take a footnote of one word for a link's address.
_FOOTNOTE = re.compile(r"\[\^[\w-]+\]:?")
_HIDDEN = ("script", "style", "template", "svg", "noscript", "iframe")
# Each is a paragraph, so that no sentence runs from one cell or item into the next.
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|button|caption|center|d[dlt]|details|div|fieldset"
    "|figcaption|figure|footer|form|h[1-6r]|header|legend|li|main|nav|[ou]l|option|p|pre|section"
    "|summary|t[dhr]|table|textarea|title"
)


class _Page(HTMLParser):
    """It builds no tree, and so loses nothing of a page whose tags are never closed."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = self._preformatted = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._count(tag, 1)
        self.pieces.append("\n" * (tag == "br"))

    def handle_endtag(self, tag: str) -> None:
        self._count(tag, -1)

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(data if self._preformatted else re.sub(r"[\t\r\n]", " ", data))

    def _count(self, tag: str, step: int) -> None:
        self._hidden = max(self._hidden + step * (tag in _HIDDEN), 0)
        self._preformatted = max(self._preformatted + step * (tag == "pre"), 0)
        if _BLOCK.fullmatch(tag):
            self.pieces.append("\n\n")


def visible_text(html: str) -> str:
    """
    >>> visible_text("<h1>CO<sub>2</sub></h1>It <b>rose</b>\\n again.<script>x</script>")
    'CO2\\n\\nIt rose again.'
    """
    page = _Page()
    page.feed(_without_open_ends(html))
    page.close()
    lines = (re.sub(" +", " ", line).strip() for line in "".join(page.pieces).splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _without_open_ends(html: str) -> str:
    """Make text of any "<" that would swallow the rest, as in "use the <script> tag"."""
    for opening, closing in [("<", ">"), *((f"<(?={tag}\\b)", f"</{tag}") for tag in _HIDDEN)]:
        end = max((found.end() for found in re.finditer(closing, html, re.IGNORECASE)), default=0)
        html = html[:end] + re.sub(opening, "&lt;", html[end:], flags=re.IGNORECASE)
    return html


def read_html(path: Path, encoding: str) -> str:
    with failing_as(path, "HTML"):
        return visible_text(read_text(path, encoding))


def read_markdown(path: Path, encoding: str) -> str:
    source = _FOOTNOTE.sub("", _FRONT_MATTER.sub("", read_text(path, encoding)))
    with failing_as(path, "Markdown"):
        return visible_text(MarkdownIt().enable(["table", "strikethrough"]).render(source))


def read_word(path: Path) -> str:
    mammoth, content = optional("mammoth", "word", path), read_zip(path, "a Word document")
    with failing_as(path, "a Word document"):
        return visible_text(mammoth.convert_to_html(content, convert_image=lambda _: []).value)
