"""Relations: the yield and precision of pairs, and the tagger's F1."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import mean
from typing import Any

from benchmarks.corpora import Corpora, Row, Seeds, plain
from bootie import Project

DRAWS, SEEDS, TOP = 2, 10, 100
BANDS = (0.2, 0.5, 0.7, 0.9, 2)


class PairGold:
    def __init__(self, records: list[dict[str, Any]]) -> None:
        #: By relation, every way to name a true pair.
        self.pairs: dict[str, set[tuple[str, str]]] = defaultdict(set)
        #: By relation, the pairs that share a sentence.
        self.stated: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for record in records:
            texts = [record["text"][span["start"] : span["end"]] for span in record["spans"]]
            entities = [span.get("entity", n) for n, span in enumerate(record["spans"])]
            names = defaultdict(set)
            for entity, text in zip(entities, texts, strict=True):
                names[entity].add(plain(text))
            for relation in record["relations"]:
                head, tail, label = relation["head"], relation["tail"], relation["label"]
                heads, tails = names[entities[head]], names[entities[tail]]
                self.pairs[label] |= {(one, other) for one in heads for other in tails}
                if relation.get("same_sentence", True):
                    self.stated[label][texts[head], texts[tail]] += 1

    def is_right(self, row: Mapping[str, Any]) -> bool:
        return (plain(row["head"]), plain(row["tail"])) in self.pairs[row["label"]]

    def commonest(self, most: int) -> list[str]:
        return sorted(self.stated, key=lambda label: -self.stated[label].total())[:most]

    def top_seeds(self, labels: Sequence[str]) -> Seeds:
        return _exclusive(
            {label: [p for p, _ in self.stated[label].most_common()] for label in labels}, SEEDS
        )

    def random_seeds(self, labels: Sequence[str], draw: int, most: int = SEEDS) -> Seeds:
        chance = random.Random(draw)
        pairs = {label: sorted(self.stated[label]) for label in labels}
        return _exclusive(
            {label: chance.sample(own, len(own)) for label, own in pairs.items()}, most
        )


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "measure", "corpus", "result", "by relation"
    judged: list[tuple[float, bool]] = []

    def yields(name: str, seeds: Seeds, method: str | None = None, **options: str) -> Row:
        gold = PairGold(corpora.records(name))
        with corpora.project(name, seeds, **options) as project:
            project.iterate(10, per_iteration=5, method=method)
            found = _promoted(project)
        if not (method or options):
            judged.extend((row["score"], gold.is_right(row)) for row in found)
        right = Counter(row["label"] for row in found if gold.is_right(row))
        shares = {label: right[label] / 50 for label in seeds}
        return name, mean(shares.values()), _listed(shares)

    for name in ("conll04", "scier"):
        yield "pair yield, `five-pairs`", *yields(name, corpora.seeds(name, "five-pairs"))
    seeds = corpora.seeds("conll04")
    yield "pair yield, `top10`", *yields("conll04", seeds)
    yield "… with no encoder", *yields("conll04", seeds, encoder="none")
    yield "… with `blank:en`", *yields("conll04", seeds, model="blank:en")
    for method in ("snowball", "breds"):
        yield f"… by `{method}`", *yields("conll04", seeds, method)
    gold = PairGold(corpora.records("conll04"))
    for draw in range(DRAWS):
        yield (
            "… from five random pairs",
            *yields("conll04", gold.random_seeds(list(seeds), draw, 5)),
        )
    for low, high in pairwise(BANDS):
        band = [is_right for score, is_right in judged if low <= score < high]
        measure = f"precision of those pairs that score {low} to {min(high, 1)}"
        yield measure, "both", sum(band) / max(len(band), 1), f"{len(band)} pairs"

    test = corpora.write_gold(corpora.records("conll04", "test"))
    with corpora.project("conll04", seeds, "train") as project:
        project.iterate(10, per_iteration=5)
        for kind in ("accurate", "fast"):
            project.train(fast=kind == "fast")
            scored = project.evaluate(test)
            by_label = _listed({row["label"]: row["f1"] for row in scored.labels})
            yield f"F1 of the {kind} tagger on `test`", "conll04", scored.overall["f1"], by_label

    gold = PairGold(corpora.records("redocred"))
    common = gold.commonest(5)
    with corpora.project("redocred", gold.top_seeds(common)) as project:
        project.iterate(10, per_iteration=5)
        top = sorted(_promoted(project), key=lambda row: -row["score"])[:TOP]
    counts = Counter(row["label"] for row in top)
    right = Counter(row["label"] for row in top if gold.is_right(row))
    detail = ", ".join(f"{label} {right[label]}/{counts[label]}" for label in common)
    yield f"precision of the top {len(top)}", "redocred", right.total() / len(top), detail


def _promoted(project: Project) -> list[dict[str, Any]]:
    return [row for row in project.pairs() if row["status"] == "promoted"]


def _listed(values: Mapping[str, float]) -> str:
    return ", ".join(f"{label} {value:.2f}" for label, value in values.items())


def _exclusive(pairs: Mapping[str, list[tuple[str, str]]], most: int) -> Seeds:
    """Take the first pairs of each relation that no other relation has."""
    owners = Counter(key for own in pairs.values() for key in {tuple(map(plain, p)) for p in own})
    return {
        label: ["\t".join(pair) for pair in own if owners[tuple(map(plain, pair))] == 1][:most]
        for label, own in pairs.items()
    }
