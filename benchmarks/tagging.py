"""The tagger, from seeds alone: its F1 and speed, and what a spaCy recogniser keeps of it."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import spacy

from benchmarks.corpora import Corpora, Row, f1
from benchmarks.costs import BOOTIE, measure, stock_spacy
from benchmarks.terms import random_seeds
from bootie import Project

OTHERS = {"conll2003": "TALLOR 0.64, HighGEN 0.76", "bc5cdr": "TALLOR 0.67, HighGEN 0.75"}
DRAWS = 3
EPOCHS = 4


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "measure", "corpus", "result", "others"
    for name, others in OTHERS.items():
        test, seeds = corpora.records(name, "test"), corpora.seeds(name, "tallor")
        gold = corpora.write_gold(test)
        with corpora.project(name, seeds, "train") as project:
            project.iterate(20)
            yield "F1, lexicon and patterns", name, _scores(project, gold), ""
            project.train()
            yield "F1, trained", name, _scores(project, gold), others
            recogniser = spacy.load(_train_spacy(project, corpora.folder))
            docs = recogniser.pipe(record["text"] for record in test)
            found = [[(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in docs]
            yield "F1 of spaCy, trained on the DocBin", name, f1(found, test, seeds), ""
            project.train(language_model="none")
            yield "F1, `--language-model none`", name, _scores(project, gold), ""

        draws = []
        for draw in range(DRAWS):
            random = random_seeds(corpora.gold(name, "train"), seeds, draw)
            with corpora.project(name, random, "train") as project:
                project.iterate(20)
                project.train()
                draws.append(project.evaluate(gold).overall["f1"])
        spread = f"{mean(draws):.3f} ({min(draws):.2f} to {max(draws):.2f})"
        yield "F1, ten random seeds a label", name, spread, ""


def speed_rows(corpora: Corpora) -> Iterator[Row]:
    yield (
        "corpus",
        "`train`",
        "its peak memory",
        "stock spaCy",
        "`tag`, untrained",
        "`tag`, trained",
    )
    for name in OTHERS:
        text = corpora.write_text("test", corpora.records(name, "test"))
        stock = stock_spacy(text).seconds
        with corpora.project(name, corpora.seeds(name, "tallor"), "train") as project:
            project.iterate(20)
            training = measure(BOOTIE, "train", "--db", project.path)
            tag = (BOOTIE, "tag", text, "--db", project.path)
            times = [measure(*tag, *options).seconds for options in (["--untrained"], [])]
        yield (
            *(name, f"{training.seconds:.0f} s", f"{training.peak_bytes / 2**20:,.0f} MiB"),
            *(f"{stock:.1f} s", *(f"{time:.1f} s, {stock / time:.1f}×" for time in times)),
        )


def _scores(project: Project, gold: Path) -> str:
    return "{f1:.3f} (P {precision:.2f}, R {recall:.2f})".format(**project.evaluate(gold).overall)


def _train_spacy(project: Project, folder: Path) -> Path:
    """Train spaCy's own recogniser, with its own default settings, on the export."""
    train, dev, config = (folder / name for name in ("train.spacy", "dev.spacy", "ner.cfg"))
    project.export("docbin", train, dev=dev, dev_share=0.05)
    command = (sys.executable, "-m", "spacy")
    measure(*command, "init", "config", config, "--pipeline", "ner", "--force")
    paths = ("--paths.train", train, "--paths.dev", dev, "--output", folder / "ner")
    measure(*command, "train", config, *paths, "--training.max_epochs", str(EPOCHS))
    return folder / "ner/model-best"
