"""An article's fields, and the schema that the articles of each class share."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from bootie.corpus.documents import Document, is_list_page
from bootie.corpus.records import field_name
from bootie.errors import BootieError

#: An attribute belongs to a class if more of its articles than this have it.
LEAST_PERCENT = 15
#: The class of the articles that have attributes but name no infobox.
UNNAMED = ""

_TEMPLATE_PREFIX = re.compile(r"^(template: ?)?(infobox )?")


class Article(NamedTuple):
    id: str
    text: str
    title: str
    infobox: str | None
    attributes: dict[str, str]
    categories: list[str]
    redirects: list[str]  # Its other titles.
    members: list[str]  # For a list page, the titles that it lists, if they are known.

    @property
    def known_class(self) -> str | None:
        return self.infobox or (UNNAMED if self.attributes else None)

    @property
    def is_list(self) -> bool:
        return self.known_class is None and is_list_page(self.title)


class Schema(NamedTuple):
    articles: int  # Those of the class that have attributes.
    attributes: dict[str, int]  # With the articles that have each.


def article_from(document: Document) -> Article:
    meta = json.loads(document.meta)

    def field(name: str, kind: Any, example: str) -> Any:
        value = meta.get(field_name(meta, name))
        if value not in (None, "") and not isinstance(value, kind):
            raise _wrong_kind(document, name, example)
        return value or None

    def names(name: str) -> list[str]:
        value = field(name, list | str, '["…", "…"]') or []
        return [
            text for each in ([value] if isinstance(value, str) else value) if (text := _text(each))
        ]

    attributes = {}
    for name, value in (field("attributes", dict, '{"founded": "1871"}') or {}).items():
        if any(isinstance(part, dict) for part in (value if isinstance(value, list) else [value])):
            raise _wrong_kind(document, name, '"1871", or as a number or a list')
        if _text(name) and _text(value):
            attributes[_text(name)] = _text(value)
    infobox = class_name(
        field("infobox", str, '"settlement", with its values under "attributes"') or ""
    )
    title = _text(field("title", str | int, '"Dunmarrow"'))
    lists = map(names, ("categories", "redirects", "members"))
    return Article(document.id, document.text, title, infobox or None, attributes, *lists)


def class_name(infobox: str) -> str:
    """
    >>> class_name("Template:Infobox_Military person")
    'military person'
    """
    return _TEMPLATE_PREFIX.sub("", _text(infobox.replace("_", " ")).lower())


def schemas(articles: Iterable[Article]) -> dict[str, Schema]:
    """Find the attributes that over 15% of each class's articles have."""
    sizes: Counter[str] = Counter()
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for article in articles:
        if article.attributes:
            sizes[article.infobox or UNNAMED] += 1
            uses[article.infobox or UNNAMED].update(article.attributes.keys())
    return {
        infobox: Schema(
            size,
            {
                name: n
                for name, n in sorted(uses[infobox].items())
                if 100 * n > LEAST_PERCENT * size
            },
        )
        for infobox, size in sorted(sizes.items())
    }


def _text(value: Any) -> str:
    """
    >>> _text(1200.0), _text([" poet", None, "spy"]), _text(None)
    ('1200', 'poet; spy', '')
    """
    if isinstance(value, list):
        return "; ".join(filter(None, map(_text, value)))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else " ".join(unicodedata.normalize("NFC", str(value)).split())


def _wrong_kind(document: Document, name: str, example: str) -> BootieError:
    return BootieError(
        f'{document.source}: "{name}" is the wrong kind of value.\n'
        f'Write it as in "{name}": {example}.'
    )
