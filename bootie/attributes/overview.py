"""What a project of attributes holds. It is all in the store, so nothing heavy is loaded."""

from collections.abc import Iterator

from sqlite_utils import Database

from bootie.attributes.articles import LEAST_PERCENT, Article, article_from, class_name, schemas
from bootie.corpus.documents import Document
from bootie.errors import BootieError, quoted
from bootie.results import Explanation, Infoboxes
from bootie.store import attributes

GIVEN, FROM_GROUPS, FROM_TEXT = "given", "lists and categories", "text"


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
