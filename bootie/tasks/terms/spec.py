"""The task of terms, which includes relations."""

from typing import TYPE_CHECKING, Any, ClassVar

from sqlite_utils import Database

from bootie.models.defaults import ENGLISH, MULTILINGUAL, PHRASES, language_of
from bootie.store import connection, reports
from bootie.tasks.base import Task, TaskSpec
from bootie.tasks.terms.methods import FOR_RELATIONS, FOR_TERMS, GROWTH

if TYPE_CHECKING:
    from bootie.index.mentions import PartSearch


class TermsSpec(TaskSpec):
    name = "terms"
    methods = (*FOR_TERMS, *FOR_RELATIONS)
    exports: ClassVar = {
        "spacy-patterns": "bootie.export.pipelines:write_patterns",
        "spacy-model": "bootie.tasks.terms.pipeline:write_pipeline",
        "docbin": "bootie.export.training_data:write_docbin",
        "conll": "bootie.export.training_data:write_conll",
        "csv": "bootie.export.tables:write_table",
        "jsonl": "bootie.export.tables:write_json_lines",
        "graphml": "bootie.export.tables:write_graph",
        "seeds": "bootie.export.tables:write_seeds",
    }
    growth = GROWTH
    finds_spans = True

    def open(self, db: Database) -> Task:
        from bootie.tasks.terms.task import TermsTask

        return TermsTask(self, db)

    def settings(self, model: str, encoder: str | None, words: list[str]) -> dict[str, Any]:
        from bootie.models.embeddings import choose_encoder

        chosen = choose_encoder(encoder, ENGLISH if language_of(model) == "en" else MULTILINGUAL)
        # BREDS compares single words, which this model does better.
        return chosen | ({"phrase_encoder": PHRASES} if chosen["encoder"] == ENGLISH else {})

    def part_search(self) -> type[PartSearch]:
        from bootie.tasks.terms.mentions import TermSearch

        return TermSearch

    def useful_methods(self, db: Database) -> list[str]:
        relations, has_encoder = reports.relations(db), connection.settings(db)["encoder"] != "none"
        has_terms = len(reports.labels(db)) > len(relations) or not relations
        default, *others = self.methods
        others = [name for name in others if (relations if name in FOR_RELATIONS else has_terms)]
        return [default, *(name for name in others if has_encoder or name != "breds")]


SPECS = [TermsSpec()]
