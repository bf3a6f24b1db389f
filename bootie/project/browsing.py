"""The methods that give the review page its views. None of them loads the parsed corpus."""

from collections.abc import Iterable
from typing import Any

from bootie.actions import browse, passages
from bootie.actions.browse import Edge, Growth, Outline
from bootie.actions.passages import Link, Mark, Passage
from bootie.entries import ARROW
from bootie.errors import BootieError, quoted
from bootie.project.base import Base
from bootie.results import Mention
from bootie.store import browse as stored
from bootie.store import gold, reports
from bootie.store.browse import LISTINGS, Page


class Browsing(Base):
    def outline(self) -> Outline:
        """Return the task, the labels and the number of iterations: less than `status`, sooner."""
        with self._transaction(writes=False):
            return browse.outline(self.db)

    def browse(
        self, listing: str, *, search: str = "", sort: str = "", page: int = 1, **only: Any
    ) -> Page:
        """Return a page of terms, patterns, pairs, documents, labelled documents or attributes.

        `sort` is a column, with "-" before it for the greatest first. `only` gives columns' values.
        """
        if listing not in LISTINGS:
            raise BootieError(f'There is no list of "{listing}".\nUse {quoted([*LISTINGS], 9)}.')
        with self._transaction(writes=False):
            found = stored.page(self.db, listing, search, only, sort, page)
            has_texts = "text" in LISTINGS[listing].searched
            return browse.with_excerpts(self.db, found, search) if has_texts else found

    def is_known(self, text: str) -> bool:
        """Say whether `why` can answer from the log alone, and so at once."""
        from bootie.actions.decide import named

        with self._transaction(writes=False):
            if self.task == "attributes":
                return True
            kind, key, _ = named(self.db, text)
            return kind == "document" or bool(reports.entries(self.db, kind, key))

    def examples(self, text: str, limit: int = 8) -> list[Mention]:
        """Return some mentions of a term or pair that a label holds."""
        from bootie.actions.decide import named

        with self._transaction(writes=False):
            kind, key, _ = named(self.db, text)
            return stored.examples(self.db, kind, key, limit)

    def labels_of(self, texts: Iterable[str]) -> dict[str, list[str]]:
        """Return the labels that hold each of some terms or pairs."""
        from bootie.corpus.text import term_key

        labels: dict[str, list[str]] = {}
        with self._transaction(writes=False):
            for row in stored.held(self.db):
                labels.setdefault(row["key"].replace("\t", ARROW), []).append(row["label"])
        return {text: labels.get(term_key(text), []) for text in texts}

    def growth(self) -> dict[str, list[Growth]]:
        """Return what each iteration promoted, and how surely, by label."""
        with self._transaction(writes=False):
            return browse.growth(self.db)

    def graph(self, label: str | None = None, search: str = "") -> list[Edge]:
        """Return the held pairs under their canonical names, surest first."""
        with self._transaction(writes=False):
            return browse.edges(self.db, self._label(label), search)

    def passage(self, document: str, part: int = 1, *, at: int | None = None) -> Passage:
        """Return a document with its spans and relations. A long one comes in parts.

        With `at`, return the part that has that character.
        """
        with self._transaction(writes=False):
            return passages.passage(self.db, document, part, at)

    def gold_labels(self) -> set[str]:
        """Return the labels of the spans in the saved gold."""
        with self._transaction(writes=False):
            return gold.labels(self.db)

    def save_gold(
        self,
        document: str,
        spans: Iterable[tuple[int, int, str]],
        relations: Iterable[tuple[int, int, str]] = (),
        part: int = 1,
    ) -> None:
        """Keep these as all the right spans and relations of a passage, in `passage`'s form."""
        from bootie.actions import saved_gold

        marks, links = [Mark(*each) for each in spans], [Link(*each) for each in relations]
        with self._transaction(writes=True):
            saved_gold.save(self.db, passages.passage(self.db, document, part, None), marks, links)

    def discard_gold(self, document: str, part: int = 1) -> None:
        from bootie.actions import saved_gold

        with self._transaction(writes=True):
            saved_gold.discard(self.db, passages.passage(self.db, document, part, None))

    def gold(self) -> list[dict[str, Any]]:
        """Return the saved gold, as the records of a gold file."""
        from bootie.actions import saved_gold

        with self._transaction(writes=False):
            return list(saved_gold.records(self.db))

    def gold_count(self) -> int:
        """Count the documents that have saved gold."""
        with self._transaction(writes=False):
            return gold.count(self.db)
