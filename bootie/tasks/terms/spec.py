"""The task of terms, which includes relations."""

from typing import TYPE_CHECKING, Any, ClassVar

from sqlite_utils import Database

from bootie.models.defaults import ENGLISH, MULTILINGUAL, PHRASES, language_of
from bootie.store import connection, reports
from bootie.tasks.base import Task, TaskSpec
from bootie.tasks.terms.methods import FOR_TERMS, GROWTH, SNOWBALLS

if TYPE_CHECKING:
    from bootie.index.mentions import PartSearch


class TermsSpec(TaskSpec):
    name = "terms"
    methods = (*FOR_TERMS, *SNOWBALLS)
    exports: ClassVar = {
        "spacy-patterns": "bootie.export.pipelines:write_patterns",
        "spacy-model": "bootie.export.pipelines:write_pipeline",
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
        # The weights for relations were fitted to this model's vectors.
        return chosen | ({"phrase_encoder": PHRASES} if chosen["encoder"] == ENGLISH else {})

    def part_search(self) -> type[PartSearch]:
        from bootie.tasks.terms.mentions import TermSearch

        return TermSearch

    def useful_methods(self, db: Database) -> list[str]:
        relations, has_encoder = reports.relations(db), connection.settings(db)["encoder"] != "none"
        has_terms = len(reports.labels(db)) > len(relations) or not relations
        default, *others = self.methods
        others = [name for name in others if (relations if name in SNOWBALLS else has_terms)]
        return [default, *(name for name in others if has_encoder or name != "breds")]


SPECS = [TermsSpec()]
