"""The task of attributes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from sqlite_utils import Database

from bootie.entries import Entry, Named
from bootie.errors import BootieError, quoted
from bootie.labels import label_key
from bootie.readers.documents import Document
from bootie.results import Explanation, Infoboxes
from bootie.store import attributes, log
from bootie.tasks.attributes.articles import article_from, explain_article, overview
from bootie.tasks.base import Task, TaskSpec


class AttributesSpec(TaskSpec):
    name = "attributes"
    methods = ("kylin",)
    exports: ClassVar = {
        "csv": "bootie.tasks.attributes.export:write_table",
        "jsonl": "bootie.tasks.attributes.export:write_articles",
    }
    takes_seeds = uses_pipeline = False
    fills_values = True

    def open(self, db: Database) -> Task:
        from bootie.tasks.attributes.task import AttributesTask

        return AttributesTask(self, db)

    def settings(self, model: str, encoder: str | None, words: list[str]) -> dict[str, Any]:
        from bootie.tasks.attributes.features import choose_models

        return choose_models(model, encoder)

    def record_checker(self, db: Database) -> Callable[[Document], object]:
        return article_from

    def explain(self, db: Database, text: str) -> Explanation:
        return explain_article(db, text)

    def infoboxes(self, db: Database, label: str | None) -> Infoboxes:
        return overview(db, label)

    def given_values(self, document: Document) -> Mapping[str, str]:
        return article_from(document).attributes

    def decide(self, db: Database, things: Sequence[Named], status: str) -> list[Entry]:
        """Each thing is an article's id, with an attribute's name for its label."""
        batch, rows, decisions = log.next_batch(db), attributes.rows(db), []
        filled = {(row["document"], label_key(row["name"])): row for row in rows}
        for article, name, origin in things:
            if not (row := filled.get((article, label_key(name or "")))):
                names = [row["name"] for row in rows if row["document"] == article]
                raise BootieError(
                    f'{origin and f"{origin}: "}"{article}" names no value that was filled in.\n'
                    f"Give an article's id, and as --label {quoted(names, 20) or 'an attribute'}."
                )
            attributes.save_decision(db, batch, row, status)
            decisions.append(Entry("document", row["name"], row["value"], row["name"], status))
        return decisions


SPECS = [AttributesSpec()]
