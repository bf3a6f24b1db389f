"""Turning a page's wikitext into plain text, an infobox, categories and list members."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from bootie.corpus.dates import MONTHS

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
