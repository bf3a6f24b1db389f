"""Choosing the code for a project's task. Each is imported only when it is needed."""

from typing import TYPE_CHECKING, TypeAlias

from sqlite_utils import Database

if TYPE_CHECKING:
    from bootie.actions.attribute_job import AttributeJob
    from bootie.actions.item_job import ItemJob
    from bootie.actions.term_job import TermJob

Job: TypeAlias = "TermJob | ItemJob | AttributeJob"


def job_for(db: Database, task: str) -> Job:
    if task == "terms":
        from bootie.actions.term_job import TermJob

        return TermJob(db)
    if task == "attributes":
        from bootie.actions.attribute_job import AttributeJob

        return AttributeJob(db)
    from bootie.actions.item_job import ItemJob

    return ItemJob(db)
