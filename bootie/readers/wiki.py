"""Reading the articles of a MediaWiki XML dump as records."""

import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from bootie.errors import BootieError
from bootie.readers.files import is_dump, open_text
from bootie.text.english import MONTHS, is_list_page

# Its docstrings have stray backslashes, of which Python would warn the user.
with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
    import mwxml
    from mwxml.element_iterator import ElementIterator
    from mwxml.errors import MalformedXML

ARTICLES, FILES, TEMPLATES, CATEGORIES = 0, 6, 10, 14
# A wiki in any language knows these too.
ENGLISH_NAMES = {"File": FILES, "Image": FILES, "Template": TEMPLATES, "Category": CATEGORIES}

_REDIRECT = re.compile(r"\s*#redirect\W*?\[\[([^\]|]+)", re.IGNORECASE)
_INFOBOX = re.compile(r"infobox\b ?(.*)|(.+) infobox|(taxobox)", re.IGNORECASE)
_DISAMBIGUATION = re.compile(r"(.+ )?disambiguation|disambig|dab|hndis|geodis", re.IGNORECASE)
_HIDDEN_TAGS = {"ref", "references", "table", "gallery", "math", "timeline", "imagemap", "score"}
# Templates are not expanded. These common ones are read from their parameters, and others dropped.
_DATE = re.compile(r"(birth|death|start|end|film|release)[ -]date( and age)?|bda|dda|dob|dts|date")
_FIRST = re.compile(
    r"no(wrap|br)|small|flag(country|u)?|marriage|url|abbr|nihongo|(birth|death) year( and age)?"
)
_LIST = re.compile(r"ubl|hlist|(unbulleted|bulleted|plain|flat|collapsible) ?list")
_FIXED = {"ndash": "–", "mdash": "—", "snd": " – ", "spaced ndash": " – ", "nbsp": " ", "'": "'"}
# What an infobox holds for its layout, and not about its subject.
_LAYOUT = re.compile(r".*(caption|(image|logo|map)[ _]?(size|width|alt|upright))\d*|alt|embed")
_FILE_NAME = re.compile(r".*\.(jpe?g|png|svg|gif|tiff?|webp|ogg)", re.IGNORECASE)
_MARKS = re.compile(r"'{2,}|__[A-Z]+__")
# What is left where a pronunciation or the like was dropped.
_GAPS = re.compile(r" ?\([ ,;]*\)|(?<=\()[ ,;]+| (?=,)")
_FIRST_OF_ENTRY = re.compile(r"^(?:[*#]+|\|-.*\n[|!]).*?\[\[([^\]|#]+)", re.MULTILINE)


class _Page(NamedTuple):
    title: str
    namespace: int
    wikitext: str  # Of its latest revision.
    target: str | None  # If it is a redirect.


def read_dump(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each article with its page's place in the file. Its title is its id."""
    if not is_dump(path, encoding):
        raise BootieError(
            f"{path} is not a MediaWiki dump, which begins with <mediawiki>.\n"
            "Give a dump, or save the text as JSON Lines."
        )
    # A redirect may come after its target, so they are all read first.
    known = {name: mwxml.Namespace(number, name) for name, number in ENGLISH_NAMES.items()}
    redirects, templates = defaultdict(list), {}
    for page in _pages(path, encoding, known):
        if page.target and page.namespace == ARTICLES:
            redirects[title_of(page.target)].append(page.title)
        elif page.target and page.namespace == TEMPLATES:
            name, target = (title_of(each.split(":", 1)[-1]) for each in (page.title, page.target))
            templates[name] = target
    namespaces = Namespaces(
        *({name.lower() for name in known if known[name].id == id_} for id_ in (CATEGORIES, FILES))
    )
    for number, page in enumerate(_pages(path, encoding, known), 1):
        is_article = page.namespace == ARTICLES and not page.target
        if is_article and (record := _record(page.title, page.wikitext, namespaces, templates)):
            others = sorted(redirects.get(title_of(page.title), ()))
            yield number, record | ({"redirects": others} if others else {})


def _record(
    title: str, wikitext: str, namespaces: Namespaces, template_targets: dict[str, str]
) -> dict[str, Any] | None:
    """Return None for a page that only tells others apart."""
    page = WikiPage(wikitext, namespaces)
    templates = [(template_targets.get(name, name), each) for name, each in page.templates()]
    if any(_DISAMBIGUATION.fullmatch(name) for name, _ in templates):
        return None
    record = {"id": title, "title": title, "text": page.text(), "categories": page.categories()}
    if is_list_page(title):
        # One that is only a table has no prose, and must not be skipped as empty.
        return record | {"text": record["text"] or title, "members": list_members(wikitext)}
    for name, template in templates:
        if match := _INFOBOX.fullmatch(name):
            infobox = "".join(match.groups("")).lower()
            return record | {"infobox": infobox, "attributes": page.attributes(template)}
    return record


def _pages(path: Path, encoding: str, known: dict[str, mwxml.Namespace]) -> Iterator[_Page]:
    """Yield every page, having added the wiki's own names for namespaces to those `known`."""
    try:
        with open_text(path, encoding) as file:
            # Not `mwxml.Dump`, which refuses the excerpts of dumps that have no <siteinfo>.
            for element in ElementIterator.from_file(file):
                if element.tag == "siteinfo":
                    spaces = mwxml.SiteInfo.from_element(element).namespaces or ()
                    known |= {space.name: space for space in spaces if space.name}
                elif element.tag == "page":
                    yield _latest(mwxml.Page.from_element(element, known))
    # mwxml meets a missing title, a date that is none or a stray tag with one of the last four.
    except (
        ParseError,
        MalformedXML,
        AssertionError,
        AttributeError,
        TypeError,
        ValueError,
    ) as error:
        cause = str(error).splitlines()[0] if isinstance(error, ParseError | MalformedXML) else ""
        raise BootieError(
            f"{path} is not a whole and valid dump: {cause[:100] or 'a page is incomplete'}.\n"
            "Download or export it again."
        ) from error


def _latest(page: mwxml.Page) -> _Page:
    wikitext = ""
    for revision in page:
        wikitext = revision.text or ""
    # Older dumps give a redirect's target only in its text.
    match = _REDIRECT.match(wikitext)
    return _Page(page.title, page.namespace, wikitext, page.redirect or (match and match[1]))


class Namespaces(NamedTuple):
    """The prefixes of links that are not part of the text, in lower case."""

    categories: Collection[str]
    files: Collection[str]


def title_of(name: Any) -> str:
    """Spell a page's title as the wiki does.

    >>> title_of(" tide_mill#History")
    'Tide mill'
    """
    title = " ".join(str(name).partition("#")[0].replace("_", " ").split())
    return title[:1].upper() + title[1:]


def list_members(wikitext: str) -> list[str]:
    """Return the first link of each item or row. Later ones tell of the member, and are none."""
    return list(dict.fromkeys(map(title_of, _FIRST_OF_ENTRY.findall(wikitext))))


class WikiPage:
    def __init__(self, wikitext: str, namespaces: Namespaces) -> None:
        # Unbalanced bold and italics are common, and would leave whole templates unparsed.
        self._code = mwparserfromhell.parse(wikitext, skip_style_tags=True)
        self._namespaces = namespaces

    def text(self) -> str:
        """Return the prose, with a blank line between paragraphs."""
        lines = (" ".join(line.split()) for line in self._plain(self._code).split("\n"))
        return re.sub(r"\n{3,}", "\n\n", _GAPS.sub("", "\n".join(lines))).strip()

    def categories(self) -> list[str]:
        links = (str(link.title).partition(":") for link in self._code.ifilter_wikilinks())
        wanted = self._namespaces.categories
        return [title_of(name) for prefix, _, name in links if prefix.strip().lower() in wanted]

    def templates(self) -> Iterator[tuple[str, Template]]:
        for template in self._code.ifilter_templates(recursive=False):
            yield title_of(self._plain(template.name)).removeprefix("Template:"), template

    def attributes(self, infobox: Template) -> dict[str, str]:
        found = {}
        for parameter in infobox.params:
            name = self._plain(parameter.name).strip()
            items = (" ".join(item.split()) for item in self._plain(parameter.value).split("\n"))
            value = "; ".join(filter(None, items)).replace(",; ", ", ").replace("; (", " (")
            is_fact = parameter.showkey and not _LAYOUT.fullmatch(name.lower())
            if value and is_fact and not _FILE_NAME.fullmatch(value):
                found[name] = value
        return found

    def _plain(self, code: Wikicode | None) -> str:
        return "".join(map(self._shown, code.nodes)) if code else ""

    def _shown(self, node: Any) -> str:
        match node:
            case Text():
                return _MARKS.sub("", node.value)
            case HTMLEntity():
                return node.normalize()
            case Wikilink():
                return self._link(node)
            case ExternalLink():
                return self._plain(node.title if node.brackets else node.url)
            case Tag() if (tag := str(node.tag).lower()) not in _HIDDEN_TAGS:
                return "\n" * (tag in ("br", "li")) + self._plain(node.contents)
            case Template():
                return self._template(node)
        return ""

    def _link(self, link: Wikilink) -> str:
        prefix, colon, _ = str(link.title).strip().partition(":")
        is_language = link.text is None and re.fullmatch(r"[a-z]{2,3}(-[a-z-]+)?|simple", prefix)
        if colon and (is_language or any(prefix.lower() in names for names in self._namespaces)):
            return ""
        return self._plain(link.text) or self._plain(link.title).lstrip(":")

    def _template(self, template: Template) -> str:
        name = title_of(self._plain(template.name)).lower()
        parts = [self._plain(p.value).strip() for p in template.params if not p.showkey]
        if name in _FIXED or not parts:
            return _FIXED.get(name, "")
        if _DATE.fullmatch(name):
            return _date(parts)
        if name in ("convert", "cvt"):
            return " ".join(parts[: 4 if parts[1:2] in (["to"], ["-"], ["and"]) else 2])
        if name in ("circa", "c."):
            return f"c. {parts[0]}"
        if name == "lang":
            return parts[-1]
        return (
            "\n".join(parts) if _LIST.fullmatch(name) else parts[0] * bool(_FIRST.fullmatch(name))
        )


def _date(parts: list[str]) -> str:
    """
    >>> _date(["1871", "05", "04", "1800", "1", "1"]), _date(["1871", "5"]), _date(["May 1871"])
    ('4 May 1871', 'May 1871', 'May 1871')
    """
    year, month, day = (*parts, "", "")[:3]
    if month.isdecimal() and len(month) <= 2 and 1 <= int(month) <= 12:
        month = MONTHS[int(month) - 1].title()
    return f"{day.lstrip('0')} {month} {year}".strip() if year.isdecimal() else year
