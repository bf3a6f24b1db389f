"""The methods that list and explain what a project holds."""

from typing import Any

from bootie.actions.jobs import last_method
from bootie.attributes.overview import explain_article, overview
from bootie.project.base import Base
from bootie.results import (
    Explanation,
    Search,
    Status,
)
from bootie.store import (
    aliases,
    attributes,
    connection,
    index,
    labellings,
    pairs,
    reports,
    tagger,
    texts,
)


class Looking(Base):
    def status(self, label: str | None = None) -> Status:
        with self._transaction(writes=False):
            last = reports.last_iteration(self.db) or {}
            infoboxes = None
            if self.task == "attributes":
                infoboxes, label = overview(self.db, label), None
            return Status(
                documents=texts.count_documents(self.db),
                model=connection.settings(self.db)["model"],
                encoder=connection.settings(self.db)["encoder"],
                iterations=last.get("iteration", 0),
                stop_reason=last.get("stop_reason"),
                labels=reports.label_counts(self.db, self._label(label)),
                unmatched_seeds=reports.unmatched_seeds(self.db),
                doubted_seeds=reports.doubted_seeds(self.db, self._label(label)),
                tagger=tagger.state(self.db),
                task=self.task,
                relations=reports.relations(self.db),
                labelled=labellings.counts(self.db),
                infoboxes=infoboxes,
                sample=index.sample_size(self.db),
            )

    def terms(self, label: str | None = None, *, merged: bool = False) -> list[dict[str, Any]]:
        """Return the rows of the `terms` view, or of `merged_terms`."""
        with self._transaction(writes=False):
            return (aliases.merged_terms if merged else reports.terms)(self.db, self._label(label))

    def patterns(self, label: str | None = None) -> list[dict[str, Any]]:
        """Return the rows of the `patterns` view."""
        with self._transaction(writes=False):
            return reports.patterns(self.db, self._label(label))

    def pairs(self, label: str | None = None, *, merged: bool = False) -> list[dict[str, Any]]:
        """Return the rows of the `pairs` view, or of `merged_pairs`."""
        with self._transaction(writes=False):
            return (aliases.merged_pairs if merged else pairs.rows)(self.db, self._label(label))

    def document_labels(self) -> list[dict[str, Any]]:
        """Return the rows of the `document_labels` view, for topics and senses."""
        with self._transaction(writes=False):
            return labellings.rows(self.db)

    def attributes(self) -> list[dict[str, Any]]:
        """Return the rows of the `attributes` view: the values that were filled in."""
        with self._transaction(writes=False):
            return attributes.rows(self.db)

    def search(self, text: str, limit: int = 20, *, in_sample: bool = False) -> Search:
        """Find where a term occurs, or what a pattern would extract.

        With `in_sample`, look only at what is learned from, which stays in memory between calls.
        """
        with self._transaction(writes=False):
            return self._job.search(text, limit, in_sample)

    def why(self, text: str) -> Explanation:
        """Trace a term, pattern or document's label back to the seeds, or say why there is none."""
        from bootie.actions.decide import named
        from bootie.actions.explain import chains, explain_document

        with self._transaction(writes=False):
            if self.task == "attributes":
                return explain_article(self.db, text)
            kind, key, text = named(self.db, text)
            if kind == "document":
                return explain_document(self.db, key, text)
            if found := chains(self.db, kind, key):
                return Explanation(text, found, [])
            return Explanation(text, [], self._job.why_not(kind, text, last_method(self.db)))
