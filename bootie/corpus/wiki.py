"""Reading the articles of a MediaWiki XML dump as records."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import mwxml

from bootie.corpus.documents import is_list_page
from bootie.corpus.files import is_dump, open_text
from bootie.corpus.wikitext import Namespaces, WikiPage, list_members, title_of
from bootie.errors import BootieError

ARTICLES, FILES, TEMPLATES, CATEGORIES = 0, 6, 10, 14

_REDIRECT = re.compile(r"\s*#redirect\W*?\[\[([^\]|]+)", re.IGNORECASE)
_INFOBOX = re.compile(r"infobox\b ?(.*)|(.+) infobox|(taxobox)", re.IGNORECASE)
_DISAMBIGUATION = re.compile(r"(.+ )?disambiguation|disambig|dab|hndis|geodis", re.IGNORECASE)


def read_dump(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each article with its page's place in the file. Its title is its id."""
    # A redirect may come after its target, so they are all read first.
    targets: dict[int, dict[str, str]] = {ARTICLES: {}, TEMPLATES: {}}
    with _opened(path, encoding) as dump:
        namespaces = _namespaces(dump)
        for page in dump.pages:
            if page.namespace in targets and (target := _target(page, _latest_text(page))):
                name = page.title
                if page.namespace == TEMPLATES:
                    name, target = name.split(":", 1)[-1], target.split(":", 1)[-1]
                targets[page.namespace][title_of(name)] = title_of(target)
    redirects = defaultdict(list)
    for name, target in sorted(targets[ARTICLES].items()):
        redirects[target].append(name)

    with _opened(path, encoding) as dump:
        for number, page in enumerate(dump.pages, 1):
            if page.namespace != ARTICLES or title_of(page.title) in targets[ARTICLES]:
                continue
            if record := _record(page.title, _latest_text(page), namespaces, targets[TEMPLATES]):
                others = redirects.get(title_of(page.title))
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


@contextmanager
def _opened(path: Path, encoding: str) -> Iterator[mwxml.Dump]:
    if not is_dump(path, encoding):
        raise BootieError(
            f"{path} is not a MediaWiki dump, which begins with <mediawiki>.\n"
            "Give a dump, or save the text as JSON Lines."
        )
    try:
        with open_text(path, encoding) as file:
            yield mwxml.Dump.from_file(file)
    except (ParseError, mwxml.errors.MalformedXML, ValueError, TypeError) as error:
        raise BootieError(
            f"{path} is not a whole and valid dump: {str(error).splitlines()[0][:100]}.\n"
            "Download or export it again."
        ) from error


def _namespaces(dump: mwxml.Dump) -> Namespaces:
    """A wiki in any language also knows the English names."""
    own = {each.id: (each.name or "").lower() for each in dump.site_info.namespaces or ()}
    return Namespaces(
        {"category", own.get(CATEGORIES, "category")}, {"file", "image", own.get(FILES, "file")}
    )


def _latest_text(page: mwxml.Page) -> str:
    text = ""
    for revision in page:
        text = revision.text or ""
    return text


def _target(page: mwxml.Page, wikitext: str) -> str | None:
    """Older dumps give a redirect's target only in its text."""
    match = _REDIRECT.match(wikitext)
    return page.redirect or (match[1] if match else None)
