"""Choosing the code for a project's task. Each is imported only when it is needed."""

from typing import TYPE_CHECKING

from sqlite_utils import Database

if TYPE_CHECKING:
    from bootie.actions.item_job import ItemJob
    from bootie.actions.term_job import TermJob


def job_for(db: Database, task: str) -> "TermJob | ItemJob":
    if task == "terms":
        from bootie.actions.term_job import TermJob

        return TermJob(db)
    from bootie.actions.item_job import ItemJob

    return ItemJob(db)
