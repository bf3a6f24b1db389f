"""The labelled corpora, and projects made from their text alone."""

import gzip
import json
import os
import random
import re
import shutil
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
import numpy as np

from bootie import Project
from bootie.learn.views import Weights
from bootie.store import vectors
from bootie.tasks.relations import judge
from bootie.tasks.terms import networks

Row = tuple[str | float, ...]
Seeds = Mapping[str, list[str]]

#: The sets whose terms let weights be passed on, in three folds. Like sets share a fold.
FOLDS = (
    ("annoctr", "materials", "tasteset", "uner-zh", "redocred"),
    ("crossner-music", "crossner-science", "skillspan", "bc5cdr"),
    ("legal-india", "stackoverflow", "oa-mine", "germeval-de", "bc2gm"),
)
#: The only set of relations whose terms let weights be passed on, and the weights without it.
PAIRS_FITTED_ON, HELD_OUT_PAIR_WEIGHTS = "redocred", "pairs-without-redocred.json"
MODELS = {"germeval-de": "blank:de", "uner-zh": "blank:zh"}


def plain(term: str) -> str:
    """Terms are compared without case or spacing."""
    return "".join(term.lower().split())


class Gold:
    def __init__(self, name: str, records: list[dict[str, Any]]) -> None:
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.spelling: dict[str, str] = {}
        self.spans: dict[tuple[str, int, int], str] = {}
        for record in records:
            for span in record["spans"]:
                text = record["text"][span["start"] : span["end"]]
                if name == "ontonotes5":
                    # Its guidelines alone count the article and the possessive as part of a name.
                    text = re.sub(r"^[Tt]he |'s$", "", text)
                self.counts[plain(text)][span["label"]] += 1
                self.spelling.setdefault(plain(text), text.lower())
                self.spans[record["id"], span["start"], span["end"]] = span["label"]
        self.label = {term: labels.most_common(1)[0][0] for term, labels in self.counts.items()}

    def is_right(self, row: Mapping[str, Any]) -> bool:
        return self.label.get(plain(row["term"])) == row["label"]

    def terms(self, label: str, seen: int) -> list[str]:
        """List a label's strings that are seen so many times or more, commonest first."""
        found = [
            t for t, own in self.label.items() if own == label and self.counts[t].total() >= seen
        ]
        return [self.spelling[t] for t in sorted(found, key=lambda t: -self.counts[t].total())]


class Corpora:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder
        self._gold: dict[tuple[str, str], Gold] = {}

    def records(
        self, name: str, part: str = "*", words: int | None = None, draw: int = 0
    ) -> list[dict[str, Any]]:
        """Read a set, or a random sample of its documents with about so many words."""
        records: list[dict[str, Any]] = []
        for path in sorted((self.data / name).glob(f"{part}.jsonl.gz"), reverse=True):
            with gzip.open(path, "rt", encoding="utf-8") as file:
                records += map(json.loads, file)
        if words is None:
            return records
        random.Random(draw).shuffle(records)
        totals = accumulate(len(record["text"].split()) for record in records)
        return records[: 1 + sum(total <= words for total in totals)]

    def gold(self, name: str, part: str = "*") -> Gold:
        if (name, part) not in self._gold:
            self._gold[name, part] = Gold(name, self.records(name, part))
        return self._gold[name, part]

    def seeds(self, name: str, protocol: str = "top10") -> Seeds:
        files = sorted((self.data / "seeds" / name / protocol).glob("*.txt"))
        return {path.stem: path.read_text(encoding="utf-8").splitlines() for path in files}

    def write_text(self, name: str, records: Iterable[dict[str, Any]]) -> Path:
        """Write the ids and texts, which are all that bootie is given."""
        path = self.folder / f"{name}.jsonl"
        lines = (json.dumps({"id": record["id"], "text": record["text"]}) for record in records)
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    def write_gold(self, records: Iterable[dict[str, Any]]) -> Path:
        path = self.folder / f"gold-{os.getpid()}.jsonl"
        path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
        return path

    @contextmanager
    def project(
        self, name: str, seeds: Seeds, part: str = "*", **options: Any
    ) -> Iterator[Project]:
        """Open a new project. Each corpus is parsed only once."""
        options = ({"model": MODELS[name]} if name in MODELS else {}) | options
        parsed = self.folder / f"{name}-{zlib.crc32(repr((part, options)).encode())}.db"
        if not parsed.exists():
            Project.init(
                parsed, corpus=self.write_text(name, self.records(name, part)), **options
            ).close()
        copy = shutil.copy(parsed, self.folder / f"run-{os.getpid()}.db")
        with Project(copy) as project, self._without(name):
            project.add(seeds=seeds)
            yield project
            # Keep the vectors for the next run. They make it quicker, and change no result.
            with Project(parsed) as blank, blank.db.atomic():
                vectors.save(blank.db, dict(project.db.execute("select * from vectors")))
                vectors.save_states(blank.db, project.db.execute("select * from states"))

    def _without(self, name: str) -> ExitStack:
        """Use the weights that were fitted without a set, once they are wanted."""

        def fitted(file: str, script: str) -> Path:
            if not (path := self.folder / file).exists():
                raise click.ClickException(
                    f'{name} needs "python -m benchmarks.{script}" first, with this --cache.'
                )
            return path

        def for_terms() -> dict[str, np.ndarray]:
            return networks.read_weights(fitted(f"without-{folds[0]}.npz", "fit"))

        def for_pairs() -> Weights:
            return json.loads(fitted(HELD_OUT_PAIR_WEIGHTS, "fit_pairs").read_bytes())

        patches = ExitStack()
        if folds := [number for number, fold in enumerate(FOLDS) if name in fold]:
            patches.enter_context(patch.object(networks, "shipped_weights", for_terms))
        if name == PAIRS_FITTED_ON:
            patches.enter_context(patch.object(judge, "shipped_weights", for_pairs))
        return patches


def f1(
    found: list[list[tuple[int, int, str]]], records: list[dict[str, Any]], labels: Collection[str]
) -> float:
    """Score another program's spans for each record, as `evaluate` scores bootie's."""
    tagged = {(number, *span) for number, spans in enumerate(found) for span in spans}
    gold = gold_spans(records, labels)
    return 2 * len(tagged & gold) / (len(tagged) + len(gold))


def gold_spans(records: list[dict[str, Any]], labels: Collection[str]) -> set[tuple[Any, ...]]:
    """Give some labels' spans, each as its record's number, its start, its end and its label."""
    return {
        (number, span["start"], span["end"], span["label"])
        for number, record in enumerate(records)
        for span in record["spans"]
        if span["label"] in labels
    }


def promoted(project: Project) -> list[dict[str, Any]]:
    return [row for row in project.terms() if row["status"] == "promoted"]


def term_yield(project: Project, gold: Gold, iterations: int = 20) -> float:
    """Correct new terms over the number asked for, at ten for each label in each iteration."""
    right = {plain(row["term"]) for row in promoted(project) if gold.is_right(row)}
    return len(right) / (10 * iterations * len(project.status().labels))
