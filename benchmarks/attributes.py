"""Infobox attributes through the whole product."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.corpora import Corpora, Row
from benchmarks.costs import BOOTIE, measure, stock_spacy
from bootie import Project
from bootie.tagging.evaluate import measures

Records = list[dict[str, Any]]
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "set", "attribute", "measure", "result"
    for name in ("googlere-bio", "wikibio-featured"):
        train, test = (corpora.records(name, part) for part in ("train", "test"))
        path = _write(corpora, "train", train)
        with Project.init(
            path.with_suffix(".db"), corpus=path, task="attributes", force=True
        ) as project:
            project.iterate()
            found = [
                each._asdict()["attributes"] for each in project.tag(_unlabelled(corpora, test))
            ]
        for row in scores([record["attributes"] for record in test], found):
            yield f"`{name}`", *row


def scores(gold: Records, found: Records) -> Iterator[Row]:
    pairs = list(zip(gold, found, strict=True))
    for name in ("birth_year", "birth_place"):
        right = [g[name].lower() == f.get(name, "").lower() for g, f in pairs if name in g]
        if len(right) > 20:
            yield f"`{name}`", "exact match", sum(right) / len(right)
    dates = [(g.get(n), f.get(n)) for g, f in pairs for n in ("birth_date", "death_date")]
    if wanted := sum(bool(value) for value, _ in dates):
        hits = sum(bool(value and said and _date(value) == _date(said)) for value, said in dates)
        for measure_name, tagged in (
            ("on the articles that have it", sum(bool(value and said) for value, said in dates)),
            ("on all, taking missing as absent", sum(bool(said) for _, said in dates)),
        ):
            result = "P {precision:.3f}, R {recall:.3f}, F1 {f1:.3f}"
            yield (
                "birth and death dates",
                measure_name,
                result.format(**measures(hits, tagged - hits, wanted - hits)),
            )


def speed_rows(corpora: Corpora) -> Iterator[Row]:
    yield "stock spaCy", "`init`", "`iterate`", "`tag`", "speed against stock", "peak memory"
    train, test = (corpora.records("wikibio-featured", part) for part in ("train", "test"))
    stock = stock_spacy(_write(corpora, "all", train + test))
    path, db = _write(corpora, "train", train), ("--db", corpora.folder / "attribute-speed.db")
    costs = [
        measure(BOOTIE, "init", "--task", "attributes", "--corpus", path, *db),
        measure(BOOTIE, "iterate", *db),
        measure(BOOTIE, "tag", _unlabelled(corpora, test), *db),
    ]
    yield (
        *(f"{cost.seconds:.0f} s" for cost in (stock, *costs)),
        f"{stock.seconds / sum(cost.seconds for cost in costs):.1f}×",
        f"{max(cost.peak_bytes for cost in costs) / 2**20:.0f} MiB",
    )


def _date(text: str) -> list[str]:
    """Reduce a date to its numbers and month, apart from the product's own reading of dates."""
    found = re.findall(
        rf"\d+|\b(?:{'|'.join(MONTHS.split())})", re.sub(r"\(.*?\)", "", text.lower())
    )
    if iso := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", text):
        found = [iso[1], MONTHS.split()[int(iso[2]) - 1], iso[3]]
    return sorted(part.lstrip("0") for part in found) or [text.lower()]


def _unlabelled(corpora: Corpora, records: Records) -> Path:
    bare = [{name: record[name] for name in ("id", "title", "text")} for record in records]
    return _write(corpora, "test", bare)


def _write(corpora: Corpora, name: str, records: Records) -> Path:
    path = corpora.folder / f"articles-{name}.jsonl"
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return path
