"""The two taggers, from seeds alone: their F1 and their speed."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.calibration import judged
from benchmarks.corpora import Corpora, Row
from benchmarks.costs import BOOTIE, measure, stock_spacy
from bootie.models.defaults import ENGLISH
from bootie.models.encoder import load_encoder
from bootie.models.states import passages
from bootie.text.sentences import plain_tokens

SEEDS = dict.fromkeys(("crossner-music", "crossner-science", "mit-movie"), "top10")
SEEDS |= dict.fromkeys(("conll2003", "bc5cdr"), "tallor")
TIMED = "bc5cdr"


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "corpus", "tagger", "precision", "recall", "F1"
    for name, protocol in SEEDS.items():
        test = corpora.records(name, "test")
        with corpora.project(name, corpora.seeds(name, protocol), "train") as project:
            project.iterate(20)
            for kind in ("accurate", "fast")[: 1 + (protocol == "tallor")]:
                project.train(fast=kind == "fast")
                yield name, kind, *judged(project, test).measures
                for case in (str.lower, str.upper) * (name == "conll2003"):
                    scored = judged(project, _in_case(test, case))
                    yield name, f"{kind}, on text in {case.__name__} case", *scored.measures


def speed_rows(corpora: Corpora) -> Iterator[Row]:
    yield "work", "time", "peak memory", "speed against stock spaCy", "against PyTorch"
    records = corpora.records(TIMED, "test")
    text = corpora.write_text("test", records)
    stock, floats = stock_spacy(text).seconds, _pytorch([record["text"] for record in records])
    yield "stock spaCy", f"{stock:.1f} s"
    yield "the encoder in PyTorch", f"{floats:.1f} s"
    with corpora.project(TIMED, corpora.seeds(TIMED, SEEDS[TIMED]), "train") as project:
        project.iterate(20)
        for work in (["tag", text], ["train"], ["tag", text], ["train", "--fast"], ["tag", text]):
            cost = measure(BOOTIE, *work, "--db", project.path)
            seconds, peak = cost.seconds, cost.peak_bytes
            ratios = [f"{other / seconds:.1f}×" for other in (stock, floats) if work[0] == "tag"]
            name = " ".join(part for part in work if isinstance(part, str))
            yield f"`{name}`", f"{seconds:.1f} s", f"{peak / 2**20:,.0f} MiB", *ratios


def _in_case(records: list[dict[str, Any]], case: Callable[[str], str]) -> list[dict[str, Any]]:
    return [record | {"text": case(record["text"])} for record in records]


def _pytorch(texts: list[str]) -> float:
    """Time layers of the encoder's size and number on the same passages, batched by length."""
    import torch

    tokens, tokenizer = plain_tokens(enumerate(texts)), load_encoder(ENGLISH).tokenizer.compile()
    written = map(tokens.text, *passages(tokens), strict=True)
    sizes = sorted(len(tokenizer.encode(text).ids) for text in written)
    layer = torch.nn.TransformerEncoderLayer(768, 12, 3072, activation="gelu", batch_first=True)
    model, start = torch.nn.TransformerEncoder(layer, 10).eval(), time.perf_counter()
    with torch.inference_mode():
        for first in range(0, len(sizes), 8):
            batch = sizes[first : first + 8]
            model(torch.randn(len(batch), max(batch), 768))
    return time.perf_counter() - start
