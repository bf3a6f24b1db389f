"""A little labelled text: what the entropy term and the seeds add to it."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import pycrfsuite

from benchmarks.corpora import Corpora, Row, f1
from bootie import Project
from bootie.tasks.terms.train import DEFAULT_LANGUAGE_MODEL
from bootie.text.words import TOKEN, shape_of

CORPUS, WORDS, DRAWS = "bc2gm", 5000, 3

Records = list[dict[str, Any]]


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "tagger", "mean F1", "by draw"
    test = corpora.records(CORPUS, "test")
    samples = [corpora.records(CORPUS, "train", WORDS, draw) for draw in range(DRAWS)]

    def row(name: str, scores: list[float]) -> Row:
        return name, mean(scores), " ".join(f"{score:.2f}" for score in scores)

    def trained(project: Project, **options: Any) -> list[float]:
        scores = []
        for sample in samples:
            project.train(gold=corpora.write_gold(sample), **options)
            scores.append(project.evaluate(corpora.write_gold(test)).overall["f1"])
        return scores

    yield row("python-crfsuite", [_crfsuite(s, test, corpora.folder / "crf") for s in samples])
    with corpora.project(CORPUS, {}, "train") as project:
        project.switch(encoder="none")
        fast = {"language_model": DEFAULT_LANGUAGE_MODEL}
        yield row("the CRF alone, `--entropy-weight 0`", trained(project, entropy_weight=0, **fast))
        yield row("the CRF alone", trained(project, **fast))
    with corpora.project(CORPUS, corpora.seeds(CORPUS), "train") as project:
        project.iterate(20)
        yield row("accurate, with ten seeds and 20 iterations", trained(project))


def _crfsuite(labelled: Records, test: Records, path: Path) -> float:
    """Train on the usual features: words, shapes, affixes and neighbours."""
    trainer = pycrfsuite.Trainer(params={"c2": 0.1}, verbose=False)
    for record in labelled:
        tokens = list(TOKEN.finditer(record["text"]))
        tags = ["O"] * len(tokens)
        for span in record["spans"]:
            inside = [n for n, t in enumerate(tokens) if span["start"] <= t.start() < span["end"]]
            for place in inside:
                tags[place] = f"{'B' if place == inside[0] else 'I'}-{span['label']}"
        trainer.append(_features([token[0] for token in tokens]), tags)
    trainer.train(str(path))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))

    def spans(text: str) -> list[tuple[int, int, str]]:
        tokens = list(TOKEN.finditer(text))
        tags = tagger.tag(_features([token[0] for token in tokens]))
        edges = np.flatnonzero([not tag.startswith("I") for tag in [*tags, "O"]])
        return [
            (tokens[start].start(), tokens[end - 1].end(), tags[start][2:])
            for start, end in pairwise(edges)
            if tags[start] != "O"
        ]

    labels = {span["label"] for record in labelled for span in record["spans"]}
    return f1([spans(record["text"]) for record in test], test, labels)


def _features(words: list[str]) -> list[list[str]]:
    padded = ["", "", *words, "", ""]
    return [
        [
            "bias",
            *(f"word{step}={padded[at + step].lower()}" for step in range(-2, 3)),
            *(f"shape{step}={shape_of(padded[at + step])}" for step in range(-1, 2)),
            *(f"prefix={word[:size].lower()}" for size in (2, 3, 4)),
            *(f"suffix={word[-size:].lower()}" for size in (2, 3, 4)),
        ]
        for at, word in enumerate(words, 2)
    ]
