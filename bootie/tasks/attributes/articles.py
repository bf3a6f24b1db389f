"""Articles, the schema that each class shares, and accounts of both. It imports no numpy."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sqlite_utils import Database

from bootie.errors import BootieError, quoted
from bootie.readers.documents import Document
from bootie.readers.records import field_name
from bootie.results import Explanation, Infoboxes
from bootie.store import attributes
from bootie.text.english import is_list_page

#: An attribute belongs to a class if more of its articles than this have it.
LEAST_PERCENT = 15
#: The class of the articles that have attributes but name no infobox.
UNNAMED = ""

_TEMPLATE_PREFIX = re.compile(r"^(template: ?)?(infobox )?")
GIVEN, FROM_GROUPS, FROM_TEXT = "given", "lists and categories", "text"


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


def stored_fields(db: Database) -> list[Article]:
    """Return the project's articles without their text."""
    return [article_from(Document(*row)) for row in attributes.fields(db)]


def overview(db: Database, infobox: str | None) -> Infoboxes:
    found = schemas(stored_fields(db))
    if infobox is not None and class_name(infobox) not in found:
        raise BootieError(
            f'There is no class "{infobox}"; the project has '
            f"{quoted(list(filter(None, found)), 20) or 'none with a name'}.\nCorrect --label."
        )
    examples, filled = attributes.examples(db), attributes.filled_counts(db)
    rows = [
        {"infobox": name, "articles": schema.articles, "attribute": attribute, "given": given}
        | {"examples": examples.get(attribute, 0), "filled": filled.get((name, attribute), 0)}
        for name, schema in found.items()
        for attribute, given in schema.attributes.items()
        if infobox is None or name == class_name(infobox)
    ]
    given = sum(schema.articles for schema in found.values())
    return Infoboxes(given, attributes.state(db), rows)


def explain_article(db: Database, wanted: str) -> Explanation:
    """Account for the class and values of the article with some id, or else title."""
    articles = stored_fields(db)
    found = [each for each in articles if each.id == wanted]
    found = found or [each for each in articles if each.title.casefold() == wanted.casefold()]
    if not found:
        raise BootieError(f'There is no article "{wanted}".\nGive an article\'s id or title.')
    return Explanation(wanted, [], [], tuple(_account(db, found[0], articles)))


def _account(db: Database, article: Article, articles: list[Article]) -> Iterator[str]:
    if article.is_list:
        yield f'"{article.id}" is a list page, which only helps to give other articles a class.'
        return
    if not (assigned := attributes.classes(db).get(article.id)):
        yield f'"{article.id}" has not been read yet. Run "bootie iterate".'
        return
    infobox, source = assigned
    how = "as given" if source == GIVEN else f"by its {source}"
    yield f'"{article.id}" is in the class {infobox or "with no infobox"}, {how}.'
    filled = {row["name"]: row for row in attributes.rows(db, article.id)}
    schema = schemas(articles).get(infobox)
    for name in sorted({*article.attributes, *filled, *(schema.attributes if schema else ())}):
        if name in article.attributes:
            yield f"  {name}: {article.attributes[name]} (given)"
        elif row := filled.get(name):
            yield f"  {name}: {row['value']} (scoring {row['score']:.2f})"
            yield f"      {' '.join(row['sentence'].split())}"
        else:
            yield f"  {name}: not found"
    yield f"Only attributes that over {LEAST_PERCENT}% of the class's articles have are looked for."
