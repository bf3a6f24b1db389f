"""The default method: its yield, its robustness, and what its scores and patterns are worth."""

import random
from collections.abc import Iterator
from statistics import mean

from benchmarks.corpora import Corpora, Gold, Row, Seeds, plain, promoted, term_yield
from bootie import Project

DRAWS = 3
BANDS = ((0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1.01))
PATTERN_SEEDS = {"PER": ["Prime Minister [X]", "spokesman [X]", "coach [X]"]}
MAIN_SETS = ("conll2003", "bc5cdr")


def rows(corpora: Corpora) -> Iterator[Row]:
    yield "measure", "corpus", "result", "others"

    def measure(name: str, seeds: Seeds, iterations: int = 20) -> float:
        with corpora.project(name, seeds) as project:
            project.iterate(iterations)
            return term_yield(project, corpora.gold(name), iterations)

    for name, others in (("conll2003", "SPIED 0.35"), ("bc5cdr", "SPIED 0.24"), ("bc2gm", "")):
        gold, seeds = corpora.gold(name), corpora.seeds(name)
        with corpora.project(name, seeds) as project:
            project.iterate(20)
            usual = term_yield(project, gold)
            yield "yield", name, usual, others
            yield "precision of patterns", name, mean(pattern_verdicts(project, gold)), ""
        if name in MAIN_SETS:
            for what, draw_seeds in (("random", random_seeds), ("2 of 10 wrong", spoiled_seeds)):
                draws = [measure(name, draw_seeds(gold, seeds, draw)) for draw in range(DRAWS)]
                spread = f"{usual - mean(draws):.3f} (yields {min(draws):.2f} to {max(draws):.2f})"
                yield f"loss of yield, {what} seeds", name, spread, ""

    people = {"PER": corpora.seeds("conll2003")["PER"]}
    yield "yield, PER alone", "conll2003", measure("conll2003", people), "SPIED 0.57"
    yield "yield, PER from three patterns", "conll2003", measure("conll2003", PATTERN_SEEDS, 10), ""
    for name in MAIN_SETS:
        yield from until_done(corpora, name)


def until_done(corpora: Corpora, name: str) -> Iterator[Row]:
    gold, seeds = corpora.gold(name), corpora.seeds(name)
    with corpora.project(name, seeds) as project:
        project.iterate(until_done=True)
        found = promoted(project)
    right = {plain(row["term"]) for row in found if gold.is_right(row)}
    wanted = {plain(term) for label in seeds for term in gold.terms(label, seen=2)}
    wanted -= {plain(seed) for lines in seeds.values() for seed in lines}
    precision = mean(map(gold.is_right, found))
    yield "until done: precision", name, f"{precision:.3f} of {len(found):,}", ""
    yield "until done: recall", name, len(right & wanted) / len(wanted), ""
    gaps = []
    for low, high in BANDS:
        if band := [row for row in found if low <= row["score"] < high]:
            gaps.append(mean(row["score"] for row in band) - mean(map(gold.is_right, band)))
    yield "score less precision, by band", name, " ".join(f"{gap:+.2f}" for gap in gaps), ""


def pattern_verdicts(project: Project, gold: Gold) -> Iterator[bool]:
    """Say whether each extraction of a promoted pattern, seeds aside, is a gold mention."""
    seeds = {plain(row["term"]) for row in project.terms() if row["status"] == "seed"}
    return (
        gold.spans.get((mention.document, mention.start_char, mention.end_char)) == row["label"]
        for row in project.patterns()
        if row["status"] == "promoted"
        for mention in project.search(row["pattern"], limit=10**6).mentions
        if plain(mention.parts[1]) not in seeds
    )


def random_seeds(gold: Gold, seeds: Seeds, draw: int) -> Seeds:
    return {label: random.Random(draw).sample(gold.terms(label, seen=3), 10) for label in seeds}


def spoiled_seeds(gold: Gold, seeds: Seeds, draw: int) -> Seeds:
    """Swap two of each label's seeds for terms of other labels."""
    chance, spoiled = random.Random(draw), {}
    taken = {plain(seed) for lines in seeds.values() for seed in lines}
    for label, lines in seeds.items():
        others = (term for other in seeds if other != label for term in gold.terms(other, seen=3))
        wrong = chance.sample([term for term in others if plain(term) not in taken], 2)
        taken |= set(map(plain, wrong))
        spoiled[label] = chance.sample(lines, 8) + wrong
    return spoiled
