"""Reading the articles of a MediaWiki XML dump as records."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from bootie.corpus.documents import is_list_page
from bootie.corpus.files import is_dump
from bootie.corpus.opening import open_text
from bootie.corpus.wikitext import Namespaces, WikiPage, list_members, title_of
from bootie.errors import BootieError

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
