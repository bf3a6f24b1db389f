"""Choosing the code for a project's task. Each is imported only when it is needed."""

from typing import TYPE_CHECKING

from sqlite_utils import Database

from bootie.loop.methods import SNOWBALLS, TASKS, chosen_method
from bootie.store import connection, reports

if TYPE_CHECKING:
    from bootie.actions.attribute_job import AttributeJob
    from bootie.actions.item_job import ItemJob
    from bootie.actions.term_job import TermJob

type Job = TermJob | ItemJob | AttributeJob


def job_for(db: Database, task: str) -> Job:
    if task == "terms":
        from bootie.actions.term_job import TermJob

        return TermJob(db)
    if task == "attributes":
        from bootie.actions.attribute_job import AttributeJob

        return AttributeJob(db)
    from bootie.actions.item_job import ItemJob

    return ItemJob(db)


def last_method(db: Database) -> str:
    return chosen_method(connection.task(db), (reports.last_iteration(db) or {}).get("method"))


def methods_for(db: Database) -> list[str]:
    """List the methods that would make a difference to the project."""
    relations, has_encoder = reports.relations(db), connection.settings(db)["encoder"] != "none"
    has_terms = len(reports.labels(db)) > len(relations) or not relations
    default, *others = TASKS[connection.task(db)]
    others = [name for name in others if (relations if name in SNOWBALLS else has_terms)]
    return [default, *(name for name in others if has_encoder or name != "breds")]
