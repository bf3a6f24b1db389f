"""The classical methods, and whether every find has its evidence."""

from collections.abc import Iterator

from benchmarks.corpora import Corpora, Row, promoted, term_yield

# Measured elsewhere on the same input; docs/benchmarks.md says how.
SPIED = {"conll2003": "0.35", "bc5cdr": "0.24"}


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "corpus", "method", "yield", "SPIED's yield", "share with evidence and mentions"
    for name, baseline in SPIED.items():
        for method in ("basilisk", "meta-bootstrapping"):
            with corpora.project(name, corpora.seeds(name)) as project:
                project.iterate(20, method=method)
                supported = set(project.db.execute("select term, label from evidence"))
                backed = [
                    (row["term"], row["label"]) in supported and row["mentions"] > 0
                    for row in promoted(project)
                ]
                found = term_yield(project, corpora.gold(name))
            yield name, method, found, baseline, sum(backed) / len(backed)
