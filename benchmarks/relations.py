"""Relations: the yield and precision of pairs."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import mean
from typing import Any

from benchmarks.corpora import Corpora, Row, Seeds, plain
from bootie import Project

DRAWS, SEEDS, TOP = 5, 10, 100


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
    gold, seeds = PairGold(corpora.records("conll04")), corpora.seeds("conll04")

    def yields(seeds: Seeds, method: str | None = None, **options: str) -> dict[str, float]:
        with corpora.project("conll04", seeds, **options) as project:
            project.iterate(10, per_iteration=5, method=method)
            right = Counter(row["label"] for row in _promoted(project) if gold.is_right(row))
        return {label: right[label] / 50 for label in seeds}

    for name, found in (
        ("pair yield", yields(seeds)),
        ("… with no encoder", yields(seeds, encoder="none")),
        ("… with `blank:en`", yields(seeds, model="blank:en")),
        ("… by `snowball`", yields(seeds, "snowball")),
        ("… by `breds`", yields(seeds, "breds")),
    ):
        yield name, "conll04", mean(found.values()), _listed(found)
    draws = [mean(yields(gold.random_seeds(list(seeds), draw)).values()) for draw in range(DRAWS)]
    yield (
        "… from random seeds",
        "conll04",
        mean(draws),
        f"draws {min(draws):.2f} to {max(draws):.2f}",
    )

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
