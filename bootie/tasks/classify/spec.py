"""The tasks of topics and of senses."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from sqlite_utils import Database

from bootie.entries import Entry
from bootie.errors import BootieError, no_patterns
from bootie.models.defaults import MULTILINGUAL, PHRASES, language_of
from bootie.store import connection
from bootie.tasks.base import Task, TaskSpec
from bootie.tasks.classify.methods import METHODS

if TYPE_CHECKING:
    from bootie.index.mentions import PartSearch
    from bootie.readers.documents import Document


class TopicsSpec(TaskSpec):
    name = "topics"
    methods = tuple(METHODS)
    exports: ClassVar = {
        "spacy-patterns": "bootie.export.pipelines:write_patterns",
        "docbin": "bootie.tasks.classify.export:write_docbin",
        "csv": "bootie.tasks.classify.export:write_table",
        "jsonl": "bootie.tasks.classify.export:write_json_lines",
        "seeds": "bootie.export.tables:write_seeds",
    }
    nouns: ClassVar = {"term": "keyword"}
    growth = 1.0
    labels_documents = True
    needs_grammar = False

    def open(self, db: Database) -> Task:
        from bootie.tasks.classify.task import ClassifyTask

        return ClassifyTask(self, db)

    def settings(self, model: str, encoder: str | None, words: list[str]) -> dict[str, Any]:
        from bootie.models.embeddings import choose_encoder

        return choose_encoder(encoder, PHRASES if language_of(model) == "en" else MULTILINGUAL)

    def part_search(self) -> type[PartSearch]:
        from bootie.tasks.classify.items import KeywordSearch

        return KeywordSearch

    def check(self, db: Database, new: Sequence[Entry], *, is_new_project: bool) -> None:
        if patterns := [entry for entry in new if entry.kind in ("pattern", "pair")]:
            raise no_patterns(patterns[0].text)
        if connection.coupling(db).declarations:
            raise BootieError("Topics and senses always exclude each other.\nRemove labels.toml.")


class SensesSpec(TopicsSpec):
    name = "senses"
    nouns: ClassVar = {"term": "keyword", "document": "sentence"}
    needs_words = True

    def settings(self, model: str, encoder: str | None, words: list[str]) -> dict[str, Any]:
        return super().settings(model, encoder, words) | {"words": words}

    def record_checker(self, db: Database) -> Callable[[Document], object]:
        from bootie.tasks.classify.items import picked

        words = connection.settings(db)["words"]
        return lambda document: picked(document, words)

    def check(self, db: Database, new: Sequence[Entry], *, is_new_project: bool) -> None:
        from bootie.tasks.classify.items import check_word_occurs

        if is_new_project:
            check_word_occurs(db, connection.settings(db)["words"])
        super().check(db, new, is_new_project=is_new_project)


SPECS = [TopicsSpec(), SensesSpec()]
